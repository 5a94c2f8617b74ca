# shellcheck shell=bash
timeout "$BOOT_TIMEOUT" "$BOOT_SCRIPT" || case $? in
  124) fail "The node was not ready in $BOOT_TIMEOUT s: raise DevSettings.Timeouts.ComputeNodeBootstrapTimeout if it needs longer." ;;
  *) fail "The node did not boot." ;;
esac
