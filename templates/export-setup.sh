#!/bin/sh
# Sets up {{description}}. Made by kubeusher export. Run as root; it can be run again.
# shellcheck disable=SC2016
set -eu
umask 022
home={{home}}
step_limit={{stepLimit}}
export HOME="${HOME:-/root}" PATH="$PATH":{{path}}

# The steps run in an empty folder, because helm would take a folder with a chart's name for that chart.
mkdir -p "$home/steps" "$home/empty"
chmod 700 "$home"
cd "$home/empty"
exec </dev/null 9>"$home/lock"
flock -n 9 || { echo 'kubeusher: The set-up is already running.' >&2 && exit 1; }
rm -f "$home/done"

title='Start' hint=''
report_failure() {
  case $? in 0 | {{rebootCode}}) return ;; esac
  echo "kubeusher: The set-up failed at this step: $title" >&2
  [ -z "$hint" ] || echo "kubeusher: To find the cause, run: $hint" >&2
  echo "kubeusher: To continue from there, run: sh $home/setup.sh" >&2
}
trap report_failure EXIT

{{functions}}

{{steps}}

touch "$home/done"
echo 'kubeusher: This node is set up.'
