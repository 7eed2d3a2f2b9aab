#!/bin/sh
# Removes this node from its cluster, and deletes its pods. Run as root.
set -eu

{{prelude}}

begin
if has kubeadm; then kubeadm reset --force --cri-socket '{{socket}}'; fi
systemctl stop kubelet 2>/dev/null || true

# kubeadm gives up on a pod that is slow to stop, and containerd can lose track of a pod's shim. Docker's containers are
# in another namespace, and are not affected.
socket='{{socket}}'
socket=${socket#unix://}
if [ -S "$socket" ] && has ctr; then
  for id in $(ctr --namespace k8s.io containers list --quiet); do
    ctr --namespace k8s.io tasks delete --force "$id" 2>/dev/null || true
    ctr --namespace k8s.io containers delete "$id"
  done
  ! has pkill || pkill -KILL -f "^[^ ]*containerd-shim[^ ]* -namespace k8s.io .*-address $socket" || true
fi

rm -f "$state/start-kubeadm.unfinished"
finish
