#!/bin/sh
# Enables a Raspberry Pi's memory cgroup from the next boot. Run as root.
set -eu

{{prelude}}

for file in {{files}} ''; do
  # On newer systems, the file at the old path contains only a note.
  ! grep -qs 'root=' "$file" || break
done
[ -n "$file" ] || fail "None of these holds the kernel's command line: {{files}}"

added=
for argument in {{arguments}}; do
  grep -qw "$argument" "$file" || added="$added $argument"
done
[ -n "$added" ] || exit 0

begin
will_undo "sed -i 's/$added//' $file"
# The firmware reads one line only.
sed -i "/root=/s/\\r\\?\$/$added&/" "$file"
sync "$file"
finish
