# shellcheck shell=sh
# Every stand-in starts by sourcing this as /lab/stand-ins/lib/common.sh, so none of them runs outside a lab host.
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# shellcheck disable=SC2034
KERNEL=/lab/kernel
call="${0##*/} $*"
echo "$(date +%s%3N) $call" >>/lab/log/calls

fail() {
  printf '%s\n' "$1" >&2
  exit "${2:-1}"
}

# The tests read the log, since a caller may well hide the complaint.
unknown() {
  echo "$call" >>/lab/log/unknown
  fail "lab: the stand-in does not know this call: $call" 99
}

need_root() {
  [ "$(id -u)" = 0 ] || fail "$@"
}

# hold POINT: waits here for as long as a test keeps /lab/holds/POINT.
hold() {
  [ -e "/lab/holds/$1" ] || return 0
  echo $$ >>"/lab/holds/$1"
  while [ -e "/lab/holds/$1" ]; do sleep 0.5; done
}

# reaches_internet PROXY: a test cuts the host off with `none` in /lab/internet, or with `proxy` from all who have no proxy.
reaches_internet() {
  case $(cat /lab/internet 2>/dev/null) in none) return 1 ;; proxy) [ -n "$1" ] ;; esac
}
