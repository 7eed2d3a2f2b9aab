#!/bin/sh
# Lets the cluster's traffic through {{firewall}}, which stays on. Run as root.
# With the argument `check` it changes nothing, and fails if there is something to do.
set -eu

rules() {
{{rules}}
}

{{prelude}}

mode=${1:-apply}
wanted=
unresolved=false
newline='
'

# Arguments: whether the rule exists, the command that adds it, and the command that removes it.
ensure() {
  wanted=$wanted$3$newline
  ! $1 || return 0
  [ "$mode" != check ] || fail "Not yet done: $2"
  will_undo "$3"
  echo "$2"
  eval "$2" >/dev/null
}

{{driver}}

# The name is looked up on this node, at every run.
allow_from_name() {
  addresses=$(getent ahosts "$1" | awk '$1 !~ /^(127\.|0\.0\.0\.0$|::1?$|fe80:)/ && !seen[$1]++ { print $1 }')
  [ -n "$addresses" ] || { unresolved=true && echo "$1 does not resolve, so $2 is not opened to it." >&2; }
  for address in $addresses; do allow_from "$address" "$2"; done
}

rules

# While a name does not resolve, any rule for a single address may be for that node, so such rules are kept.
if $unresolved; then wanted=$wanted$(grep -sE 'source address=|allow from [^ /]+( |$)' "$undo" || true)$newline; fi

# Remove the rules that an earlier run added for a node or a port that the cluster no longer has.
[ -e "$undo" ] || exit 0
stale=$(grep -vxF -- "${wanted%"$newline"}" "$undo") || exit 0
[ "$mode" != check ] || fail 'Some rules are no longer needed.'
sh -ec "$stale" >/dev/null
grep -xF -- "${wanted%"$newline"}" "$undo" >"$undo.part" || true
mv "$undo.part" "$undo"
