# One node's part of the port test of `check`. It needs no root and writes no file. It is given these variables:
#   names    to look up
#   ports    to listen on, such as 6443/tcp
#   targets  NUMBER,ADDRESS,PORT/PROTOCOL: it sends "$nonce NUMBER" to each, round after round
#   limit    the seconds after which every process exits, even if nothing stops it
#   perl, python  scripts that replace the functions below, on hosts that have either language
exec </dev/null 2>/dev/null
LC_ALL=C; export LC_ALL
set -f
report() { echo "@trial $*"; }
has() { command -v "$1" >/dev/null; }

report clock "$(date +%s.%N)"
for name in $names; do
  { getent hosts "$name" >/dev/null; report name "$name" "$?"; } &
done
if [ -z "$ports$targets" ]; then report ready; wait; exit 0; fi

if perl -MIO::Select -MIO::Socket::INET -e 1; then exec perl -e "$perl" "$nonce" "$limit" "$ports" "$targets"; fi
for program in python3 /usr/libexec/platform-python python; do
  if "$program" -E -c 'import select, socket'; then exec "$program" -E -c "$python" "$nonce" "$limit" "$ports" "$targets"; fi
done

has_nc() { busybox nc --help 2>&1 | grep -q -e -l; }

# Prints what arrives.
listen() {
  if has socat; then
    case $2 in
      tcp) exec socat -u "TCP4-LISTEN:$1,reuseaddr,fork,backlog=128" -;;
      udp) exec socat -u "UDP4-RECV:$1" -;;
    esac
  elif has systemd-socket-activate; then
    case $2 in tcp) kind=--accept;; udp) kind=--datagram;; esac
    exec systemd-socket-activate "$kind" --inetd -l "0.0.0.0:$1" sh -c 'exec cat >&2' 2>&1
  elif [ "$2" = tcp ] && has_nc; then
    exec busybox nc -ll -p "$1" -e sh -c 'exec cat >&2' 2>&1
  fi
}

# Arguments: a target's four parts. Prints the result.
send() {
  if has bash && has timeout; then
    said=$(timeout 2 bash -c 'printf "\n%s\n" "$0" >"$1"' "$nonce $1" "/dev/$4/$2/$3" 2>&1)
    case $4:$?:$said in
      tcp:0:*) echo connected;;
      udp:0:*) echo sent;;
      *:124:*|*:143:*) echo timeout;;
      *refused*) echo refused;;
      *connect:*|*'write error'*) echo unreachable;;
      *'not known'*|*'name resolution'*) echo unresolved;;
      *) echo unable;;
    esac
  elif [ "$4" = tcp ] && has timeout && has_nc; then
    if printf '\n%s\n' "$nonce $1" | timeout 3 busybox nc -w 2 "$2" "$3" >/dev/null; then echo connected; else echo failed; fi
  else
    echo unable
  fi
}

exec 4>&1
{
  started=
  for port in $ports; do
    listen "${port%/*}" "${port#*/}" &
    started="$started $!:$port"
  done
  # A listener that could not bind its port has exited by now.
  sleep 1
  running=
  for listener in $started; do
    kill -0 "${listener%:*}" || continue
    running="$running ${listener%:*}"
    (report listening "${listener#*:}" >&4)
  done
  (report ready >&4)
  sleep "$limit"
  kill $running
} | while read -r word number; do [ "$word" != "$nonce" ] || report heard "$number"; done &

end=$(($(date +%s) + limit))
while [ "$(date +%s)" -lt "$end" ]; do
  (
    for target in $targets; do
      IFS=,/; set -- $target; unset IFS
      { report tried "$1" "$(send "$@")"; } &
    done
    wait
  )
  report round
  sleep 1
done
