#!/bin/sh
# Writes the files of {{description}}, and then sets it up. Made by kubeusher export. Run as root; it can be run again.
# shellcheck disable=SC2016
set -eu
umask 022
home={{home}}

[ "$(id -u)" = 0 ] || { echo 'kubeusher: Run this script as root.' >&2 && exit 1; }
# An image may have programs and images installed, so only a first start counts. The services show a moved data-dir too.
units=/etc/systemd/system/multi-user.target.wants
for trace in /var/lib/rancher/*/agent/kubelet.kubeconfig /var/lib/rancher/*/server/token \
  "$units"/k3s.service "$units"/k3s-agent.service "$units"/rke2-server.service "$units"/rke2-agent.service \
  /etc/runlevels/default/k3s* /etc/kubernetes/kubelet.conf /etc/kubernetes/ssl/kubecfg-kube-node.yaml; do
  if [ -e "$trace" ] && [ "$(cat "$home/identity" 2>/dev/null)" != {{identity}} ]; then
    echo "kubeusher: This machine has $trace, so it is already a node, and this export did not set it up. Nothing was changed." >&2
    exit 1
  fi
done
mkdir -p "$home"
chmod 700 "$home"

# Installs standard input as $2 with the mode $1. A file stays as it is while the export has the same content for it,
# because the set-up may have filled values in. A file that was there before is copied to $home/replaced.
put() {
  written=$home/written$2
  cat >"$home/next"
  checksum="$1 $(sha256sum <"$home/next")"
  if [ ! -e "$2" ] || [ "$(cat "$written" 2>/dev/null)" != "$checksum" ]; then
    [ ! -e "$2" ] || [ -e "$written" ] || install -D -m 600 "$2" "$home/replaced$2"
    install -D -m "$1" "$home/next" "$2"
    mkdir -p "${written%/*}"
    echo "$checksum" >"$written"
  fi
  rm "$home/next"
}

{{files}}

exec sh "$home/setup.sh"
