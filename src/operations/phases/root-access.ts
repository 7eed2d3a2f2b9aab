import type { ClusterContext } from '../../engine/context.ts';
import { clearCachedReads } from '../../engine/read-ahead.ts';
import type { Host, RunResult } from '../../host/host.ts';
import type { RemoteHost } from '../../host/transport/fleet.ts';
import { summarizeFailure } from '../../host/transport/shell-files.ts';
import type { Command } from '../../model/command.ts';
import { InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Prompter, Session } from '../context.ts';

/** With `password`, sudo asks for one, and only afterwards reveals whether the user is allowed to use sudo. */
export type RootAccess = { state: 'free' | 'password' } | { state: 'refused'; cause: string };

const MAX_PASSWORD_ATTEMPTS = 3;
const WRONG_PASSWORD = /try again|incorrect password|incorrect authentication|no password was provided/i;
// -k ignores a cached password, which could expire in the middle of the run.
export const SUDO_CHECK: Command = { argv: ['sh', '-c', '[ "$(id -u)" = 0 ] || LC_ALL=C sudo -k -n true'] };
const SUDO_PASSWORD_CHECK = ['sh', '-c', `LC_ALL=C sudo -k -S -p '' true`];

/** Checks whether sudo works on a host, without prompting or changing anything. */
export async function checkRootAccess(host: Host, signal: AbortSignal): Promise<RootAccess> {
  const result = await host.run(SUDO_CHECK, { signal });
  if (result.exitCode === 0) return { state: 'free' };
  if (/password is required|authentication is required/.test(result.stderr)) return { state: 'password' };
  return { state: 'refused', cause: result.exitCode === 127 ? 'sudo is not installed' : summarizeFailure(result) };
}

export function reportNoRoot(cause: string, fix: string, host?: string): Finding {
  return {
    id: 'root-needed',
    severity: 'error',
    message: `The steps need root, and ${cause.replace(/\.$/, '')}.`,
    fix,
    ...(host && { host }),
  };
}

const OTHER_USER_FIX = 'Log in as root, or as a user who may use sudo without a terminal.';

/**
 * The password is sudo's only input, because after a wrong password sudo would read the next line as a second attempt.
 */
async function tryPassword(host: RemoteHost, password: string, signal: AbortSignal): Promise<RunResult> {
  const result = await host.run({ argv: SUDO_PASSWORD_CHECK }, { signal, input: `${password}\n` });
  if (result.exitCode === 0) host.setSudoPassword(password);
  return result;
}

/** Asks for one password and tries it on all hosts. It asks again only for a host that refuses that password. */
async function askPasswords(
  waiting: Map<string, RemoteHost>,
  prompter: Prompter,
  { emit, signal }: Session,
): Promise<Finding[]> {
  for (const [node, host] of waiting) {
    for (let attempt = 1; waiting.has(node); attempt++) {
      const password = await prompter.askPassword(
        `sudo password on ${host.name}${waiting.size > 1 ? ' (tried on the others too)' : ''}:`,
      );
      // The password is tried on one host first, so that a typo does not count as a failed login on all of them.
      const result = await tryPassword(host, password, signal);
      if (signal.aborted) throw new InterruptedError();
      if (result.exitCode !== 0) {
        const isWrong = WRONG_PASSWORD.test(result.stderr);
        if (!isWrong || attempt === MAX_PASSWORD_ATTEMPTS)
          return [
            reportNoRoot(
              `sudo refused: ${isWrong ? 'wrong password' : summarizeFailure(result)}`,
              OTHER_USER_FIX,
              node,
            ),
          ];
        emit({ type: 'message', level: 'warning', text: 'sudo refused that password.' });
        continue;
      }
      waiting.delete(node);
      await Promise.all(
        [...waiting].map(
          async ([name, other]) => (await tryPassword(other, password, signal)).exitCode === 0 && waiting.delete(name),
        ),
      );
    }
  }
  return [];
}

/** Makes sure before the first step that commands can run as root on these nodes; `null` is the workstation. */
export async function grantRoot(
  { nodes: connectedNodes }: ClusterContext,
  nodes: ReadonlySet<string | null>,
  session: Session,
): Promise<Finding[]> {
  const { prompter, signal, workstation } = session;
  const remotes = [...connectedNodes].flatMap(([node, { host, remote }]) =>
    remote && nodes.has(node) ? [{ node, host, remote }] : [],
  );
  const access = await Promise.all(
    remotes.map(async (entry) => ({ ...entry, ...(await checkRootAccess(entry.host, signal)) })),
  );
  if (signal.aborted) throw new InterruptedError();
  const refusals = access.flatMap((entry) => {
    if (entry.state === 'refused') return reportNoRoot(`sudo refused: ${entry.cause}`, OTHER_USER_FIX, entry.node);
    const fix = 'Run kubeusher in a terminal, or let that user use sudo without a password.';
    return entry.state === 'password' && !prompter ? reportNoRoot('sudo asks for a password', fix, entry.node) : [];
  });
  if (refusals.length > 0) return refusals;
  if (nodes.size > remotes.length && !(await workstation.becomeRoot(prompter !== undefined, signal))) {
    return [
      reportNoRoot(
        'sudo did not grant it on this machine',
        'Run kubeusher in a terminal as a user who may use sudo, or as root.',
      ),
    ];
  }
  const waiting = access.filter(({ state }) => state === 'password');
  // A node may change while the user is asked.
  if (waiting.length > 0) clearCachedReads(connectedNodes);
  return prompter ? askPasswords(new Map(waiting.map(({ node, remote }) => [node, remote])), prompter, session) : [];
}

/** Checks whether `apply` will get root. No password is asked for. */
export async function predictRootAccess({ nodes: connectedNodes, signal }: ClusterContext): Promise<Finding[]> {
  const checks = [...connectedNodes].map(async ([node, { host }]): Promise<Finding[]> => {
    const access = await checkRootAccess(host, signal);
    if (access.state === 'refused')
      return [reportNoRoot(`sudo refused: ${access.cause}`, 'Log in as root, or as a user who may use sudo.', node)];
    if (access.state === 'free') return [];
    const fix =
      'apply asks for the password once, so it needs a terminal. Only then is it known whether this user may use sudo.';
    return [{ ...reportNoRoot('sudo asks for a password', fix, node), severity: 'info' }];
  });
  return (await Promise.all(checks)).flat();
}
