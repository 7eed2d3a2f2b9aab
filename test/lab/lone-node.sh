#!/bin/sh
# The node of lone-node.ts: builds its root, then boots it, and again after each reboot, until stdin closes.
#   unshare --net --mount --uts --pid --fork lone-node.sh DIR MODULES NODE PROGRAMS [DEVICE,ADDRESS...]
# DIR/lab becomes its /lab, and DIR/seed goes into its root. Each boot prints the process id through which nsenter gets in.
set -eu
PATH=$PATH:/usr/sbin:/sbin
here=${0%/*}
# shellcheck source=hosts-root.sh
. "$here/hosts-root.sh"

if [ "$1" = boot ]; then
  root=$2
  read -r pid _ </proc/self/stat
  mount_kernel_files "$root"
  # The changes that rpm-ostree or transactional-update staged are applied while /usr is still writable.
  chroot "$root" /lab/stand-ins/lib/confined sh -c 'sh -e /lab/staged >&2 && : >/lab/staged'
  # shellcheck disable=SC1091
  . "$root/lab/settings"
  for folder in $READ_ONLY; do mount --bind -o ro "$root$folder" "$root$folder"; done
  for folder in $MOUNT_POINTS; do mount --bind "$root$folder" "$root$folder" && mount -o remount,bind,rw "$root$folder"; done
  echo "$pid"
  exec chroot "$root" /lab/stand-ins/lib/confined /lab/stand-ins/lib/init
fi

dir=$1 modules=$2 node=$3 programs=$4
shift 4
root=$dir/scratch/root
throw_away_root "$dir/scratch" "$dir/seed"

# The devices lead nowhere: the other end of each stays in this namespace, without an address.
ip link set lo up
for link; do
  device=${link%,*}
  ip -batch - <<END
link add name $device type veth peer name end-$device
address add ${link#*,}/24 dev $device
link set $device up
link set end-$device up
END
done
gateway=${1#*,}
ip route add default via "${gateway%.*}.1"

mount_lab "$root" "$dir/lab" "$modules" "$node"
[ -z "$programs" ] || mount --bind -o ro "$programs" "$root/lab/programs"
chroot "$root" /lab/stand-ins/lib/confined sh -c '/lab/stand-ins/lib/furnish && sh -e /lab/system'
keep_booting "$root"
