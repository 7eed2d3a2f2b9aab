#!/bin/sh
# Follows install.sh of k3s-io/k3s, which is the same for every release: a copy of 2025, with the mirror variable and the
# SLES 16 repository that its docs of August 2026 add. It knows systemd only, and must be run as root.
set -e
. /lab/stand-ins/rancher/installer.sh
refuse_other_variables INSTALL_K3S_ ARTIFACT_URL BIN_DIR BIN_DIR_READ_ONLY CHANNEL CHANNEL_URL EXEC FORCE_RESTART NAME \
  SELINUX_WARN SKIP_DOWNLOAD SKIP_ENABLE SKIP_SELINUX_RPM SKIP_START SYMLINK TYPE VERSION
[ "$(id -u)" = 0 ] || unknown
command -v systemctl >/dev/null || fatal 'Can not find systemd or openrc to use as a process supervisor for k3s'

# The role comes from the arguments and K3S_URL alone: config.yaml is never read.
set -f
# shellcheck disable=SC2086
set -- $INSTALL_K3S_EXEC "$@"
set +f
case ${1:-} in
  '' | -*)
    role=${K3S_URL:+agent} role=${role:-server}
    [ "$role" = server ] || [ -n "$K3S_TOKEN$K3S_TOKEN_FILE" ] || fatal 'K3S_URL is defined, but K3S_TOKEN is not'
    ;;
  *) role=$1 && shift ;;
esac
case $K3S_URL in '' | https://*) ;; *) fatal 'Only https:// URLs are supported for K3S_URL' ;; esac
service=k3s-${INSTALL_K3S_NAME:-$role}
[ "$role$INSTALL_K3S_NAME" != server ] || service=k3s
unit=/etc/systemd/system/$service.service

bin=${INSTALL_K3S_BIN_DIR:-/usr/local/bin}
# It does not make /opt/bin, so without that folder a read-only /usr fails further down.
if [ -z "$INSTALL_K3S_BIN_DIR" ] && ! is_writable "$bin" && [ -d /opt/bin ]; then bin=/opt/bin; fi
[ "$INSTALL_K3S_BIN_DIR_READ_ONLY" != true ] || INSTALL_K3S_SKIP_DOWNLOAD=true
skips() { [ "$INSTALL_K3S_SKIP_DOWNLOAD" = true ] || [ "$INSTALL_K3S_SKIP_DOWNLOAD" = "$1" ]; }
describe_installed() { sha256sum "$bin/k3s" "$unit" "$unit.env" 2>&1 || true; }
before=$(describe_installed)

download_binary() {
  case ${ARCH:-$(uname -m)} in
    x86_64 | amd64) arch=amd64 asset=k3s ;;
    aarch64 | arm64) arch=arm64 asset=k3s-arm64 ;;
    arm*) arch=arm asset=k3s-armhf ;;
    *) fatal 'Unsupported architecture' ;;
  esac
  command -v curl >/dev/null || fatal 'Can not find curl or wget for downloading files'
  channels=${INSTALL_K3S_CHANNEL_URL:-https://update.k3s.io/v1-release/channels}
  tag=${INSTALL_K3S_VERSION:-$(find_release "$channels/${INSTALL_K3S_CHANNEL:-stable}")}
  from=${INSTALL_K3S_ARTIFACT_URL:-https://github.com/k3s-io/k3s/releases/download}/$(echo "$tag" | sed 's/+/%2B/')
  curl -sfL -o "$work/sums" "$from/sha256sum-$arch.txt" || fatal 'Download failed'
  expected=$(find_checksum "$work/sums" "$asset")
  if [ -x "$bin/k3s" ] && [ "$(compute_checksum "$bin/k3s")" = "$expected" ]; then return; fi
  curl -sfL -o "$work/k3s" "$from/$asset" || fatal 'Download failed'
  [ "$(compute_checksum "$work/k3s")" = "$expected" ] || fatal "Download sha256 does not match $expected"
  chmod 755 "$work/k3s"
  mv -f "$work/k3s" "$bin/k3s"
}

is_coreos() { [ "$ID_LIKE" = coreos ] || [ "$VARIANT_ID" = coreos ] || [ "$VARIANT_ID" = iot ]; }
is_fedora_ostree() { [ -n "$OSTREE_VERSION" ] && { [ "$ID" = fedora ] || [ "$ID_LIKE" = fedora ]; }; }

install_policy() {
  major=${VERSION_ID%%.*}
  case $INSTALL_K3S_CHANNEL in *testing) unknown ;; *latest) channel=latest ;; *) channel=stable ;; esac
  if [ -x /usr/bin/dnf ]; then manager=dnf; else manager=yum; fi
  if is_like_suse; then
    target=microos manager="$in_snapshot zypper --gpg-auto-import-keys"
    case $ID:$major:$VARIANT_ID in sle-micro:* | sl-micro:* | sles:1[6-9]:* | *:sle-micro) target=slemicro ;; esac
    [ -z "$in_snapshot" ] || : "${INSTALL_K3S_SKIP_START:=true}"
  elif is_coreos || is_fedora_ostree; then
    target=coreos manager='rpm-ostree --idempotent'
    : "${INSTALL_K3S_SKIP_START:=true}"
  elif [ "$major" = 7 ] || [ "$ID$major" = amzn2 ]; then
    target=centos/7
  elif [ "$major" = 8 ] || [ "$major" -gt 36 ]; then
    target=centos/8
  else
    target=centos/9
  fi
  rm -f "$repositories"/rancher-k3s-common*.repo
  print_repository "rancher-k3s-common-$channel" "https://rpm.rancher.io/k3s/$channel/common/$target/noarch" \
    >"$repositories/rancher-k3s-common.repo"
  $manager install -y k3s-selinux
}

