#!/bin/sh
# Takes this node out of its cluster, with its pods and what the pod network leaves behind. Run as root.
set -eu

{{prelude}}

begin
if has kubeadm; then kubeadm reset --force --cri-socket '{{socket}}'; fi
systemctl stop kubelet 2>/dev/null || true

# kubeadm gives up on a pod that is slow to stop, and containerd can lose track of a pod's shim. Docker has another namespace.
socket='{{socket}}'
socket=${socket#unix://}
if [ -S "$socket" ] && has ctr; then
  for id in $(ctr --namespace k8s.io containers list --quiet); do
    ctr --namespace k8s.io tasks delete --force "$id" 2>/dev/null || true
    ctr --namespace k8s.io containers delete "$id"
  done
  ! has pkill || pkill -KILL -f "^[^ ]*containerd-shim[^ ]* -namespace k8s.io .*-address $socket" || true
fi

for name in {{networks}}; do rm -f /etc/cni/net.d/*"$name"*; done
for name in {{stores}}; do rm -rf "/var/lib/cni/networks/$name" /var/lib/cni/results/"$name"-*; done
rm -rf /run/flannel /var/lib/cni/flannel /var/lib/calico /var/log/calico
for link in {{links}}; do ip link delete "$link" 2>/dev/null || true; done

ours='KUBE-|FLANNEL|flanneld|cali-|cali:|CILIUM|CNI-(HOSTPORT|DN-|[0-9a-f]{24})'
for tool in iptables ip6tables; do
  if has $tool-save && $tool-save | grep -Eq "$ours"; then $tool-save | grep -Ev "$ours" | $tool-restore; fi
done
if has nft; then
  for family in ip ip6; do nft delete table $family kube-proxy 2>/dev/null || true; done
fi

rm -f "$state/start-kubeadm.unfinished"
finish
