device=$(ip -o addr show | awk -v address='{{address}}' 'index($4 "/", address "/") == 1 { print $2; exit }')
[ -n "$device" ] || device=$(ip route show default | sed -n '1s/.* dev \([^ ]*\).*/\1/p')
zone=$(firewall-cmd --get-zone-of-interface="$device" 2>/dev/null) || zone=$(firewall-cmd --get-default-zone)

# firewalld saves a changed zone as a copy that hides the system's file. The undo removes the copy if both are equal.
claim_copy() {
  copy=/etc/firewalld/zones/$1.xml
  tidy="[ \"\$(sort $copy 2>&1)\" != \"\$(sort /usr/lib/firewalld/zones/$1.xml 2>&1)\" ] || rm -f $copy $copy.old"
  ensure true : "$tidy"
  [ "$mode" = check ] || [ -e "$copy" ] || will_undo "$tidy"
}

# Adds a rule to both the permanent and the runtime config, because --reload would drop Docker's and the CNI's rules.
add() {
  claim_copy "$1"
  query="--zone=$1 --query-$2='$3'" addition="--zone=$1 --add-$2='$3'" removal="--zone=$1 --remove-$2='$3'"
  saved="if firewall-cmd --state >/dev/null 2>&1; then set -- firewall-cmd --permanent; else set -- firewall-offline-cmd; fi"
  is_there=true
  firewall-cmd --permanent --zone="$1" --query-"$2=$3" >/dev/null || is_there=false
  ensure $is_there "firewall-cmd --permanent $addition" "$saved; ! \"\$@\" $query >/dev/null || \"\$@\" $removal"
  is_there=true
  firewall-cmd --zone="$1" --query-"$2=$3" >/dev/null || is_there=false
  ensure $is_there "firewall-cmd $addition" "! firewall-cmd $query >/dev/null 2>&1 || firewall-cmd $removal"
}

allow() { add "$zone" port "$1"; }
allow_from() {
  case $1 in *:*) family=ipv6 ;; *) family=ipv4 ;; esac
  case $2 in ipip) what='protocol value="4"' ;; *) what="port port=\"${2%/*}\" protocol=\"${2#*/}\"" ;; esac
  add "$zone" rich-rule "rule family=\"$family\" source address=\"$1\" $what accept"
}
# The zone `trusted` also allows forwarding, and firewalld itself forwards traffic that a host port has redirected.
trust() { add trusted source "$1"; }
forward() { :; }
