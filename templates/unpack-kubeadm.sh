#!/bin/sh
# Installs the Kubernetes binaries, and any missing part of the container runtime, from files on this node. Run as root.
# Arguments: the release and the names of the binaries.
# With `check` instead of the binaries, it only checks that the host's containerd allows the install.
set -eu

{{prelude}}

{{packages}}

{{folders}}

{{programs}}

{{containerd}}

check_containerd
[ "$2" != check ] || exit 0

from='{{from}}'
minor=$(echo "$1" | cut -d. -f2)
shift

# Installs the executables from the folder $1 that the folder $2 does not have yet.
put_missing() {
  for file in "$1"/*; do
    [ ! -x "$file" ] || [ -e "$2/${file##*/}" ] || put "$file" "$2/${file##*/}"
  done
}

begin
will_undo 'systemctl daemon-reload'
claim_folders
#for dnf | yum | zypper | transactional-update | rpm-ostree | none
if [ -e /sys/fs/selinux/enforce ] && has rpm && [ "$manager" != apt-get ] && ! is_installed container-selinux; then
  claim container-selinux
  if [ -e "$from/container-selinux.rpm" ]; then
    rpm --upgrade "$from/container-selinux.rpm"
  else
    install_packages container-selinux
  fi
fi
#end

# kubeadm's packages would have installed these dependencies.
has iptables || { claim iptables && install_packages iptables; }
if [ "$minor" -lt 32 ] && ! has conntrack; then
  case $manager in apt-get) package=conntrack ;; *) package=conntrack-tools ;; esac
  claim "$package"
  install_packages "$package"
fi

# An installed containerd is kept if the kubelet can use it, since Docker may use it too.
if ! has containerd || is_unusable containerd; then
  unpack "$from/containerd.tar.gz" || fail 'The host has no containerd, and the artifacts have no containerd*.tar.gz for it.'
  put_containerd
fi
if ! has runc; then
  [ -e "$from/runc" ] || fail 'The host has no runc, and the artifacts have none for it.'
  put "$from/runc" "$bin/runc"
fi
if ! has crictl && unpack "$from/crictl.tar.gz"; then put "$work/crictl" "$bin/crictl"; fi
if unpack "$from/cni-plugins.tgz"; then put_missing "$work" /opt/cni/bin; fi
# The operating systems' own packages install the CNI plugins in these folders.
for folder in /usr/lib/cni /usr/libexec/cni; do put_missing "$folder" /opt/cni/bin; done
[ -x /opt/cni/bin/loopback ] || fail 'The host has no CNI plugins, and the artifacts have no cni-plugins*.tgz for it.'
rm -rf "$work"

for program; do put "$from/$program" "$bin/$program"; done

add_containerd_unit "$(command -v containerd)"
add_unit kubelet EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env EnvironmentFile=-/etc/default/kubelet \
  "ExecStart=$bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf\
 --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml \$KUBELET_KUBEADM_ARGS \$KUBELET_EXTRA_ARGS"

systemctl daemon-reload
systemctl is-enabled --quiet kubelet || will_undo 'systemctl disable kubelet 2>/dev/null || true'
systemctl enable kubelet
finish
