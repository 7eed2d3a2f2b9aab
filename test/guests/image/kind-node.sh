#!/bin/bash
# kind-node.sh ROOT PROGRAMS FOLDER: puts the files of a node image for kind, and the images that its pods need, into
# ROOT/srv/kind. The entry point, the units and containerd's config are kind's own, from Debian's source package.
set -euo pipefail
root=$1 programs=$2 folder=$3
node=$folder/node source=$folder/source

repository="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $MIRROR trixie main"
mmdebstrap --quiet --mode=root --variant=apt \
  --include='systemd-sysv containerd runc conntrack iptables nftables iproute2 mount kmod procps jq curl' \
  --dpkgopt='path-exclude=/usr/share/'{man,locale,doc}'/*' \
  --customize-hook="mkdir '$source' && cd '$source' && APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG apt-get -qq source --download-only kind" \
  trixie "$node" "deb $repository" "deb-src $repository"
cd "$node"
rm -rf etc/systemd/system/*.wants usr/lib/systemd/system/{multi-user,local-fs,basic,timers}.target.wants
tar -xzf "$source"/kind_*.orig.tar.gz --no-same-owner --wildcards --strip-components=4 '*/images/base/files'
chmod 755 kind/bin/* usr/local/bin/*

cp "$programs"/{kubeadm,kubelet,kubectl} usr/bin/
"$programs/kubeadm" version -o short >kind/version
ln -s ../../bin/containerd usr/local/bin/
# Upstream's image lacks `bridge`, which apply downloads; a guest has nowhere to download from.
install -D -t opt/cni/bin "$programs"/../lib/cni/{bridge,host-local,loopback,portmap,ptp}
# Debian's containerd looks there.
ln -s /opt/cni/bin usr/lib/cni
chroot . ctr oci spec >tmp/spec
chroot . jq '.hooks.createContainer = [{path: "/kind/bin/mount-product-files.sh"}] | del(.process.rlimits)' /tmp/spec >etc/containerd/cri-base.json
pause=$("$programs/kubeadm" config images list --kubernetes-version "$(cat kind/version)" | grep /pause:)
sed -i "s|sandbox_image = .*|sandbox_image = \"$pause\"|" etc/containerd/config.toml
# The provisioner's image cannot be had.
mkdir -p kind/manifests etc/kubernetes/manifests
echo '{ apiVersion: v1, kind: Namespace, metadata: { name: local-path-storage } }' >kind/manifests/default-storage.yaml

# Upstream's image has the pods' images in containerd's store. To fill that takes a containerd, so the node does it
# when its kubelet first starts, from a folder that the spec mounts.
cat >etc/systemd/system/kubelet.service.d/20-lab.conf <<'END'
[Service]
ExecStartPre=/bin/sh -ec '[ -e /var/lib/imported ] || { for archive in /images/*.tar; do ctr -n k8s.io images import "$$archive"; done; touch /var/lib/imported; }'
END
mkdir etc/systemd/system/multi-user.target.wants
ln -s ../{kubelet,containerd,undo-mount-hacks}.service etc/systemd/system/multi-user.target.wants/
# The first would change the guest's kernel. kind gives a node 30 seconds to boot, which is little for an emulated processor.
for unit in systemd-{binfmt,tmpfiles-setup,sysusers,journal-catalog-update,firstboot,modules-load} ldconfig modprobe@; do
  ln -s /dev/null "etc/systemd/system/$unit.service"
done
echo ReadKMsg=no >>etc/systemd/journald.conf
mkdir -p etc/systemd/system.conf.d
printf '[Manager]\nTimerSlackNSec=10ms\nDefaultEnvironment=GOGC=400\nDefaultTimeoutStartSec=20min\n' >etc/systemd/system.conf.d/lab.conf

tar -cf "$root/srv/kind/node.tar" --exclude='./dev/*' .
cp -r "$folder/artifacts/amd64/images" "$root/srv/kind/"
rm -rf "$node" "$source"
