#!/bin/sh
# Downloads the installer of {{product}} and runs it. Run as root; each argument is a NAME=value for the installer.
set -eu

url='https://get.{{product}}.io'
installer='{{nodeDir}}/install-{{product}}.sh'

{{loadProxy}}mkdir -p '{{nodeDir}}'
{{download}}
{{before}}
env "$@" sh "$installer"{{args}} </dev/null
{{after}}
