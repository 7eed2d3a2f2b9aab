# shellcheck shell=sh
# The body of k3s-killall.sh. Follows create_killall in k3s's install.sh; no container runs here, so none is killed.
# It goes by names, so it also takes what other people made under them.
: "${BIN:?only the installer of a lab host sets this}"

for unit in /etc/systemd/system/k3s*.service; do
  [ ! -s "$unit" ] || systemctl stop "${unit##*/}"
done
awk '$2 ~ "^(/run/k3s|/var/lib/kubelet/(pods|plugins)|/run/netns/cni-)" { print $2 }' /proc/self/mounts | sort -r |
  while read -r point; do umount -f "$point" && rm -rf "$point"; done
ip netns show 2>/dev/null | grep cni- | xargs -r -n 1 ip netns delete

ports=$(ip link show 2>/dev/null | awk '/master cni0/ { sub(/@.*/, "", $2); print $2 }')
for device in $ports cni0 flannel.1 flannel-v6.1 kube-ipvs0 flannel-wg flannel-wg-v6; do ip link delete "$device"; done
if command -v tailscale >/dev/null; then tailscale set --advertise-routes=; fi

rm -rf /var/lib/cni/
for tables in iptables ip6tables; do
  "$tables-save" | grep -v -e KUBE- -e CNI- | grep -iv flannel | "$tables-restore"
done
