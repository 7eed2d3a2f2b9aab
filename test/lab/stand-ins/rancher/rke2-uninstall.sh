# shellcheck shell=sh
# The body of rke2-uninstall.sh. Follows bundle/bin/rke2-uninstall.sh at the last public release of each minor, apart from
# fapolicyd. It ends at the first command that fails, and deletes itself even then.
: "${MINOR:?only a release of the lab sets this}"
set -e
[ "$(id -u)" = 0 ] || { echo "${0##*/}: must be run as root" >&2 && exit 1; }
ID_LIKE=''
. /etc/os-release

data=/var/lib/rancher/rke2
[ "$MINOR" -lt 27 ] || data=${RKE2_DATA_DIR:-$data}
family=other
if [ -r /etc/redhat-release ] || [ -r /etc/centos-release ] || [ -r /etc/oracle-release ] ||
  { [ "$MINOR" -ge 28 ] && [ -r /etc/system-release ]; }; then
  family=redhat
elif [ "$MINOR" -ge 21 ] && [ "${ID_LIKE%% *}" = suse ]; then
  family=suse
fi
has_rpm() { rpm -q rke2-common >/dev/null 2>&1; }

# The installer puts its prefix into the next line. Before 1.24, a Red Hat host is taken to have the RPM in any case.
root=/usr/local
in_snapshot=''
if [ "$family" = redhat ] && { [ "$MINOR" -lt 24 ] || has_rpm; }; then root=/usr; fi
if [ "$family" = suse ] && has_rpm; then
  root=/usr
  [ ! -x /usr/sbin/transactional-update ] || in_snapshot='transactional-update -c --no-selfupdate -d run'
fi
root=${INSTALL_RKE2_ROOT:-$root}

[ ! -e "$(dirname "$0")/rke2-killall.sh" ] || "$(dirname "$0")/rke2-killall.sh"
trap '$in_snapshot rm -f "$root/bin/rke2-uninstall.sh"' EXIT
if command -v systemctl >/dev/null; then
  for verb in disable reset-failed; do
    for role in server agent; do systemctl "$verb" "rke2-$role" || true; done
  done
  systemctl daemon-reload
fi

if [ "$family" = redhat ]; then
  # Also after a tarball, and the pattern takes the SELinux policy too.
  yum remove -y 'rke2-*'
  rm -f /etc/yum.repos.d/rancher-rke2*.repo
elif [ "$family" = suse ] && has_rpm; then
  # A host has the package of only one role, and zypper's 104 for the other is forgiven only from 1.30.
  $in_snapshot zypper remove -y rke2-server rke2-agent rke2-common rke2-selinux || { [ $? = 104 ] && [ "$MINOR" -ge 30 ]; } || exit 104
  rm -f /etc/zypp/repos.d/rancher-rke2*.repo
fi

$in_snapshot find "$root/lib/systemd/system" -name 'rke2-*.service' -delete
if [ "$MINOR" -ge 21 ]; then
  $in_snapshot find "$root/lib/systemd/system" -name 'rke2-*.env' -delete
  find /etc/systemd/system -name 'rke2-*.service' -delete
  rm -rf /etc/cni
fi
$in_snapshot rm -rf "$root/bin/rke2" "$root/bin/rke2-killall.sh" "$root/share/rke2"
rm -rf /etc/rancher/rke2 /var/lib/kubelet "$data"
[ "$MINOR" -lt 23 ] || rm -rf /opt/cni/bin
if [ "$MINOR" -ge 31 ] && [ "$MINOR" != 34 ]; then rm -rf /var/lib/cni/ /var/log/pods/ /var/log/containers /var/log/calico; fi
if [ "$MINOR" -ge 19 ]; then
  rm -rf /etc/rancher/node
  rm -d /etc/rancher /var/lib/rancher || true
fi
[ "$MINOR" -lt 24 ] || semodule -r rke2 || true
