import { quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import { toPrintableLine } from '../facts/draft.ts';
import { splitNonBlankLines } from '../facts/probe-answers.ts';
import type { RunResult } from '../host.ts';
import { summarizeFailure } from './shell-files.ts';
import { LOGIN_LIMIT_MS } from './shell-probes.ts';

export const CHANGED_KEY = /Host key for .* has changed|HOST IDENTIFICATION HAS CHANGED/;

/** Patterns of ssh's errors, each with a next step in which `%` stands for the destination. The first match wins. */
const FIXES: [RegExp, string][] = [
  [/^ssh: command not found/, 'Install the OpenSSH client.'],
  [
    CHANGED_KEY,
    'Someone may be intercepting the connection. Remove the old key with `ssh-keygen -R` only if the host was reinstalled.',
  ],
  [/Host key verification failed/, 'Run `ssh %` once, to check and accept its host key.'],
  [
    /Permission denied \(|Too many authentication failures/,
    'Set up a login without prompts: run `ssh-copy-id %`, and `ssh-add` if your key has a passphrase.',
  ],
  [/Could not resolve hostname/, 'Check the spelling of the hostname, or use the IP address.'],
  [
    /Connection refused|timed out|No route to host|Network is unreachable/,
    'Check that the host is up, and that sshd listens on that port.',
  ],
];

/** Builds the error for an unreachable host, and quotes ssh's own message in it. */
export function makeSshError(destination: string, result: RunResult): InputError {
  const lines = splitNonBlankLines(result.stderr).reverse();
  const [known] = FIXES.flatMap(([pattern, fix]) =>
    lines.filter((line) => pattern.test(line)).map((line) => ({ line, fix })),
  );
  const fallbackCause =
    result.exitCode === null ? `no login within ${LOGIN_LIMIT_MS / 1000} s` : summarizeFailure(result);
  const cause = toPrintableLine(known?.line ?? fallbackCause)
    .replace(/^ssh: |^@ +| +@$|\.$/g, '')
    .replace('Connection to UNKNOWN port 65535', 'behind its jump host or proxy, the connection');
  const fix = known?.fix ?? 'Check that `ssh % sh -c true` works without a prompt.';
  const name = toPrintableLine(destination);
  return new InputError(
    'unreachable-host',
    `Cannot reach ${name} over ssh: ${cause}.`,
    fix.replace('%', () => quoteShellWord(name)),
  );
}
