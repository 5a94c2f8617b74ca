# shellcheck shell=sh
# Keeps the first thread of each core. The kernel lists a core's threads as 0,32 or as 0-1.
for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
  [ -r "$cpu/topology/thread_siblings_list" ] || continue
  read -r threads <"$cpu/topology/thread_siblings_list"
  [ "${threads%%[,-]*}" = "${cpu##*cpu}" ] || echo 0 >"$cpu/online"
done
