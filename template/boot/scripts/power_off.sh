# shellcheck shell=bash
# A compute or login node that cannot boot powers off, and is replaced.
fail() {
  report_failure "$1"
  shutdown -h now
  exit 1
}
