#!/bin/sh
# Keeps two runs from changing a node at once. The lock is a symbolic link that names its holder, and a file with the
# time of the holder's last heartbeat.
#   take DIR HOLDER [DEAD HOLDER], renew DIR HOLDER, release DIR HOLDER
# Exits 3 if another run has the lock, and prints that holder and the seconds since its last heartbeat.
set -eu
verb=$1 dir=$2 holder=$3 dead=${4:-}
sign() { echo "$dir/lock-${1%% *}"; }
current() { readlink "$dir/lock" || :; }
refuse() {
  other=$(current)
  since=$(cat "$(sign "$other")" 2>/dev/null) || :
  now=$(date +%s)
  printf '%s\n%s\n' "$other" "$((now - ${since:-0}))"
  exit 3
}
live() {
  date +%s >"$(sign "$holder").new"
  mv -f "$(sign "$holder").new" "$(sign "$holder")"
}

umask 022
case $verb in
  take)
    mkdir -p "$dir"
    live
    # If several runs find the holder dead, only one of them can create this folder.
    if [ -n "$dead" ] && mkdir "$(sign "$dead").over" 2>/dev/null && [ "$(current)" = "$dead" ]; then
      rm -f "$dir/lock" "$(sign "$dead")"
    fi
    ln -s -- "$holder" "$dir/lock" 2>/dev/null || { rm -f "$(sign "$holder")" && refuse; }
    ;;
  renew)
    [ -d "$dir" ] || exit 0
    [ "$(current)" = "$holder" ] || refuse
    live
    ;;
  release)
    [ "$(current)" = "$holder" ] || exit 0
    rm -rf "$(sign "$holder")" "$dir"/lock-*.over
    rm -f "$dir/lock"
    rmdir "$dir" 2>/dev/null || :
    ;;
esac
