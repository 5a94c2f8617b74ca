# shellcheck shell=bash
# The CLI takes eight times its connect timeout to give up, and then tries twice more.
locate_s3_cookbook() {
  local location
  location=$(AWS_RETRY_MODE=standard aws s3api get-bucket-location --cli-connect-timeout 15 --bucket "$1" --region "$BOOT_REGION" 2>&1) ||
    fail "The region of the cookbook's bucket $1 is unknown: $location"
  presign_cookbook "$location"
}

recipe() {
  say "running the $1 recipe"
  "${BOOT_CHEF_CLIENT[@]}" "aws-parallelcluster-entrypoints::$1" || fail "The $1 recipe failed."
}

action() {
  say "running the custom actions for $1"
  /opt/parallelcluster/scripts/fetch_and_run "$2" ${BOOT_ACTION_CONFIG:+-c "$BOOT_ACTION_CONFIG"} ||
    fail "A custom action for $1 failed."
}

configure() {
  cd /etc/chef || fail "The AMI has no /etc/chef."
  recipe init
  action OnNodeStart -preinstall
  recipe config
  action OnNodeConfigured -postinstall
  recipe finalize
}
