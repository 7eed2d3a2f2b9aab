#!/bin/sh
# Prints a line if something other than the cluster relies on the kernel setting $1 as it is now. Run as root.
set -eu
PATH=$PATH:/usr/sbin:/sbin
now=$(sysctl -n "$1" 2>/dev/null) || exit 0

# kubeusher's own file has already been removed. In the others, the last line for a key wins.
grep -hs '' /etc/sysctl.d/*.conf /etc/sysctl.conf | awk -F= -v key="$1" -v now="$now" '
  { gsub(/[ \t\r]/, ""); sub(/^-/, ""); gsub("/", ".") }
  $1 == key { value = $2 }
  END { if (value == now) print "The host sets it at every boot." }'

# Docker, Podman, libvirt and VPNs enable forwarding only when they start. The cluster's rules are already removed.
# Podman leaves its rule for the mark 0x2000, which serves published ports, when its last container has gone.
case $1 in net.ipv4.ip_forward | net.ipv6.* | net.bridge.*)
  { iptables-save || true; ip6tables-save || true; nft list ruleset || true; } 2>/dev/null |
    awk '/-j MASQUERADE|[ \t]masquerade( |$)/ && !/mark (& )?0x0*2000[ \/]/ { found = 1 } END { if (found) print "Another network is masqueraded." }'
  ;;
esac
