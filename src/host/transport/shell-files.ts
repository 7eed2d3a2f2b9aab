import { statSync } from 'node:fs';
import { posix } from 'node:path';
import type { Command } from '../../model/command.ts';
import type { Host, RunOptions, RunResult } from '../host.ts';

/** Returns the last line that a failed command printed, or how it exited if it printed nothing. */
export function summarizeFailure({ exitCode, stdout, stderr }: RunResult): string {
  const lastLine = (stderr.trim() || stdout.trim()).split('\n').at(-1)?.trim();
  return lastLine || (exitCode === null ? 'it was ended by a signal' : `exit code ${exitCode}`);
}

// The temporary file is hidden, because k3s and the kubelet apply any manifest that appears in their directories. Its
// size is checked, because a sender that dies looks the same as the end of the input.
const WRITE_SCRIPT = [
  'set -eC',
  'path=$1 folder=$2 mode=$3 size=$4',
  'draft=$folder/.kubeusher-$$.tmp',
  'if [ -d "$path" ]; then echo "it is a folder" >&2; exit 1; fi',
  'umask 022',
  'mkdir -p -- "$folder"',
  'umask 077',
  `trap 'rm -f -- "$draft"' EXIT`,
  'cat >"$draft"',
  'if [ $(wc -c <"$draft") -ne "$size" ]; then echo "the text arrived incomplete" >&2; exit 1; fi',
  'chmod -- "$mode" "$draft"',
  'mv -f -- "$draft" "$path"',
  // A renamed file keeps the SELinux label of the temporary file.
  'restorecon -- "$path" 2>/dev/null || :',
].join('; ');

async function sendFile(
  run: Host['run'],
  path: string,
  { mode, root, size }: { mode: number; root?: boolean; size: number },
  options: RunOptions,
): Promise<void> {
  const values = [path, posix.dirname(path), mode.toString(8), String(size)];
  const result = await run({ argv: ['sh', '-c', WRITE_SCRIPT, 'write-file', ...values], root }, options);
  if (result.exitCode !== 0) throw new Error(`Cannot write ${path}: ${summarizeFailure(result)}`);
}

/** Like `Host.write` as root, but sends a file from the workstation, which may be large. */
export function uploadFile(host: Host, file: string, to: string, mode: number, signal?: AbortSignal): Promise<void> {
  return sendFile(
    host.run.bind(host),
    to,
    { mode, root: true, size: statSync(file).size },
    { inputFile: file, signal },
  );
}

export function buildReadFileCommand(path: string, root?: boolean): Command {
  return { argv: ['cat', '--', path], env: { LC_ALL: 'C' }, root };
}

/** Implements `read` and `write` with shell commands, for files that are reached through ssh or sudo. */
export function createShellFileAccess(run: Host['run']): Pick<Host, 'read' | 'write'> {
  return {
    async read(path, { root } = {}): Promise<string | null> {
      const result = await run(buildReadFileCommand(path, root));
      if (result.exitCode === 0) return result.stdout;
      // cat's message is matched because `test -e` cannot tell a missing file from one in an inaccessible directory.
      if (result.exitCode === 1 && /^cat: .*(No such file or directory|Not a directory)/m.test(result.stderr))
        return null;
      throw new Error(`Cannot read ${path}: ${summarizeFailure(result)}`);
    },
    write: (path, text, options) => sendFile(run, path, { ...options, size: Buffer.byteLength(text) }, { input: text }),
  };
}
