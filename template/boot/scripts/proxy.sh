# shellcheck shell=bash
# Runs early on every boot. Without a proxy it switches off one that the AMI was built with.
installed() { command -v "$1" >/dev/null; }

if installed dnf; then
  printf 'proxy=%s\n' "$BOOT_PROXY" >>/etc/dnf/dnf.conf
elif installed yum; then
  printf 'proxy=%s\n' "${BOOT_PROXY:-_none_}" >>/etc/yum.conf
fi
if installed apt-get; then
  printf 'Acquire::http::Proxy "%s";\n' "${BOOT_PROXY:-false}" >>/etc/apt/apt.conf
fi
[ -n "$BOOT_PROXY" ] || exit 0

address=${BOOT_PROXY#*://}
address=${address%%/*}
address=${address##*@}
printf '[Boto]\nproxy = %s\nproxy_port = %s\n' "${address%:*}" "${address##*:}" >/etc/boto.cfg
{
  for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
    printf 'export %s=%q\n' "$name" "$BOOT_PROXY"
  done
  printf 'export %s=localhost,127.0.0.1,169.254.169.254\n' no_proxy NO_PROXY
} >>/etc/profile.d/proxy.sh
