#!/bin/sh
# Under SELinux, lets etcd and the control plane, which run as ordinary containers, use their own files. Run as root.
# Arguments: their folders and files.
set -eu

{{prelude}}

[ -e /sys/fs/selinux/enforce ] || exit 0

begin
for path; do
  # kubeadm's files inherit the label of the folder in which they are created.
  [ -e "$path" ] || install -d -m 700 "$path"
  will_undo "[ ! -e '$path' ] || restorecon -RF '$path'"
  # The semanage rule keeps the label when the whole disk is relabelled. Fedora CoreOS has no semanage.
  rule="$path(/.*)?"
  if has semanage && ! semanage fcontext --list --locallist | grep -qF "$rule"; then
    will_undo "semanage fcontext --delete '$rule' 2>/dev/null || true"
    semanage fcontext --add --type container_file_t "$rule" || semanage fcontext --modify --type container_file_t "$rule"
  fi
  chcon -R -t container_file_t "$path"
done
finish
