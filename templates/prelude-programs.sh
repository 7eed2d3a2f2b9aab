bin='{{bin}}'
work=$state/unpacked
search="Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$bin"

# Installs a file atomically, so that it is never partly written and a running binary keeps running.
put() {
  if ! grep -qsF " $2 $2.part" "$undo"; then
    if [ -e "$2" ]; then
      cp -p "$2" "$state/before-${2##*/}"
      will_undo "rm -f $2 $2.part && cp -p $state/before-${2##*/} $2"
    else
      will_undo "rm -f $2 $2.part"
    fi
  fi
  install -D -m "${3:-755}" "$1" "$2.part"
  mv -f "$2.part" "$2"
  [ ! -e /sys/fs/selinux/enforce ] || ! has restorecon || restorecon "$2"
}

unpack() {
  rm -rf "$work"
  mkdir -p "$work"
  [ -e "$1" ] && { tar -xzf "$1" -C "$work" || fail "${1##*/} is not a whole archive."; }
}

# Adds a unit, unless the host has one. Arguments: the service's name and the lines of its [Service] section.
add_unit() {
  service=$1
  shift
  ! systemctl cat "$service" >/dev/null 2>&1 || return 0
  printf '%s\n' '[Unit]' "Description=$service" Wants=network-online.target After=network-online.target StartLimitIntervalSec=0 \
    '[Service]' Restart=always RestartSec=5 "$search" "$@" '[Install]' WantedBy=multi-user.target >"$state/unit"
  put "$state/unit" "/etc/systemd/system/$service.service" 644
  rm "$state/unit"
  will_undo "systemctl disable --now $service.service 2>/dev/null || true"
}
