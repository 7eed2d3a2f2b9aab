#!/bin/sh
# Downloads the installer of {{product}} and runs it. Run as root; each argument is a NAME=value for the installer.
set -eu

url='https://get.{{product}}.io'
installer='{{nodeDir}}/install-{{product}}.sh'

if [ -r '{{proxyFile}}' ]; then
  set -a
  # shellcheck source=/dev/null
  . '{{proxyFile}}'
  set +a
fi

mkdir -p '{{nodeDir}}'
if command -v curl >/dev/null; then
  curl -fsSL --retry 3 -o "$installer" "$url"
elif command -v wget >/dev/null; then
  wget -O "$installer" "$url"
else
  echo 'Neither curl nor wget is installed. Install one, or give the spec a folder of artifacts.' >&2
  exit 1
fi
{{before}}
env "$@" sh "$installer"{{args}} </dev/null
{{after}}
