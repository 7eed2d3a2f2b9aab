#!/bin/bash
# disk.sh ROOT FOLDER: sets the tree up as a server, labels it for SELinux, and writes the disk, kernel and key to FOLDER.
set -euo pipefail
root=$1 folder=$2
cd "$root"

ssh-keygen -q -t ed25519 -N '' -C '' -f "$folder/key"
cp etc/ssh/ssh_host_ed25519_key.pub "$folder/host-key.pub"
for user in admin plain; do chroot . useradd --create-home --shell /bin/bash --password '*' "$user"; done
echo 'admin ALL=(ALL) NOPASSWD: ALL' >etc/sudoers.d/admin
for home in root home/admin home/plain; do
  install -d -m 700 "$home/.ssh"
  install -m 600 "$folder/key.pub" "$home/.ssh/authorized_keys"
  chown -R --reference="$home" "$home/.ssh"
done

echo node1 >etc/hostname
printf '127.0.0.1 localhost\n10.0.2.15 node1\n' >etc/hosts
rm -f etc/resolv.conf
echo 'nameserver 10.0.2.2' >etc/resolv.conf
echo '/dev/vda / ext4 defaults 0 0' >etc/fstab
# kubeadm wants a default route. The gateway is the workstation, which forwards nothing.
printf '[Match]\nName=eth0\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\nLinkLocalAddressing=no\n' >etc/systemd/network/10-lab.network

# Only links are changed, since no systemd runs here. A proof switches on what it needs.
cd etc/systemd/system
ln -s /usr/lib/systemd/system/systemd-networkd.service multi-user.target.wants/
rm -f multi-user.target.wants/{nginx,etcd,firewalld,e2scrub_reap}.service etcd2.service dbus-org.fedoraproject.FirewallD1.service timers.target.wants/*
# Each costs an emulated processor seconds at every boot or login, and no proof needs it.
for unit in user@ getty@ serial-getty@ getty-static modprobe@; do ln -s /dev/null "$unit.service"; done
mkdir -p ../system-generators
ln -s /dev/null ../system-generators/systemd-ssh-generator
cd "$root"
printf 'blacklist %s\n' kvm_amd kvm_intel powernow_k8 acpi_cpufreq >etc/modprobe.d/lab.conf
# Each switch between processes empties QEMU's caches. With the usual number of them, an API server never gets ready.
mkdir -p etc/systemd/system.conf.d
printf '[Manager]\nTimerSlackNSec=10ms\nDefaultEnvironment=GOGC=400\nDefaultTimeoutStartSec=10min\n' >etc/systemd/system.conf.d/lab.conf
# Or systemd would run first-boot set-up, which enables every unit again.
od -An -N16 -tx1 /dev/urandom | tr -d ' ' >etc/machine-id

sed -i 's/^SELINUX=.*/SELINUX=enforcing/' etc/selinux/config
# The package etcd-server, which is there for its program alone, made that folder.
rm -rf .autorelabel var/lib/etcd
chroot . setfiles -F -m -T 2 /etc/selinux/default/contexts/files/file_contexts /
cp -L vmlinuz initrd.img "$folder/"
mke2fs -q -t ext4 -d "$root" "$folder/disk.raw" 12G
