#!/bin/sh
# Installs {{product}} from uploaded files, without the network. Run as root; each argument is a NAME=value for the installer.
set -eu

cd '{{staging}}'
images={{imagesFolder}}

fail() {
  echo "$1" >&2
  exit 1
}

published() {
  tr -d '\r' <'{{checksums}}' | awk -v name="$1" '{ sub(/^(\*|.*\/)/, "", $2) } $2 == name { print $1 }'
}

verify() {
  [ "$(sha256sum <"$1" | awk '{ print $1 }')" = "$(published "$1")" ] ||
    fail "The artifact $1 does not match {{checksums}}."
}

# The artifacts have the same file names in every release, so the binary is asked for its version.
check_release() {
  found=$("$1" --version 2>/dev/null | awk 'NR == 1 { print $3 }')
  case $found in
    '' | {{releasePattern}}) ;;
    *) fail "The artifact {{program}} is of $found, not of {{release}}." ;;
  esac
}

verify '{{program}}'
archives='{{archives}}'
for archive in $archives; do
  if [ -n "$(published "$archive")" ]; then
    verify "$archive"
  else
    echo "{{checksums}} does not list $archive, so it is not verified." >&2
  fi
done
{{prepare}}

mkdir -p "$images"
for archive in $archives; do
  {{placeArchive}}
done
if command -v restorecon >/dev/null; then restorecon -R "$images" || true; fi
{{place}}{{before}}
# In a clone with core.autocrlf, the installer has CRLF line endings, which sh cannot read.
tr -d '\r' <install.sh >installer.sh
env "$@" sh installer.sh{{args}} </dev/null
{{after}}
cd /
rm -rf '{{staging}}'
