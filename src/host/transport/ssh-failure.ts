import { quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import { linesOf } from '../facts/answers.ts';
import { printable } from '../facts/draft.ts';
import type { RunResult } from '../host.ts';
import { complaint } from './shell-files.ts';
import { LOGIN_LIMIT_MS } from './shell-survey.ts';

export const CHANGED_KEY = /Host key for .* has changed|HOST IDENTIFICATION HAS CHANGED/;

/** What ssh says, and the next step; `%` stands for the destination. The first that matches counts. */
const CAUSES: [RegExp, string][] = [
  [/^ssh: command not found/, 'Install the OpenSSH client.'],
  [
    CHANGED_KEY,
    'Somebody may be in between. Only if the host was reinstalled, remove its old key with `ssh-keygen -R`.',
  ],
  [/Host key verification failed/, 'Run `ssh %` once, to check and accept its host key.'],
  [
    /Permission denied \(|Too many authentication failures/,
    'Set up a login that asks nothing: `ssh-copy-id %`, and `ssh-add` for a key with a passphrase.',
  ],
  [/Could not resolve hostname/, 'Check the spelling, or give its address.'],
  [
    /Connection refused|timed out|No route to host|Network is unreachable/,
    'Check that the host is up, and that sshd listens on that port.',
  ],
];

/** Why a host could not be probed, in ssh's own words. */
export function sshFailure(destination: string, result: RunResult): InputError {
  const lines = linesOf(result.stderr).reverse();
  const [known] = CAUSES.flatMap(([pattern, fix]) =>
    lines.filter((line) => pattern.test(line)).map((line) => ({ line, fix })),
  );
  const other = result.exitCode === null ? `no login within ${LOGIN_LIMIT_MS / 1000} s` : complaint(result);
  const cause = printable(known?.line ?? other)
    .replace(/^ssh: |^@ +| +@$|\.$/g, '')
    .replace('Connection to UNKNOWN port 65535', 'behind its jump host or proxy, the connection');
  const fix = known?.fix ?? 'Check that `ssh % sh -c true` works without a question.';
  const name = printable(destination);
  return new InputError(
    'unreachable-host',
    `Cannot reach ${name} over ssh: ${cause}.`,
    fix.replace('%', () => quoteShellWord(name)),
  );
}
