#!/bin/sh
# Runs in the guest, and prints a line for each thing that `apply` may change.
# sudo creates this file on its first use.
rm -f /home/admin/.sudo_as_admin_successful
tag() { sed "s/^/$1: /"; }
find /etc /opt /usr/local /root /home -type f -exec cksum {} + | tag file
find /etc /opt /usr/local /root /home -printf '%M %u %p %l\n' | tag entry
find /usr/bin /usr/sbin /usr/libexec /usr/share/selinux /var/lib /var/log -maxdepth 1 | tag name
find /var/lib/cni -type f 2>/dev/null | tag name
dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' | grep ' installed$' | tag package
swapon --show=NAME --noheadings | tag swap
sysctl net.ipv4.ip_forward net.ipv6.conf.all.forwarding net.bridge.bridge-nf-call-iptables 2>/dev/null | tag sysctl
grep -oE '^(br_netfilter|iscsi_tcp)' /proc/modules | tag module
find /var/lib/selinux -path '*/active/modules/400/*' -prune | tag policy
cat /sys/class/iscsi_session/*/targetname 2>/dev/null | tag session
cat /sys/block/dm-*/dm/name 2>/dev/null | tag mapping
ip -brief link | cut -d' ' -f1 | tag link
findmnt --list --noheadings --output TARGET | grep -E 'kubelet|containerd|netns/' | tag mount
pgrep --list-name '^(kube|etcd|coredns|containerd|sleep|httpd|iscsid|rpc)' | cut -d' ' -f2 | tag process
{ iptables-save; ip6tables-save; } 2>/dev/null | grep -E '^-A (ufw-user|KUBE|CNI)' | tag rule
if systemctl is-active --quiet firewalld; then firewall-cmd --list-all-zones | grep -E '(ports|sources): .|rule ' | tag firewalld; fi
