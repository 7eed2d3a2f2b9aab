import { type Command, formatShellLine, quoteShellWord } from '../../model/command.ts';
import type { RunOptions } from '../host.ts';
import { EXTRA_FOLDERS } from './search-path.ts';

/** Ends whatever the login printed, on stdout and on stderr. */
export const START_MARK = '--kubeusher-output-starts--';

/** Tells a program's own exit code 255 from that of a lost connection. */
export const OWN_CODE_MARK = '--kubeusher-own-exit-code--';

const PASSWORD_END = '--kubeusher-password-ends--';

// sudo leaves the password unread where it needs none, and it must not reach the program.
const SKIP_PASSWORD = `while read -r line && [ "$line" != ${PASSWORD_END} ]; do :; done; unset line; exec "$@"`;

/** The body of a shell function that runs its arguments as root. */
function elevation(password: string | undefined): string {
  const sudo =
    password === undefined
      ? 'sudo -n "$@"'
      : `{ printf '%s\\n' ${quoteShellWord(password)} ${PASSWORD_END}; cat; } | sudo -k -S -p '' sh -c ${quoteShellWord(SKIP_PASSWORD)} sh "$@"`;
  return `if [ "$(id -u)" = 0 ]; then "$@"; else ${sudo}; fi`;
}

/** The command as shell text for `remoteScript`. */
export function formatRemoteCommand({ argv, env = {} }: Command, { cwd, input }: RunOptions): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const enter = cwd === undefined ? '' : `cd -- ${quoteShellWord(cwd)} && `;
  const feed = input === undefined ? '' : `printf %s ${quoteShellWord(input)} | `;
  return `${enter}${feed}as_wanted env "PATH=$PATH" ${formatShellLine([...variables, ...argv])}`;
}

/**
 * What `sh` on the other side reads from stdin. The command, its input and sudo's password are part of it, so none
 * passes through the login shell, whose quoting is unknown, and the last two show in no process list.
 *
 * stdin then stays open as a lifeline. sshd signals nothing when a session without a terminal breaks off, so a
 * watcher waits for the end of stdin, and then ends the session's process group. With `inputFile`, stdin is the input.
 */
export function remoteScript(text: string, root: boolean, { inputFile }: RunOptions, sudoPassword?: string): string {
  const watch = `{ read -r _ <&3; trap '' TERM; end TERM; sleep 5; end KILL; } >/dev/null 2>&1 & watcher=$!`;
  return `{
exec 3<&0 </dev/null
PATH=$PATH:${EXTRA_FOLDERS.join(':')}
as_wanted() { ${root ? elevation(sudoPassword) : '"$@"'}; }
end() { as_wanted sh -c "kill -$1 -$$"; kill "-$1" "-$$"; }
${inputFile === undefined ? watch : 'watcher='}
echo ${START_MARK}; echo ${START_MARK} >&2
${text} ${inputFile === undefined ? '' : '<&3 '}3<&-
code=$?
[ "$code" != 255 ] || echo ${OWN_CODE_MARK} >&2
exec 2>/dev/null
[ -z "$watcher" ] || { kill -KILL "$watcher"; wait "$watcher"; }
exit "$code"
}
`;
}
