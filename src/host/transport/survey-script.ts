import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import { NETWORK_DEVICES, type OutputProbe, type Probe, RELEASE, type SystemValue, withFollowUps } from '../probe.ts';
import { FRAME_FUNCTIONS, sendFrames, TAG } from './frames.ts';
import { MAX_OUTPUT } from './output-buffer.ts';

/** The lines that the script prints before and after it starts its jobs. */
export const BEGUN = `${TAG}-begun`;
export const LAUNCHED = `${TAG}-launched`;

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

// Starting a process is most of what a probe costs, so these use the shell's built-ins wherever they can. One `head`
// reads all whole files: dash's `read` takes a byte at a time, and then gets only the first byte of a file in /proc/sys.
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
echo ${BEGUN}
`;

type IdOf = (probe: Probe) => number;

function skipProgram(probe: Probe, idOf: IdOf): string {
  return withFollowUps(probe)
    .map((skipped) => `finish ${idOf(skipped)} absent`)
    .join('; ');
}

function canRun({ argv, onlyWith }: OutputProbe): string {
  return `${onlyWith === undefined ? '' : `[ -e ${quoteShellWord(onlyWith)} ] && `}installed ${quoteShellWord(argv[0])}`;
}

/** Each program reports in a stream of its own, since any of them may hang. */
function runProgram(probe: OutputProbe, idOf: IdOf): string {
  const { argv, env = {}, followUp } = probe;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const capture = `capture ${idOf(probe)} ${formatShellLine(['env', ...variables, ...argv])}`;
  if (followUp === undefined) return sendFrames(capture, idOf(probe));
  const { probe: next, unless } = followUp;
  return `{ exec >&5; report=$(${capture}); ${sendFrames(`printf '%s\\n' "$report"`, idOf(probe))}
if [ "\${report##* }" = 0 ] && case \${report%" ${idOf(probe)} stdout"*} in *${quoteShellWord(unless)}*) false;; esac && ${canRun(next)}
then ${runProgram(next, idOf)}; else ${sendFrames(`{ ${skipProgram(next, idOf)}; }`, idOf(next))}; fi; }`;
}

function answerProbe(probe: Probe, idOf: IdOf): string {
  const id = idOf(probe);
  switch (probe.kind) {
    case 'output':
      return `if ${canRun(probe)}; then ${runProgram(probe, idOf)} & else ${skipProgram(probe, idOf)}; fi`;
    case 'file':
      return probe.lines === undefined
        ? `regular ${id} ${quoteShellWord(probe.path)} && set -- "$@" ${quoteShellWord(probe.path)}`
        : `lines ${id} ${formatShellLine([probe.path, probe.lines])}`;
    case 'kernel-file': {
      const places = probe.paths.map((path) => quoteShellWord(path).replace(RELEASE, '"$release"'));
      return `kernel_file ${id} ${quoteShellWord(probe.lines)} ${places.join(' ')}`;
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
 * A POSIX shell script that answers the probes. A probe's id is its place in `numbered`. The groups run in parallel,
 * and a path that hangs holds up only its own group.
 */
export function surveyScript(groups: readonly (readonly Probe[])[], numbered: readonly Probe[]): string {
  const jobs = groups.map((group, index) => {
    const programsFirst = group.toSorted((a, b) => Number(b.kind === 'output') - Number(a.kind === 'output'));
    const lines = programsFirst.map((probe) => answerProbe(probe, (item) => numbered.indexOf(item)));
    // The group ends its stream before it waits for its programs.
    return `${sendFrames(`{ ${lines.join('\n')}\nfiles "$@"; exec >&-; wait; }`, `group${index}`)} &`;
  });
  // In braces, the shell reads the whole script before it lets go of stdin.
  return `{${FUNCTIONS}${jobs.join('\n')}\necho ${LAUNCHED}\nwait\nexit 0\n}\n`;
}
