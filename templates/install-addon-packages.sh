#!/bin/sh
# Installs the programs that {{label}} calls on this node. Run as root.
set -eu

{{prelude}}

{{packages}}

will() { echo "$*"; }

# Arguments: a test that succeeds if something other than the cluster uses these packages, and the packages.
claim_unless_used() (
  is_used=$1
  shift
  # `kubeusher destroy` reads this line, to say that a package stays.
  # shellcheck disable=SC2218
  will_undo "# Kept if: $is_used"
  # In this subshell, each command that `claim` records gets the test in front of it.
  will_undo() { grep -qsxF -- "{ $is_used; } || $1" "$undo" || printf '%s\n' "{ $is_used; } || $1" >>"$undo"; }
  claim "$@"
)

missing=
# Arguments: a command, that test, and the packages for apt, for dnf and its kin, for zypper, for pacman and for apk.
need() {
  ! has "$1" || return 0
  case $manager in
    apt-get) packages=$3 ;;
    zypper | transactional-update) packages=$5 ;;
    pacman) packages=$6 ;;
    apk) packages=$7 ;;
    *) packages=$4 ;;
  esac
  # shellcheck disable=SC2086
  claim_unless_used "$2" $packages
  missing="$missing $packages"
}

begin
{{needs}}
# shellcheck disable=SC2086
[ -z "$missing" ] || install_packages $missing
{{afterInstall}}
finish
