# shellcheck shell=bash
say() { printf 'clusterform: %s\n' "$*" >&2; }

# The console outlives the node. The pause lets the CloudWatch agent send its last lines too.
report_failure() {
  say "$1"
  if [ -r /var/log/chef-client.log ]; then
    say "/var/log/chef-client.log follows"
    cat /var/log/chef-client.log
  fi
  sleep 10
}
