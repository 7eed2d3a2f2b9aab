#!/bin/sh
# Records the devices, chains and files that a host has before the cluster, so that destroy keeps them. Run as root.
set -eu
PATH=$PATH:/usr/sbin:/sbin
umask 022
mkdir -p '{{state}}'
{
  ip -o link show | sed -n 's/^[0-9]*: \([^:@]*\).*/device \1/p'
  for tool in iptables ip6tables; do "$tool-save" | sed -n 's/^:\([^ ]*\).*/chain \1/p'; done
  ls -d /etc/cni/net.d/* /var/lib/cni/* /var/lib/cni/networks/* /var/lib/cni/networks/*/* /run/flannel \
    /var/lib/calico /var/log/calico /etc/kubernetes/pki/* /etc/kubernetes/pki/*/* || true
} >'{{state}}/before-cluster' 2>/dev/null
