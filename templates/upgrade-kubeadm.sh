#!/bin/sh
# Upgrades this node's control plane and kubelet settings to the release of the installed kubeadm. Run as root.
# Arguments: `apply` on the first node and `node` on the others, a file to create on success, and flags for kubeadm.
set -eu

{{prelude}}

{{noProxy}}

verb=$1 mark=$2
shift 2

mkdir -p "$state"
exec 9>"$state/kubeadm.lock"
flock 9
if [ "$verb" = apply ]; then
  kubeadm upgrade apply "$(kubeadm version -o short)" --yes "$@"
else
  kubeadm upgrade node "$@"
fi
touch "$mark"
