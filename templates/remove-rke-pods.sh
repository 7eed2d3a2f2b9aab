#!/bin/sh
# Removes what `rke remove` leaves on a node: the pods' containers, and the kubelet's mounts and files. Run as root.
# Arguments: Docker's socket, a file in which to record the kubelet's folders, and each prefix_path that rke may have
# used, with an empty string for /.
set -eu
PATH=$PATH:/usr/sbin:/sbin:/usr/local/bin:/opt/bin:/snap/bin
command -v docker >/dev/null || exit 0
export DOCKER_HOST="unix://$1"
notes=$2
shift 2
fail() { echo "$*" >&2 && exit 1; }

# rke only warns of a node that it cannot log in to, and goes on without it.
for prefix; do
  [ ! -e "$prefix/etc/kubernetes/ssl/kubecfg-kube-node.yaml" ] ||
    fail "rke remove has skipped this node: $prefix/etc/kubernetes/ssl is still there. Check that cluster.yml lists it, with a login that works."
done

# Prints the containers whose name matches $1, among those that the further arguments of `docker ps` select.
list_containers() {
  pattern=$1
  shift
  found=$(docker ps --all --format '{{.Names}}' "$@") || exit
  printf '%s\n' "$found" | grep -E -- "$pattern" || true
}

# An interrupted `rke up` leaves these containers. A kubelet among them would start the pods again.
renamed=$(list_containers '^old-' --filter label=io.rancher.rke.container.name)
helpers=$(list_containers '^rke-((etcd|cp|worker)-port-listener|port-checker|log-linker|log-cleaner)$')
# shellcheck disable=SC2086
[ -z "$renamed$helpers" ] || docker rm --force --volumes $renamed $helpers >/dev/null

# An image that was committed from a pod inherits the label, so the name is checked too.
pods=$(list_containers '^k8s_' --filter label=io.kubernetes.docker.type)
touch "$notes"
if [ -n "$pods" ]; then
  # Each container's termination log shows where the kubelet's folder really is. That is recorded for a second try.
  # shellcheck disable=SC2086
  mounts=$(docker inspect --format '{{range .Mounts}}{{println .Destination .Source}}{{end}}' $pods)
  printf '%s\n' "$mounts" | sed -n 's|^/dev/termination-log \(/.*\)/pods/[^/]*/containers/[^/]*/[^/]*$|\1|p' | sort -u >>"$notes"
  # shellcheck disable=SC2086
  docker stop $pods >/dev/null
  # shellcheck disable=SC2086
  docker rm --force --volumes $pods >/dev/null
  echo "Removed $(echo "$pods" | wc -l) containers of pods."
fi

# Prints the mount points below the folder $1, the outermost first.
list_mounts() {
  while read -r _ escaped _; do
    point=$escaped
    case $point in *\\*) point=$(printf '%b' "$(printf '%s' "$escaped" | sed 's/\\/\\0/g')") ;; esac
    case $point in "$1"/*) printf '%s\n' "$point" ;; esac
  done </proc/self/mounts | LC_ALL=C sort
}

# A volume's data is stored elsewhere, so everything is unmounted before deleting. A folder that is a mount is kept.
remove_path() {
  [ -e "$1" ] || return 0
  path=$(readlink -f -- "$1")
  while mounted=$(list_mounts "$path") && [ -n "$mounted" ]; do
    outermost=$(printf '%s\n' "$mounted" | head -n 1)
    # Otherwise the mounts inside a bound folder would also be unmounted where that folder really is.
    case $mounted in *"$outermost"/*) mount --make-rslave "$outermost" ;; esac
    # Unmount lazily, since the server of a network volume may have been one of the pods.
    umount --lazy --no-canonicalize "$outermost" || fail "$outermost cannot be unmounted, so $path stays."
  done
  if [ ! -d "$path" ]; then rm -f -- "$path" && return; fi
  find "$path" -xdev -mindepth 1 -delete
  rmdir -- "$1" 2>/dev/null || true
}

for prefix; do
  printf '%s\n' "$prefix/var/lib/kubelet" >>"$notes"
  remove_path "$prefix/var/lib/cri-dockerd"
done
# Delete only known names: the user may keep files there, such as seccomp profiles, or have chosen a shared folder.
sort -u "$notes" | while IFS= read -r folder; do
  for name in pods plugins plugins_registry pod-resources device-plugins volumeplugins pki checkpoints config.json \
    cpu_manager_state memory_manager_state dra_manager_state; do
    remove_path "$folder/$name"
  done
  rmdir -- "$folder" 2>/dev/null || true
done
remove_path /var/log/pods
remove_path /var/lib/rancher/rke/log
[ ! -d /var/log/containers ] || find /var/log/containers/ -lname '/var/log/pods/*' -delete
rmdir /var/log/containers /var/lib/rancher/rke /var/lib/rancher 2>/dev/null || true
