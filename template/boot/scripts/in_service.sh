# shellcheck shell=bash
# The Auto Scaling group holds a new login node back until it hears this.
metadata=http://169.254.169.254/latest
token=$(curl -X PUT "$metadata/api/token" -H "X-aws-ec2-metadata-token-ttl-seconds: 300")
instance=$(curl -H "X-aws-ec2-metadata-token: $token" -v "$metadata/meta-data/instance-id")
aws autoscaling complete-lifecycle-action --auto-scaling-group-name "$BOOT_GROUP" --lifecycle-hook-name "$BOOT_HOOK" \
  --instance-id "$instance" --lifecycle-action-result CONTINUE --region "$BOOT_REGION"
