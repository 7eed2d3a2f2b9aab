#!/bin/sh
# Protects everything that does not belong to the cluster from the distribution's uninstaller. Run as root.
# Arguments: `set-aside` and the files that apply has installed, before the uninstaller; `put-back` at the end.
set -eu

{{traces}}

aside=$state/others
umask 022

# Both functions take a path, the root that it is copied from, and the root that it is copied to.
copy_folder() {
  [ -d "$3$1/" ] || { copy_folder "${1%/*}" "$2" "$3" && mkdir -m "$(stat -L -c %a "$2$1")" "$3$1"; }
}
copy_file() {
  copy_folder "${1%/*}" "$2" "$3"
  cp -a "$2$1" "$3$1.part"
  mv "$3$1.part" "$3$1"
}

if [ "$1" = put-back ]; then
  find "$aside" ! -type d | while IFS= read -r copy; do
    path=${copy#"$aside"}
    if [ -e "$path" ] || [ -L "$path" ]; then continue; fi
    copy_file "$path" "$aside" ''
    restorecon "$path" 2>/dev/null || true
    echo "Put back $path"
  done
  # Cilium renames the other networks' configs when it starts.
  for renamed in /etc/cni/net.d/*.cilium_bak; do
    [ ! -e "$renamed" ] || [ -e "${renamed%.cilium_bak}" ] || mv "$renamed" "${renamed%.cilium_bak}"
  done
  exit
fi
shift

# The uninstallers delete devices, rules and namespaces by name. These wrappers, first on their PATH, skip such calls.
guard() {
  real=$(command -v "$1") || return 0
  printf '%s\n' '#!/bin/sh' "$2" "exec '$real' \"\$@\"" >"{{guards}}/$1"
  chmod 755 "{{guards}}/$1"
}
mkdir -p '{{guards}}'
# Podman and CRI-O name their network namespaces as containerd does. Only a pod's processes are in the cgroup kubepods.
spared='{{guards}}/namespaces'
for path in /run/netns/cni-*; do
  [ -e "$path" ] || continue
  for pid in $(ip netns pids "${path##*/}"); do
    case $(cat "/proc/$pid/cgroup" 2>/dev/null) in '' | *kubepods*) ;; *) echo "$path" ;; esac
  done
done >"$spared"
guard ip "case \"\$*\" in 'link del'*) exit 0 ;; 'netns del'*) ! grep -qxF \"/run/netns/\$3\" $spared || exit 0 ;; esac"
guard umount "for word; do shift; grep -qxF -- \"\$word\" $spared || set -- \"\$@\" \"\$word\"; done
case \"\$*\" in '' | -f | --) exit 0 ;; esac"
for tool in iptables-restore ip6tables-restore; do guard "$tool" 'exec cat >/dev/null'; done
# k3s's uninstaller also withdraws the routes that the host advertises in Tailscale, even if k3s has set none.
grep -rqs '^vpn-auth' /etc/rancher/k3s || guard tailscale 'exit 0'

# The uninstallers also delete whole folders that contain other software's files. A second try keeps the first copies.
[ ! -e "$aside" ] || exit 0
draft=$aside.part
rm -rf "$draft"
mkdir -m 700 "$draft"
placed=$(printf '%s\n' "$@")

set_aside() {
  for top; do
    [ ! -e "$top" ] || find -H "$top" ! -type d | while IFS= read -r path; do
      case $path in {{own}}) was_there "$path" || continue ;; esac
      printf '%s\n' "$placed" | grep -qxF -- "$path" || copy_file "$path" '' "$draft"
    done
  done
}

set_aside /etc/cni/net.d /var/lib/cni/networks /var/lib/cni/results {{folders}}
remove_network_files "$draft"
# Another CNI config that remains still needs its plugins.
if [ -n "$(find "$draft/etc/cni/net.d" -name '*.conf*' 2>/dev/null)" ]; then
  set_aside /opt/cni/bin
else
  set_aside {{plugins}}
fi
mv "$draft" "$aside"
