# shellcheck shell=sh
# The body of k3s-uninstall.sh. Follows create_uninstall in k3s's install.sh: nothing that fails stops it.
: "${BIN:?only the installer of a lab host sets this}" "${SERVICE:?}"
# config.yaml is not read, so another data-dir stays unless this variable names it.
data=${K3S_DATA_DIR:-/var/lib/rancher/k3s}

"$BIN/k3s-killall.sh"
systemctl disable "$SERVICE"
systemctl reset-failed "$SERVICE"
systemctl daemon-reload
rm -f "/etc/systemd/system/$SERVICE.service" "/etc/systemd/system/$SERVICE.service.env"
trap 'rm -f "$BIN/$SERVICE-uninstall.sh"' EXIT
for other in /etc/systemd/system/k3s*.service; do
  [ ! -e "$other" ] || { echo 'Additional k3s services installed, skipping uninstall of k3s' && exit; }
done

# Any link by these names goes, wherever it leads.
for name in kubectl crictl ctr; do [ ! -L "$BIN/$name" ] || rm -f "$BIN/$name"; done
rm -rf /etc/rancher/k3s /run/k3s /run/flannel "$data" /var/lib/kubelet "$BIN/k3s" "$BIN/k3s-killall.sh"

# yum comes first, also on a host where only rpm-ostree could remove the policy.
if command -v yum >/dev/null; then
  yum remove -y k3s-selinux
  rm -f /etc/yum.repos.d/rancher-k3s-common*.repo
elif command -v rpm-ostree >/dev/null; then
  rpm-ostree uninstall k3s-selinux
  rm -f /etc/yum.repos.d/rancher-k3s-common*.repo
elif command -v zypper >/dev/null; then
  set -- zypper remove -y k3s-selinux
  if [ "${TRANSACTIONAL_UPDATE:-}" != true ] && [ -x /usr/sbin/transactional-update ]; then
    set -- transactional-update --no-selfupdate -d run "$@"
  fi
  "$@"
  rm -f /etc/zypp/repos.d/rancher-k3s-common*.repo
fi
