present=$(ufw show added)
present=$(printf '%s\n' "$present" | sed -E "s/ comment '.*//; s/ log(-all)? / /")
lists() { printf '%s\n' "$present" | grep -qxF -- "$1"; }

# Arguments: `ufw` or `ufw route`, and the rest of the rule in the form that `ufw show added` prints.
add() {
  # ufw would silently replace such a rule with the new one.
  for action in deny reject limit; do
    ! lists "$1 $action $2" || fail "The rule \`$1 $action $2\` stands in the cluster's way. Delete it, or add firewall-blocks-api to skip."
  done
  is_there=true
  lists "$1 allow $2" || is_there=false
  ensure $is_there "$1 allow $2" "$1 delete allow $2"
}

allow() { add ufw "$(echo "$1" | tr - :)"; }
allow_from() {
  case $2 in
    # ufw has no name for this protocol.
    ipip) add ufw "from $1" ;;
    *) add ufw "from $1 to any port $(echo "${2%/*}" | tr - :) proto ${2#*/}" ;;
  esac
}
trust() { add ufw "from $1"; }
forward() { add 'ufw route' "$1 $2"; }