check_policy() {
  problem=''
  if ! chcon -u system_u -r object_r -t container_runtime_exec_t "$bin/k3s" >/dev/null 2>&1; then
    if grep -qs '^\s*SELINUX=enforcing' /etc/selinux/config; then problem="Failed to apply container_runtime_exec_t to $bin/k3s"; fi
  elif [ ! -f /usr/share/selinux/packages/k3s.pp ]; then
    problem='Failed to find the k3s-selinux policy'
    if [ -x /usr/sbin/transactional-update ] || [ "$ID_LIKE" = coreos ] || is_fedora_ostree; then
      echo '[WARN]  Please reboot your machine to activate the changes' >&2
      return
    fi
  fi
  [ -n "$problem" ] || return 0
  [ "$INSTALL_K3S_SELINUX_WARN" = true ] || is_coreos || fatal "$problem"
  echo "[WARN]  $problem" >&2
}

write_helpers() {
  for name in kubectl crictl ctr; do
    case $INSTALL_K3S_SYMLINK in
      skip) ;;
      force) ln -sf k3s "$bin/$name" ;;
      *) [ -e "$bin/$name" ] || command -v "$name" >/dev/null || ln -sf k3s "$bin/$name" ;;
    esac
  done
  print_script k3s-killall.sh "BIN=$bin" >"$bin/k3s-killall.sh"
  print_script k3s-uninstall.sh "BIN=$bin SERVICE=$service" >"$bin/$service-uninstall.sh"
  chmod 755 "$bin/k3s-killall.sh" "$bin/$service-uninstall.sh"
}

# Both files are made afresh, so an argument or variable of an earlier run is lost.
write_unit() {
  systemctl disable "$service" >/dev/null 2>&1 || true
  rm -f "$unit" "$unit.env"
  (umask 077 && export -p | sed -nE 's/^export ((K3S|CONTAINERD|KINE)_|(NO|HTTPS?)_PROXY|(no|https?)_proxy)/\1/p' >"$unit.env")
  {
    printf '%s\n' '[Service]' "Type=${INSTALL_K3S_TYPE:-notify}" Restart=always
    printf 'EnvironmentFile=-%s\n' "/etc/default/$service" "/etc/sysconfig/$service" "$unit.env"
    printf 'ExecStart=%s/k3s %s' "$bin" "$role"
    for word; do printf " '%s'" "$word"; done
    printf '\n%s\n' '[Install]' WantedBy=multi-user.target
  } >"$unit"
}

hold install
if skips binary; then
  [ -x "$bin/k3s" ] || fatal "Executable k3s binary not found at $bin/k3s"
else
  download_binary
fi
if [ "$INSTALL_K3S_SKIP_SELINUX_RPM" != true ] && ! skips selinux && [ -d /usr/share/selinux ]; then
  if has_release_file redhat centos oracle fedora system || is_like_suse; then install_policy; fi
  check_policy
fi
[ "$INSTALL_K3S_BIN_DIR_READ_ONLY" = true ] || write_helpers
write_unit "$@"

[ "$INSTALL_K3S_SKIP_ENABLE" != true ] || exit 0
systemctl enable "$service"
systemctl daemon-reload
[ "$INSTALL_K3S_SKIP_START" != true ] || exit 0
if [ "$(describe_installed)" = "$before" ] && [ "$INSTALL_K3S_FORCE_RESTART" != true ]; then
  echo '[INFO]  No change detected so skipping service start'
  exit 0
fi
for tables in iptables ip6tables; do
  command -v "$tables-save" >/dev/null || continue
  "$tables-save" | grep -v KUBE- | grep -iv flannel | "$tables-restore"
done
systemctl restart "$service"
