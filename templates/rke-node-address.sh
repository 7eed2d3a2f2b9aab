#!/bin/sh
# Makes the node's name $2 resolve to its address $1, so that RKE's kubelet registers with that address. Run as root.
set -eu

{{prelude}}

other=$(awk -v address="$1" -v name="$2" '
  / # kubeusher$/ || $1 == address || $1 ~ /^127\.|:/ { next }
  { sub(/#.*/, ""); for (i = 2; i <= NF; i++) if (tolower($i) == name) { print "Line " NR " of /etc/hosts gives " name " the address " $1; exit } }
' /etc/hosts)
[ -z "$other" ] || fail "$other, which the kubelet would take. Change it to $1, or add rke-address-unused to skip."

begin
will_undo "sed -i '/ # kubeusher\$/d' /etc/hosts"
# The second expression ends a last line that has no line break.
# shellcheck disable=SC1003,SC2016
sed -i -e '/ # kubeusher$/d' -e '$a\' /etc/hosts
echo "$1 $2 # kubeusher" >>/etc/hosts
# Docker copies the file when a container starts. The pods keep running.
for kubelet in $(docker ps --quiet --filter label=io.rancher.rke.container.name=kubelet); do docker restart "$kubelet"; done
finish
