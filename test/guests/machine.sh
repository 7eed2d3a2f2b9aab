#!/bin/sh
# Runs QEMU in an isolated network namespace, until stdin closes.
#   unshare --net --mount --pid --fork machine.sh LOCK QEMU-ARGUMENTS...
set -eu
[ $$ = 1 ] || { echo "$0 must be the first process of new namespaces: start it through guest.ts" >&2; exit 1; }
PATH=$PATH:/usr/sbin:/sbin
read -r pid _ </proc/self/stat
mount -t proc -o ro proc /proc

exec 9>"$1"
flock --nonblock 9 || { echo 'Another guest of this lab is running, and there is only ever one.' >&2; exit 1; }
shift

ip -batch - <<END
link set lo up
tuntap add mode tap name guest
address add 10.0.2.2/24 dev guest
link set guest up
END

# When the namespace's first process ends, the kernel ends all the others.
exec 3<&0
{ read -r _ <&3 || true; kill -USR1 $$; } &
trap 'exit 0' USR1
nice -n 10 qemu-system-x86_64 "$@" -netdev tap,id=net,ifname=guest,script=no,downscript=no \
  -device virtio-net-pci,netdev=net,romfile= </dev/null >&2 &
echo "$pid"
wait $!
