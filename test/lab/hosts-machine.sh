#!/bin/sh
# One host of hosts.ts: builds its root, then boots it, and again after each reboot, until stdin closes.
#   unshare --net --mount --uts --pid --fork hosts-machine.sh DIR SWITCH PROGRAMS MODULES NODE [BRIDGE,PORT,ADDRESS...]
# DIR/lab becomes its /lab. Each boot prints the process id through which nsenter gets in.
set -eu
PATH=$PATH:/usr/sbin:/sbin
here=${0%/*}
# shellcheck source=hosts-root.sh
. "$here/hosts-root.sh"

if [ "$1" = boot ]; then
  root=$2
  read -r pid _ </proc/self/stat
  mount_kernel_files "$root"
  echo "$pid"
  exec chroot "$root" /lab/stand-ins/lib/confined /lab/stand-ins/lib/init
fi

dir=$1 switch=$2 programs=$3 modules=$4 node=$5
shift 5
root=$dir/scratch/root
throw_away_root "$dir/scratch"

ip link set lo up
index=0
for link; do
  bridge=${link%%,*} port=${link#*,} port=${port%,*}
  # A replacement has the same hardware address, so its neighbours find it at once.
  mac=$(echo "${link##*,}" | tr . ' ' | xargs printf 02:00:%02x:%02x:%02x:%02x)
  ip -batch - <<END
link add name eth$index address $mac type veth peer name $port netns $switch
address add ${link##*,}/24 dev eth$index
link set eth$index up
END
  nsenter --net="$switch" ip link set "$port" master "$bridge" up
  index=$((index + 1))
done
# The `local` rule moves down, so that earlier rules can drop incoming packets for blocked ports and firewalls.
gateway=${1##*,}
ip -batch - <<END
route add default via ${gateway%.*}.1
rule add pref 1000 lookup local
rule del pref 0
END

mount_lab "$root" "$dir/lab" "$modules" "$node"
mkdir "$root/lab/changes"
mount --bind -o ro "$programs" "$root/lab/programs"
mount --bind -o ro "$dir/scratch/upper" "$root/lab/changes"
chroot "$root" /lab/stand-ins/lib/confined /lab/stand-ins/lib/furnish
keep_booting "$root"
