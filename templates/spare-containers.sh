#!/bin/sh
# `rke remove` deletes containers by their names, whoever made them. This renames those that are not rke's. Run as root.
# Arguments: Docker's socket, and `set-aside` before `rke remove` or `put-back` after it.
set -eu
PATH=$PATH:/usr/local/bin:/opt/bin:/snap/bin
command -v docker >/dev/null || exit 0
export DOCKER_HOST="unix://$1"

all=$(docker ps --all --format '{{.Names}}')
own=$(docker ps --all --format '{{.Names}}' --filter label=io.rancher.rke.container.name)
lists() { printf '%s\n' "$1" | grep -qxF -- "$2"; }

for name in etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy nginx-proxy service-sidekick; do
  if [ "$2" = put-back ]; then
    ! lists "$all" "kubeusher-spared-$name" || docker rename "kubeusher-spared-$name" "$name"
  elif lists "$all" "$name" && ! lists "$own" "$name"; then
    echo "$name is not the cluster's, and is named kubeusher-spared-$name until rke has run."
    docker rename "$name" "kubeusher-spared-$name"
  fi
done
