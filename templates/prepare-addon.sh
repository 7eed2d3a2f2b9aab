#!/bin/sh
# Prepares this node for {{label}}. Run as root.
# With the argument `check` it changes nothing, and fails if there is something to do.
set -eu

{{prelude}}

mode=${1:-apply}
module={{selinuxModule}}
used_by_others={{usedByOthers}}

# Announces a change. In a check, the script ends here instead.
will() {
  [ "$mode" != check ] || fail "Not yet done: $*"
  echo "$*"
}

has_selinux() { [ -e /sys/fs/selinux/enforce ]; }

load_module() {
  file=/etc/modules-load.d/kubeusher-$1.conf
  if [ ! -s "$file" ]; then
    will "Load $1 at every boot"
    will_undo "rm -f $file"
    mkdir -p "${file%/*}"
    echo "$1" >"$file"
  fi
  [ ! -d "/sys/module/$1" ] || return 0
  will "Load $1"
  # The module stays loaded if something else has started to use it.
  will_undo "modprobe -r $1 || true"
  modprobe "$1"
}

start_service() {
  if has systemctl; then
    is_enabled="systemctl is-enabled --quiet $1" enable="systemctl enable $1" disable="systemctl disable $1"
    is_running="systemctl is-active --quiet $1" start="systemctl start $1" stop="systemctl stop $1"
  else
    is_enabled="test -e /etc/runlevels/default/$1" enable="rc-update add $1 default" disable="rc-update del $1 default"
    is_running="rc-service --quiet $1 status" start="rc-service $1 start" stop="rc-service $1 stop"
  fi
  if ! $is_enabled; then
    will "Start $1 at every boot"
    will_undo "{ $used_by_others; } || ! $is_enabled || $disable"
    $enable
  fi
  if ! $is_running; then
    will "Start $1"
    will_undo "{ $used_by_others; } || ! $is_running || $stop"
    $start
  fi
}

# The arguments are the rules of this add-on's policy module. Each is ignored by a policy that lacks its types.
add_selinux_rules() {
  has_selinux || return 0
  rules=$(count=0; for rule; do printf '(optional %s_%d %s)\n' $module $((count += 1)) "$rule"; done)
  # semodule is confined too, and can load a file from few other places. An image-based system has only the second.
  file=/usr/share/selinux/$module.cil
  [ -w "${file%/*}" ] || file=/etc/selinux/$module.cil
  if [ ! -e "$unfinished" ] && [ "$(cat "$file" 2>/dev/null)" = "$rules" ] && semodule --list-modules | grep -qx $module; then
    return 0
  fi
  will "Load the SELinux module $module"
  begin
  will_undo "rm -f $file"
  will_undo "! semodule --list-modules | grep -qx $module || semodule --remove $module"
  printf '%s\n' "$rules" >"$file"
  semodule --install "$file"
  finish
}

# This runs before the rules are loaded. Other software would lose access to files that get the containers' label.
create_volume_folder() {
  if [ ! -d "$1" ]; then
    will "Create $1"
    # The folder stays if it has the data of a volume.
    will_undo "rmdir $1 2>/dev/null || true"
    mkdir -p "$1"
  fi
  has_selinux && ! has_container_label "$1" || return 0
  other=$(find "$1/" -mindepth 1 -maxdepth 1 ! -name 'pvc-*' ! -name lost+found | head -n 1)
  [ -z "$other" ] || fail "$1 has files that are not volumes, such as $other, so it is not labelled for containers. Choose an empty folder."
  will_undo "[ ! -d $1 ] || restorecon -RF $1/"
}

has_container_label() { stat -L -c %C "$1" | grep -q :container_file_t:; }

label_volume_folder() {
  has_selinux && ! has_container_label "$1" || return 0
  will "Label $1 for containers"
  restorecon -RF "$1/"
  # The rule does not match if a part of the path is a symbolic link, as /opt is on an image-based system.
  has_container_label "$1" || chcon -R -t container_file_t "$1/"
}

# Moves the command to the end of the undo file, so that `kubeusher destroy` runs it while all the rest is in place.
undo_first() {
  [ "$(tail -n 1 "$undo" 2>/dev/null)" != "$1" ] || return 0
  will 'Record the first command of the undo'
  { grep -svxF -- "$1" "$undo" || true; printf '%s\n' "$1"; } >"$undo.part"
  mv "$undo.part" "$undo"
}

{{steps}}
