#!/bin/sh
# rke replaces and deletes containers by name, whoever created them. This protects those that are not rke's. Run as
# root.
# Arguments: Docker's socket, and `set-aside` before `rke remove`, `put-back` after it, or `check` and names before `rke up`.
set -eu
PATH=$PATH:/usr/local/bin:/opt/bin:/snap/bin
command -v docker >/dev/null || exit 0
export DOCKER_HOST="unix://$1"

all=$(docker ps --all --format '{{.Names}}')
own=$(docker ps --all --format '{{.Names}}' --filter label=io.rancher.rke.container.name)
lists() { printf '%s\n' "$1" | grep -qxF -- "$2"; }

if [ "$2" = check ]; then
  shift 2
  for name; do
    if lists "$all" "$name" && ! lists "$own" "$name"; then
      echo "rke up would delete the container $name, which is not the cluster's. Rename it first: docker rename $name my-$name" >&2
      exit 1
    fi
  done
  exit 0
fi

for name in etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy nginx-proxy service-sidekick; do
  if [ "$2" = put-back ]; then
    ! lists "$all" "kubeusher-spared-$name" || docker rename "kubeusher-spared-$name" "$name"
  elif lists "$all" "$name" && ! lists "$own" "$name"; then
    echo "$name is not the cluster's, and is named kubeusher-spared-$name until rke has run."
    docker rename "$name" "kubeusher-spared-$name"
  fi
done
