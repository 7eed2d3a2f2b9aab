# shellcheck shell=sh
# The body of rke2-killall.sh. Follows bundle/bin/rke2-killall.sh at the last public release of each minor; no container
# runs here, so none is killed. It goes by names, so it also takes what other people made under them.
: "${MINOR:?only a release of the lab sets this}"

systemctl stop rke2-server.service
systemctl stop rke2-agent.service

mounted='/run/k3s|/var/lib/kubelet/pods|/run/netns/cni-'
[ "$MINOR" -ge 27 ] || mounted="$mounted|/var/lib/rancher/rke2"
awk -v mounted="^($mounted)" '$2 ~ mounted { print $2 }' /proc/self/mounts | sort -r | while read -r point; do
  umount -- "$point" && if [ "$MINOR" -ge 24 ]; then rm -rf --one-file-system -- "$point"; fi
done

for device in $(ip link show 2>/dev/null | awk '/master cni0/ { sub(/@.*/, "", $2); print $2 }'); do
  ip link delete "$device"
done
# Each device with the first minor that deletes it.
for entry in cni0:18 flannel.1:18 cilium_vxlan:19 cilium_net:19 vxlan.calico:21 kube-ipvs0:22 flannel-v6.1:23 flannel-wg:23 \
  flannel-wg-v6:23 vxlan-v6.calico:23 flannel.4096:25 cilium_wg0:25 flannel-v6.4096:27; do
  [ "$MINOR" -lt "${entry#*:}" ] || ip link delete "${entry%:*}"
done

# In the other minors, the uninstaller removes these.
if [ "$MINOR" -le 30 ] || [ "$MINOR" = 34 ]; then
  rm -rf /var/lib/cni/
  [ "$MINOR" -lt 23 ] || rm -rf /var/log/pods/ /var/log/containers
fi

dropped='KUBE-|CNI-'
[ "$MINOR" -lt 21 ] || dropped="$dropped|cali[-:]|CILIUM_|flannel"
iptables-save | grep -Ev "$dropped" | iptables-restore
[ "$MINOR" -lt 23 ] || ip6tables-save | grep -Ev "$dropped" | ip6tables-restore
# From 1.21 it ends with advice, which hides a failure of the lines above.
[ "$MINOR" -lt 21 ] && exit
echo 'Rules of an older Canal may be left.'
