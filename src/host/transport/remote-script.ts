import { type Command, formatShellLine, quoteShellWord } from '../../model/command.ts';
import type { RunOptions } from '../host.ts';
import { EXTRA_BIN_DIRS } from './search-path.ts';

/** Separates anything that the login printed from the command's output, on both stdout and stderr. */
export const START_MARKER = '--kubeusher-output-starts--';

/** Distinguishes a command that exits with 255 from ssh's exit code 255 for a lost connection. */
export const COMMAND_EXIT_MARKER = '--kubeusher-own-exit-code--';

const PASSWORD_END = '--kubeusher-password-ends--';

// If sudo needs no password, it leaves the password on stdin, where the command must not get to read it.
const SKIP_PASSWORD = `while read -r line && [ "$line" != ${PASSWORD_END} ]; do :; done; unset line; exec "$@"`;

/** Returns the body of a shell function that runs its arguments as root. */
function formatRunAsRoot(password: string | undefined): string {
  const sudo =
    password === undefined
      ? 'sudo -n "$@"'
      : `{ printf '%s\\n' ${quoteShellWord(password)} ${PASSWORD_END}; cat; } | sudo -k -S -p '' sh -c ${quoteShellWord(SKIP_PASSWORD)} sh "$@"`;
  return `if [ "$(id -u)" = 0 ]; then "$@"; else ${sudo}; fi`;
}

/** Formats the command as shell text for `buildRemoteScript`. */
export function formatRemoteCommand({ argv, env = {} }: Command, { cwd, input }: RunOptions): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const changeDirectory = cwd === undefined ? '' : `cd -- ${quoteShellWord(cwd)} && `;
  const pipeInput = input === undefined ? '' : `printf %s ${quoteShellWord(input)} | `;
  return `${changeDirectory}${pipeInput}as_wanted env "PATH=$PATH" ${formatShellLine([...variables, ...argv])}`;
}

/**
 * Builds the script that the remote `sh` reads from stdin. It contains the command, its input and the sudo password. So
 * none of them passes through the login shell, whose quoting rules are unknown, and neither the input nor the password
 * appears in a process list.
 *
 * stdin then stays open so that a disconnect can be detected. sshd sends no signal when a session without a terminal is
 * lost, so a watcher waits for stdin to close, and then kills the session's process group. With `inputFile`, stdin
 * carries the input instead, and there is no watcher.
 */
export function buildRemoteScript(
  text: string,
  root: boolean,
  { inputFile }: RunOptions,
  sudoPassword?: string,
): string {
  const watch = `{ read -r _ <&3; trap '' TERM; end TERM; sleep 5; end KILL; } >/dev/null 2>&1 & watcher=$!`;
  return `{
exec 3<&0 </dev/null
PATH=$PATH:${EXTRA_BIN_DIRS.join(':')}
as_wanted() { ${root ? formatRunAsRoot(sudoPassword) : '"$@"'}; }
end() { as_wanted sh -c "kill -$1 -$$"; kill "-$1" "-$$"; }
${inputFile === undefined ? watch : 'watcher='}
echo ${START_MARKER}; echo ${START_MARKER} >&2
${text} ${inputFile === undefined ? '' : '<&3 '}3<&-
code=$?
[ "$code" != 255 ] || echo ${COMMAND_EXIT_MARKER} >&2
exec 2>/dev/null
[ -z "$watcher" ] || { kill -KILL "$watcher"; wait "$watcher"; }
exit "$code"
}
`;
}
