# shellcheck shell=sh
# What the two install scripts share. Like the real ones, they find programs on their caller's PATH.
path=$PATH
. /lab/stand-ins/lib/common.sh
PATH=$path
. /lab/stand-ins/rancher/releases.sh

fatal() {
  fail "[ERROR]  $1"
}

# refuse_other_variables PREFIX NAME...: the real scripts never notice a misspelt variable, so the lab has to.
refuse_other_variables() {
  prefix=$1 && shift
  for name in $(env | sed -n "s/^$prefix\([A-Za-z0-9_]*\)=.*/\1/p"); do
    case " $* " in *" $name "*) ;; *) call="$call with $prefix$name, which the real script may ignore" && unknown ;; esac
  done
}

# find_release CHANNEL_URL: prints the last part of where it leads, which is the channel's own name if nowhere.
find_release() {
  curl -sSL -o /dev/null -w '%{url_effective}' "$1" | sed 's|.*/||'
}

# find_checksum FILE NAME
find_checksum() {
  awk -v name="$2" '$2 == name { print $1 }' "$1"
}

compute_checksum() {
  sha256sum <"$1" | cut -d ' ' -f 1
}

is_writable() {
  touch "$1/.lab-probe" && rm "$1/.lab-probe"
}

# has_release_file NAME...: whether one of these is there as /etc/NAME-release.
has_release_file() {
  for name; do [ ! -r "/etc/$name-release" ] || return 0; done
  return 1
}

# Only the first word counts, so openSUSE Tumbleweed is not SUSE here.
is_like_suse() {
  [ "${ID_LIKE%% *}" = suse ]
}

# print_repository ID URL
print_repository() {
  printf '%s\n' "[$1]" "name=$1" "baseurl=$2" enabled=1 gpgcheck=1 gpgkey=https://rpm.rancher.io/public.key
}

if [ -d /etc/zypp/repos.d ]; then repositories=/etc/zypp/repos.d; else repositories=/etc/yum.repos.d; fi
in_snapshot=''
# shellcheck disable=SC2034
if [ "${TRANSACTIONAL_UPDATE:-}" != true ] && [ -x /usr/sbin/transactional-update ]; then
  in_snapshot='transactional-update --no-selfupdate -d run'
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ID_LIKE=''
. /etc/os-release
