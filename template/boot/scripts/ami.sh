# shellcheck shell=bash
# What every kind of node needs of the AMI. The script that includes this defines fail and locate_s3_cookbook.
load() {
  # shellcheck source=/dev/null
  [ ! -f "$1" ] || . "$1"
}
load_proxy() { load /etc/profile.d/proxy.sh; }
load_cli_defaults() { load /etc/profile.d/aws-cli-default-config.sh; }
reset_path() { export PATH=/usr/local/sbin:/usr/local/bin:/sbin:/bin:/usr/sbin:/usr/bin:/opt/aws/bin; }
load_ami_environment() {
  reset_path
  load /etc/parallelcluster/pcluster_cookbook_environment.sh
}

# pcluster describe-cluster derives its failure code from the words before each colon.
require_release() {
  local found
  export chef_version=$BOOT_CHEF
  export parallelcluster_version=aws-parallelcluster-$BOOT_RELEASE cookbook_version=aws-parallelcluster-cookbook-$BOOT_RELEASE
  found=$(cat /opt/parallelcluster/.bootstrapped) ||
    fail "This AMI was not baked by ParallelCluster: remove CustomAmi, or name an image built for release $BOOT_RELEASE."
  [ "$found" = "$cookbook_version" ] ||
    fail "This AMI was created with another release: it holds ${found##*-}. Remove CustomAmi, or name an image built for $BOOT_RELEASE."
}

locate_cookbook() {
  local path=${BOOT_COOKBOOK#s3://}
  export _region=$BOOT_REGION
  cookbook_url=$BOOT_COOKBOOK
  [[ $BOOT_COOKBOOK != s3://* ]] || locate_s3_cookbook "${path%%/*}"
}

# Takes the answer to get-bucket-location.
presign_cookbook() {
  local region
  region=$(jq -r .LocationConstraint <<<"$1")
  [ "$region" != null ] || region=us-east-1
  cookbook_url=$(aws s3 presign "$BOOT_COOKBOOK" --region "$region")
}

# As on the official release, a node that cannot get the custom cookbook goes on with the AMI's own.
install_cookbook() {
  local archive=/etc/chef/aws-parallelcluster-cookbook.tgz
  [ -n "$BOOT_COOKBOOK" ] || return 0
  #if download-backoff
  local delay
  for delay in 1 2 4 8 16 32 64 128 256; do
    curl -v -L -o "$archive" ${cookbook_url:+"$cookbook_url"} && break
    say "the cookbook was not downloaded: waiting $delay s"
    sleep "$delay"
  done
  #else
  curl --retry 3 -v -L -o "$archive" ${cookbook_url:+"$cookbook_url"}
  #endif
  if cd /etc/chef && tar -xzf "$archive" --strip-components 1; then
    rm -f "$archive"
  else
    say "DevSettings.Cookbook.ChefCookbook could not be installed, so the AMI's cookbook runs"
  fi
}
