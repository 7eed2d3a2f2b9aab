# shellcheck shell=sh
# Sourced by the first process of new mount and PID namespaces.

# throw_away_root SCRATCH [SEED]: makes SCRATCH/root, a copy of this machine's root whose changes live in memory. The
# files in the folder SEED replace the machine's own.
throw_away_root() {
  [ $$ = 1 ] || { echo "$0 must be the first process of new namespaces: start it through its .ts file" >&2; exit 1; }
  root=$1/root
  mkdir "$1"
  mount -t tmpfs -o mode=755 lab "$1"
  mkdir "$1/upper" "$1/work" "$root"
  [ $# = 1 ] || cp -a "$2/." "$1/upper/"
  mount -t overlay -o "lowerdir=/,upperdir=$1/upper,workdir=$1/work" lab "$root"
  for fresh in dev root home; do mount -t tmpfs -o mode=755 lab "$root/$fresh"; done
  mkdir "$root/dev/pts"
  mkdir -m 1777 "$root/dev/shm"
  cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/tty "$root/dev/"
  mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
  ln -s pts/ptmx /proc/self/fd "$root/dev/"
  ln -s fd/0 "$root/dev/stdin"
  ln -s fd/1 "$root/dev/stdout"
  ln -s fd/2 "$root/dev/stderr"
}

# mount_volatile ROOT: mounts the file systems that are new at every boot.
mount_volatile() {
  # Read-only, so that no test can change a setting of the real kernel through it.
  mount -t proc -o ro proc "$1/proc"
  mount -t tmpfs -o mode=755 lab "$1/run"
  mount -t tmpfs -o mode=1777 lab "$1/tmp"
  mkdir "$1/run/sshd"
}

# mount_lab ROOT FOLDER MODULES NODE: makes /lab from a copy of FOLDER, with the stand-ins and what they run on.
mount_lab() {
  for empty in var/lib/dpkg etc/apt lab; do
    mkdir -p "$1/$empty"
    mount -t tmpfs -o mode=755 lab "$1/$empty"
  done
  cp -a "$2/." "$1/lab/"
  mkdir "$1/lab/stand-ins" "$1/lab/programs" "$1/lab/node_modules"
  touch "$1/lab/node"
  mount --bind -o ro "${0%/*}/stand-ins" "$1/lab/stand-ins"
  mount --bind -o ro "$3" "$1/lab/node_modules"
  mount --bind -o ro "$4" "$1/lab/node"
}

# mount_kernel_files ROOT: starts a boot. The real kernel's settings are hidden behind plain files, which only
# the stand-ins change.
mount_kernel_files() {
  mount_volatile "$1"
  mount --bind -o ro "$1/lab/kernel/proc/sys" "$1/proc/sys"
  mount --bind -o ro "$1/lab/kernel/sys" "$1/sys"
  for file in swaps cmdline meminfo; do mount --bind -o ro "$1/lab/kernel/proc/$file" "$1/proc/$file"; done
  hostname -F "$1/etc/hostname"
}

# keep_booting ROOT: runs `$0 boot ROOT` until stdin ends. Each boot has a PID namespace of its own, so a reboot ends all
# of its processes.
keep_booting() {
  exec 3<&0
  { read -r _ <&3 || true; kill -USR1 $$; } &
  # This is the namespace's first process: when it ends, the kernel ends all the others.
  trap 'exit 0' USR1
  while :; do
    unshare --mount --pid --fork sh "$0" boot "$1" 3<&- &
    wait $!
    echo down
    sleep 1 &
    wait $!
  done
}
