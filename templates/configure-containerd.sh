#!/bin/sh
# Configures containerd for the kubelet, and keeps all its other settings, on which Docker may rely. Run as root.
set -eu

{{prelude}}

config=/etc/containerd/config.toml
draft=$state/containerd.toml
before=$state/containerd-before.toml

# Arguments: a table's name, a key and its value. Quotes in the name are ignored, as containerd has used both kinds.
set_key() {
  awk -v table="[$1]" -v key="$2" -v value="$3" '
    function bare(text) { gsub(/["\047 \t]/, "", text); return text }
    /^[ \t]*\[/ { inside = bare($0) == bare(table) }
    inside && $1 == key { next }
    { print }
    inside && !done { print "    " key " = " value; done = 1 }
    END { if (!done) print "\n" table "\n    " key " = " value }
  ' "$draft" >"$draft.part"
  mv "$draft.part" "$draft"
}

# Writes a config dump to $draft with CRI enabled, and without the import of the file itself that containerd 1 lists.
adopt() {
  sed -E -e "/^disabled_plugins/s/[\"'](cri|io\\.containerd\\.(grpc\\.v1\\.cri|cri\\.v1\\.[a-z]+))[\"'],? ?//g" \
    -e "/^imports/s#[\"']($config|$draft)[\"'],? ?##" "$1" >"$draft"
}

begin
# The file may hold a registry's password.
umask 077
# A dump has the host's settings in the installed containerd's format. Early 2.0 drops older settings from a dump.
case $(containerd --version) in *' 2.0.'* | *' v2.0.'*) verb=migrate ;; *) verb=dump ;; esac
# containerd 1.7 dumps nothing without a config file, which its archive and some packages do not include.
[ -e $config ] || verb=default
containerd config $verb >"$draft.part"
adopt "$draft.part"
# Dump again, because a dump leaves out the defaults of a disabled plugin.
containerd --config "$draft" config dump >"$draft.part"
adopt "$draft.part"

if grep -q '^version = 2' "$draft"; then
  runtime='plugins."io.containerd.grpc.v1.cri"' images='plugins."io.containerd.grpc.v1.cri"'
  sandbox_table=$images sandbox_key=sandbox_image
else
  runtime='plugins."io.containerd.cri.v1.runtime"' images='plugins."io.containerd.cri.v1.images"'
  sandbox_table=$images.pinned_images sandbox_key=sandbox
fi

set_key "$runtime.containerd.runtimes.runc" runtime_type '"io.containerd.runc.v2"'
set_key "$runtime.containerd.runtimes.runc.options" SystemdCgroup true
[ ! -e /sys/fs/selinux/enforce ] || set_key "$runtime" enable_selinux true
# Debian's package looks in /usr/lib/cni, where no CNI puts its plugin.
if ! grep -Eq "^ *bin_dirs? = .*[\"']/opt/cni/bin/?[\"']" "$draft"; then
  if grep -q '^ *bin_dirs = ' "$draft"; then
    set_key "$runtime.cni" bin_dir '""'
    set_key "$runtime.cni" bin_dirs '["/opt/cni/bin"]'
  else
    set_key "$runtime.cni" bin_dir '"/opt/cni/bin"'
  fi
fi
mirrors='{{mirrors}}'
[ -z "$mirrors" ] || set_key "$images.registry" config_path "\"$mirrors\""
# containerd defaults to another version of the pause image, which an air-gapped node does not have.
pause=$(kubeadm config images list --kubernetes-version "$(kubeadm version -o short)" --image-repository '{{repository}}' | grep /pause:) || true
[ -z "$pause" ] || set_key "$sandbox_table" "$sandbox_key" "\"$pause\""

containerd --config "$draft" config dump >/dev/null || fail "containerd refuses the new settings, so $config is left as it was."

if [ ! -e "$undo" ]; then
  restore="rm -f $config"
  if [ -e "$config" ]; then
    cp -p "$config" "$before"
    restore="cp -p $before $config"
  fi
  restart='systemctl try-restart containerd'
  systemctl is-active --quiet containerd || restart='systemctl stop containerd'
  systemctl is-enabled --quiet containerd || restart="$restart && systemctl disable containerd"
  will_undo "$restore && systemctl daemon-reload && { ! systemctl cat containerd >/dev/null 2>&1 || { $restart; }; }"
fi
install -D -m 600 "$draft" "$config.part"
mv -f "$config.part" "$config"
rm -f "$draft" "$draft.part"
umask 022

systemctl daemon-reload
systemctl enable containerd
systemctl restart containerd
finish
