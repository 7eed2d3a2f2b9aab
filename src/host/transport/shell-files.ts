import { statSync } from 'node:fs';
import { posix } from 'node:path';
import type { Command } from '../../model/command.ts';
import type { Host, RunOptions, RunResult } from '../host.ts';

/** The last thing a failed program said. */
export function complaint({ exitCode, stdout, stderr }: RunResult): string {
  const last = (stderr.trim() || stdout.trim()).split('\n').at(-1)?.trim();
  return last || (exitCode === null ? 'it was ended by a signal' : `exit code ${exitCode}`);
}

// The draft is hidden, since k3s and the kubelet act on any manifest that appears in their folders.
// Its size is checked, since a sender that dies looks like the end of the text.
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
  // A renamed file keeps the SELinux label of its draft.
  'restorecon -- "$path" 2>/dev/null || :',
].join('; ');

async function send(
  run: Host['run'],
  path: string,
  { mode, root, size }: { mode: number; root?: boolean; size: number },
  options: RunOptions,
): Promise<void> {
  const values = [path, posix.dirname(path), mode.toString(8), String(size)];
  const result = await run({ argv: ['sh', '-c', WRITE_SCRIPT, 'write-file', ...values], root }, options);
  if (result.exitCode !== 0) throw new Error(`Cannot write ${path}: ${complaint(result)}`);
}

/** As `Host.write` does for root, with a file of this machine that may be large. */
export function upload(host: Host, file: string, to: string, mode: number, signal?: AbortSignal): Promise<void> {
  return send(host.run.bind(host), to, { mode, root: true, size: statSync(file).size }, { inputFile: file, signal });
}

export function readFileCommand(path: string, root?: boolean): Command {
  return { argv: ['cat', '--', path], env: { LC_ALL: 'C' }, root };
}

/** `read` and `write` by way of programs, for a host behind ssh or sudo. */
export function shellFiles(run: Host['run']): Pick<Host, 'read' | 'write'> {
  return {
    async read(path, { root } = {}): Promise<string | null> {
      const result = await run(readFileCommand(path, root));
      if (result.exitCode === 0) return result.stdout;
      // `test -e` could not tell a missing file from one in a folder that may not be entered.
      if (result.exitCode === 1 && /^cat: .*(No such file or directory|Not a directory)/m.test(result.stderr))
        return null;
      throw new Error(`Cannot read ${path}: ${complaint(result)}`);
    },
    write: (path, text, options) => send(run, path, { ...options, size: Buffer.byteLength(text) }, { input: text }),
  };
}
