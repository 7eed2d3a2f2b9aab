#!/bin/sh
# Makes the kubelet of a kind control plane reach its API server by the node's name, which survives an address change.
# Run in the node.
set -eu

sed -i -E "s|^( *server: https://).*(:[0-9]+)\$|\1$(uname -n)\2|" /etc/kubernetes/kubelet.conf
systemctl restart kubelet
