# shellcheck shell=bash
publish_startup_time() {
  local spec=/etc/parallelcluster/slurm_plugin/slurm_node_spec.json instance type
  [ -f "$spec" ] || return 0
  instance=$(jq -r .instance_id "$spec")
  type=$(jq -r '.compute."instance-type"' "$spec")
  aws cloudwatch put-metric-data --namespace ParallelCluster --metric-name StartupTime --value "$1" \
    --dimensions "InstanceID=$instance,InstanceType=$type,ClusterName=$BOOT_CLUSTER,OS=$BOOT_OS" --region "$BOOT_REGION"
}

load_ami_environment
load_proxy
load_cli_defaults
locate_cookbook
require_release
install_cookbook
started=$(date +%s)
merge_attributes
configure
elapsed=$(($(date +%s) - started))
if [ "$BOOT_STARTUP_METRIC" = true ]; then
  publish_startup_time "$elapsed" || say "the StartupTime metric was not published"
fi
