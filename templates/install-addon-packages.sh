#!/bin/sh
# Installs the programs that {{label}} calls on this node. Run as root.
set -eu

{{prelude}}

{{packages}}

missing=
# Arguments: a command, and its packages for apt, for dnf and its kin, for zypper, for pacman and for apk.
need() {
  ! has "$1" || return 0
  case $manager in
    apt-get) missing="$missing $2" ;;
    zypper | transactional-update) missing="$missing $4" ;;
    pacman) missing="$missing $5" ;;
    apk) missing="$missing $6" ;;
    *) missing="$missing $3" ;;
  esac
}

{{needs}}

begin
if [ -n "$missing" ]; then
  # shellcheck disable=SC2086
  claim $missing
  # The undo runs from the last line up, so this one can keep the packages.
  will_undo {{keepIfUsed}}
  # shellcheck disable=SC2086
  install_packages $missing
fi
finish
