import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import {
  KERNEL_RELEASE,
  listWithFollowUps,
  NETWORK_DEVICES,
  type OutputProbe,
  type Probe,
  type SystemValue,
} from '../probe.ts';
import { FRAME_FUNCTIONS, formatSendFrames, LINE_TAG } from './frames.ts';
import { MAX_OUTPUT } from './output-buffer.ts';

/** The lines that the script prints before and after it starts its jobs. */
export const BEGUN_MARKER = `${LINE_TAG}-begun`;
export const LAUNCHED_MARKER = `${LINE_TAG}-launched`;

const SYSTEM_VALUES: Record<SystemValue, string> = {
  hostname: 'printf %s "$hostname"',
  kernel: 'printf %s "$release"',
  machine: 'printf %s "$machine"',
  uid: 'id -u',
  user: 'id -un',
  cpus: 'getconf _NPROCESSORS_ONLN',
  memoryBytes: '[ -e /proc/meminfo ] || sysctl -n hw.memsize',
  freeKiB: 'df -Pk /var/lib | { read -r _ && read -r _ _ _ free _ && echo "$free"; }',
};

// Starting a process is most of a probe's cost, so these functions use shell built-ins where possible. One `head` reads
// all unfiltered files, because dash's `read` reads a byte at a time, and so gets only the first byte of a file in
// /proc/sys.
const FUNCTIONS = `${FRAME_FUNCTIONS}
LC_ALL=C; export LC_ALL
there() {
  [ -e "$2" ] && return
  above=\${2%/*}
  while [ -n "$above" ] && [ ! -e "$above" ]; do above=\${above%/*}; done
  if [ -d "$above" ] && [ ! -x "$above" ]; then finish "$1" denied; else finish "$1" absent; fi
  return 1
}
readable() { [ -r "$2" ] || { finish "$1" denied; return 1; }; }
regular() { there "$@" || return; [ -f "$2" ] || { finish "$1" irregular; return 1; }; readable "$@"; }
path() { there "$@" && finish "$1" found; }
lines() { regular "$@" || return; grep -E -e "$3" "$2"; finish "$1" found; }
files() { [ $# = 0 ] || { head -c ${MAX_OUTPUT} /dev/null "$@"; finish 0 files; }; }
folder() {
  there "$@" && readable "$@" || return
  [ -d "$2" ] || { finish "$1" absent; return; }
  for entry in "$2"/.* "$2"/*; do
    case \${entry##*/} in .|..) continue;; '*'|'.*') [ -e "$entry" ] || continue;; esac
    printf '%s\\n' "\${entry##*/}"
  done
  finish "$1" found
}
kernel_file() {
  id=$1; wanted=$2; shift 2
  for place; do
    [ -f "$place" ] && [ -r "$place" ] || continue
    case $place in
      *.gz) installed gzip || continue; gzip -dc <"$place" | grep -E -e "$wanted";;
      *) grep -E -e "$wanted" "$place";;
    esac
    finish "$id" found
    return
  done
  finish "$id" absent
}
macs() {
  for device in ${NETWORK_DEVICES}/*; do read -r mac <"$device/address" && echo "\${device##*/} $mac"; done
  finish "$1" found
}
program() { if installed "$2"; then finish "$1" found; else finish "$1" absent; fi; }
kubeconfig() {
  set -f; IFS=:; set -- "$1" \${KUBECONFIG:-$HOME/.kube/config}; unset IFS; set +f; id=$1; shift
  for config; do
    [ -f "$config" ] || continue
    readable "$id" "$config" || return
    grep -e current-context "$config"
  done
  finish "$id" found
}
names=$(uname -nrm); machine=\${names##* }; names=\${names% *}; release=\${names##* }; hostname=\${names% *}
echo ${BEGUN_MARKER}
`;

type GetProbeId = (probe: Probe) => number;

function formatSkip(probe: Probe, getId: GetProbeId): string {
  return listWithFollowUps(probe)
    .map((skipped) => `finish ${getId(skipped)} absent`)
    .join('; ');
}

function formatCanRunTest({ argv, onlyWith }: OutputProbe): string {
  return `${onlyWith === undefined ? '' : `[ -e ${quoteShellWord(onlyWith)} ] && `}installed ${quoteShellWord(argv[0])}`;
}

/** Each command reports in its own stream, because any of them may hang. */
function formatOutputProbe(probe: OutputProbe, getId: GetProbeId): string {
  const { argv, env = {}, followUp } = probe;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const capture = `capture ${getId(probe)} ${formatShellLine(['env', ...variables, ...argv])}`;
  if (followUp === undefined) return formatSendFrames(capture, getId(probe));
  const { probe: next, unless } = followUp;
  return `{ exec >&5; report=$(${capture}); ${formatSendFrames(`printf '%s\\n' "$report"`, getId(probe))}
if [ "\${report##* }" = 0 ] && case \${report%" ${getId(probe)} stdout"*} in *${quoteShellWord(unless)}*) false;; esac && ${formatCanRunTest(next)}
then ${formatOutputProbe(next, getId)}; else ${formatSendFrames(`{ ${formatSkip(next, getId)}; }`, getId(next))}; fi; }`;
}

function formatProbe(probe: Probe, getId: GetProbeId): string {
  const id = getId(probe);
  switch (probe.kind) {
    case 'output':
      return `if ${formatCanRunTest(probe)}; then ${formatOutputProbe(probe, getId)} & else ${formatSkip(probe, getId)}; fi`;
    case 'file':
      return probe.lines === undefined
        ? `regular ${id} ${quoteShellWord(probe.path)} && set -- "$@" ${quoteShellWord(probe.path)}`
        : `lines ${id} ${formatShellLine([probe.path, probe.lines])}`;
    case 'kernel-file': {
      const paths = probe.paths.map((path) => quoteShellWord(path).replace(KERNEL_RELEASE, '"$release"'));
      return `kernel_file ${id} ${quoteShellWord(probe.lines)} ${paths.join(' ')}`;
    }
    case 'program':
      return `program ${id} ${quoteShellWord(probe.name)}`;
    case 'variable':
      return `printf %s "$${probe.name}"; finish ${id} found`;
    case 'system':
      return `${SYSTEM_VALUES[probe.value]}; finish ${id} found`;
    case 'kubeconfig':
    case 'macs':
      return `${probe.kind} ${id}`;
    default:
      return `${probe.kind} ${id} ${quoteShellWord(probe.path)}`;
  }
}

/**
 * Builds a POSIX shell script that runs the probes. A probe's id is its index in `numbered`. The groups run in
 * parallel, so a path that hangs blocks only its own group.
 */
export function buildProbeScript(groups: readonly (readonly Probe[])[], numbered: readonly Probe[]): string {
  const jobs = groups.map((group, index) => {
    const commandsFirst = group.toSorted((a, b) => Number(b.kind === 'output') - Number(a.kind === 'output'));
    const lines = commandsFirst.map((probe) => formatProbe(probe, (item) => numbered.indexOf(item)));
    // The group closes its stream before it waits for its commands.
    return `${formatSendFrames(`{ ${lines.join('\n')}\nfiles "$@"; exec >&-; wait; }`, `group${index}`)} &`;
  });
  // The braces make the shell read the whole script before it redirects stdin.
  return `{${FUNCTIONS}${jobs.join('\n')}\necho ${LAUNCHED_MARKER}\nwait\nexit 0\n}\n`;
}
