import { shellLine, shellWord } from '../../model/command.ts';
import { NETWORK_DEVICES, type OutputProbe, type Probe, RELEASE, type SystemValue, withFollowUps } from '../probe.ts';

/** Starts each line of the script's report: `TAG <probe's number> <word> <rest>`. */
export const TAG = '@ku';

const SYSTEM_VALUES: Record<SystemValue, string> = {
  hostname: 'uname -n',
  kernel: 'uname -r',
  machine: 'uname -m',
  uid: 'id -u',
  user: 'id -un',
  cpus: 'getconf _NPROCESSORS_ONLN',
  memoryBytes: 'sysctl -n hw.memsize',
  freeKiB: 'df -Pk /var/lib | { read -r _ && read -r _ _ _ free _ && echo "$free"; }',
};

// All probes share one pipe, on descriptor 5. Their text travels as short lines of hexadecimal, each written at once,
// so that parallel probes cannot garble each other, and nothing is written to the host's disk.
const FUNCTIONS = `
exec 5>&1 </dev/null
LC_ALL=C; export LC_ALL
say() { echo "${TAG} $*" >&5; }
send() { od -An -v -tx1 | while read -r bytes; do say "$1" "$2" "$bytes"; done; }
there() {
  [ -e "$2" ] && return
  above=\${2%/*}
  while [ -n "$above" ] && [ ! -e "$above" ]; do above=\${above%/*}; done
  if [ -d "$above" ] && [ ! -x "$above" ]; then say "$1" denied; else say "$1" absent; fi
  return 1
}
readable() { [ -r "$2" ] || { say "$1" denied; return 1; }; }
regular() { [ -f "$2" ] || { say "$1" irregular; return 1; }; }
path() { there "$@" && say "$1" found; }
file() {
  there "$@" && regular "$@" && readable "$@" || return
  if [ -n "$3" ]; then grep -E -e "$3" "$2" | send "$1" out; else send "$1" out <"$2"; fi
  say "$1" found
}
folder() {
  there "$@" && readable "$@" || return
  if [ -d "$2" ]; then ls -A "$2/" | send "$1" out; say "$1" found; else say "$1" absent; fi
}
kernel_file() {
  id=$1; lines=$2; shift 2
  for place; do
    [ -f "$place" ] && [ -r "$place" ] || continue
    case $place in *.gz) installed gzip || continue; gzip -dc;; *) cat;; esac <"$place" | grep -E -e "$lines" | send "$id" out
    say "$id" found
    return
  done
  say "$id" absent
}
macs() {
  for device in ${NETWORK_DEVICES}/*; do read -r mac <"$device/address" && echo "\${device##*/} $mac"; done | send "$1" out
  say "$1" found
}
installed() { command -v "$1" >/dev/null; }
program() { if installed "$2"; then say "$1" found; else say "$1" absent; fi; }
value() { [ -z "$2" ] || printf %s "$2" | send "$1" out; say "$1" found; }
kubeconfig() {
  set -f; IFS=:; set -- "$1" \${KUBECONFIG:-$HOME/.kube/config}; unset IFS; id=$1; shift
  for config; do
    [ -f "$config" ] || continue
    readable "$id" "$config" || return
    grep -e current-context "$config" | send "$id" out
  done
  say "$id" found
}
output() {
  id=$1; shift
  out=$({ { "$@" 2>&1 >&6 5>&- 6>&-; printf ' %s' "$?" >&6; } | send "$id" err; } 6>&1)
  code=\${out##* }
  printf %s "\${out% *}" | send "$id" out
  say "$id" exit "$code"
  [ "$code" = 0 ]
}
installed od || { echo "it has no od program" >&2; exit 1; }
exec 2>/dev/null
release=$(uname -r)
say 0 begin
`;

function outputJob(probe: OutputProbe, idOf: (probe: Probe) => number): string {
  const skip = (first: Probe): string =>
    withFollowUps(first)
      .map((skipped) => `say ${idOf(skipped)} absent`)
      .join('; ');
  const { argv, env = {}, onlyWith, followUp } = probe;
  const condition = `${onlyWith === undefined ? '' : `[ -e ${shellWord(onlyWith)} ] && `}installed ${shellWord(argv[0])}`;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const run = `output ${idOf(probe)} ${shellLine(['env', ...variables, ...argv])}`;
  const body =
    followUp === undefined
      ? run
      : `if ${run} && case $out in *${shellWord(followUp.unless)}*) false;; esac
then ${outputJob(followUp.probe, idOf)}; else ${skip(followUp.probe)}; fi`;
  return `if ${condition}; then ${body}; else ${skip(probe)}; fi`;
}

function job(probe: Probe, idOf: (probe: Probe) => number): string {
  const id = idOf(probe);
  switch (probe.kind) {
    case 'output':
      return outputJob(probe, idOf);
    case 'file':
      return `file ${id} ${shellLine([probe.path, probe.lines ?? ''])}`;
    case 'kernel-file': {
      const places = probe.paths.map((path) => shellWord(path).replace(RELEASE, '"$release"'));
      return `kernel_file ${id} ${shellWord(probe.lines)} ${places.join(' ')}`;
    }
    case 'program':
      return `program ${id} ${shellWord(probe.name)}`;
    case 'variable':
      return `value ${id} "$${probe.name}"`;
    case 'system':
      return `value ${id} "$(${SYSTEM_VALUES[probe.value]})"`;
    case 'kubeconfig':
    case 'macs':
      return `${probe.kind} ${id}`;
    default:
      return `${probe.kind} ${id} ${shellWord(probe.path)}`;
  }
}

/** A POSIX shell script that answers all probes in parallel. A probe's number is its place in `numbered`. */
export function surveyScript(probes: readonly Probe[], numbered: readonly Probe[]): string {
  const jobs = probes.map((probe) => `{ ${job(probe, (item) => numbered.indexOf(item))}; } &`);
  // In braces, the shell reads the whole script before it lets go of stdin.
  return `{${FUNCTIONS}${jobs.join('\n')}\nsay 0 launched\nwait\nexit 0\n}\n`;
}
