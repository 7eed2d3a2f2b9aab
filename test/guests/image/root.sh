#!/bin/bash
# root.sh ROOT: a Debian 13 tree with AppArmor and SELinux, both firewalls, and a package repository of its own.
set -euo pipefail
root=$1

packages=(
  linux-image-cloud-amd64 initramfs-tools systemd-sysv udev dbus openssh-server sudo procps kmod iproute2
  apparmor auditd selinux-policy-default policycoreutils selinux-utils
  firewalld ufw iptables nftables containerd runc curl ca-certificates
  # For the container images.
  busybox-static nginx etcd-server conntrack
  # For the many-host tests.
  openssl perl socat tcsh tmux
)
# Only some proofs install these, or have `apply` install them.
export OPTIONAL_PACKAGES='docker.io docker-cli podman aardvark-dns docker-registry open-iscsi nfs-common multipath-tools tgt cloud-init'
# The hooks are expanded by mmdebstrap's shell. The first keeps a package that a proof removes and `apply` installs again.
# shellcheck disable=SC2016
mmdebstrap --quiet --mode=root --variant=apt --include="${packages[*]}" --skip=essential/unlink \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='mkdir -p "$1/srv/packages" && cp "$1"/var/cache/apt/archives/apparmor_*.deb "$1/srv/packages/"' \
  --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq -o "Dir::Cache::Archives=$1/srv/packages" -o "Dir::State::Status=$1/var/lib/dpkg/status" install --download-only $OPTIONAL_PACKAGES' \
  --customize-hook='cd "$1/srv/packages" && rm -rf lock partial && apt-ftparchive packages . >Packages' \
  trixie "$root" "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $MIRROR trixie main"
echo 'deb [trusted=yes] file:/srv/packages ./' >"$root/etc/apt/sources.list"
