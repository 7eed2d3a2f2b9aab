#!/bin/sh
# Installs the reference CNI plugins {{version}} that this node lacks, such as `bridge`. Run as root.
# Argument: an archive of the plugins to use instead of a download.
set -eu

{{prelude}}

bin=/opt/cni/bin
missing=
for plugin in {{plugins}}; do
  [ -x "$bin/$plugin" ] || missing="$missing $plugin"
done
[ -n "$missing" ] || exit 0

work=$state/cni-plugins
rm -rf "$work"
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT
archive=${1:-$work/plugins.tgz}
if [ $# -eq 0 ]; then
  case $(uname -m) in
    x86_64) arch=amd64 sum='{{amd64}}' ;;
    aarch64 | arm64) arch=arm64 sum='{{arm64}}' ;;
    *) fail "No checksum is known for $(uname -m): put$missing into $bin by hand." ;;
  esac
  curl --fail --silent --show-error --location --retry 3 --output "$archive" \
    "https://github.com/containernetworking/plugins/releases/download/{{version}}/cni-plugins-linux-$arch-{{version}}.tgz"
  echo "$sum  $archive" | sha256sum -c -
fi
tar -xzf "$archive" -C "$work"
for folder in /opt/cni "$bin"; do
  [ -d "$folder" ] || will_undo "rmdir $folder 2>/dev/null || true"
done
mkdir -p "$bin"
for plugin in $missing; do
  will_undo "rm -f $bin/$plugin $bin/$plugin.part"
  install -m 755 "$work/$plugin" "$bin/$plugin.part"
  mv "$bin/$plugin.part" "$bin/$plugin"
done
