# shellcheck shell=bash
load_ami_environment
load_proxy
#if login-cfn-init
"$CFN_BOOTSTRAP_VIRTUALENV_PATH/cfn-init" -s "$BOOT_STACK" -v -c deployFiles -r "$BOOT_TEMPLATE" \
  --region "$BOOT_REGION" --url "$BOOT_ENDPOINT" --role "$BOOT_ROLE" ||
  fail "The node's files could not be fetched: see /var/log/cfn-init.log."
#endif
load_cli_defaults
locate_cookbook
reset_path
require_release
install_cookbook
#if login-user-data
merge_attributes
#endif
configure
