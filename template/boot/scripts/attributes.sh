# shellcheck shell=sh
mkdir -p /etc/chef/ohai/hints
touch /etc/chef/ohai/hints/ec2.json
if ! jq -s '.[0] * .[1]' @BOOT_DIRECTORY@/dna.json @BOOT_DIRECTORY@/extra.json >/etc/chef/dna.json; then
  echo "clusterform: ExtraChefAttributes could not be merged, and is left out" >&2
  cp @BOOT_DIRECTORY@/dna.json /etc/chef/dna.json
fi
