import type { ClusterContext } from '../../engine/context.ts';
import { forgetReads } from '../../engine/read-ahead.ts';
import type { Host, RunResult } from '../../host/host.ts';
import type { RemoteHost } from '../../host/transport/fleet.ts';
import { complaint } from '../../host/transport/shell-files.ts';
import type { Command } from '../../model/command.ts';
import { InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Prompter, Session } from '../context.ts';

/** `password`: sudo asks for one, and only then tells whether the user may use it. */
export type RootAccess = { state: 'free' | 'password' } | { state: 'refused'; cause: string };

const TRIES = 3;
const WRONG_PASSWORD = /try again|incorrect password|incorrect authentication|no password was provided/i;
// With -k, since a password that sudo remembers now may be forgotten in mid-run.
export const ASK_SUDO: Command = { argv: ['sh', '-c', '[ "$(id -u)" = 0 ] || LC_ALL=C sudo -k -n true'] };
const TRY_SUDO = ['sh', '-c', `LC_ALL=C sudo -k -S -p '' true`];

/** Asks for nothing, and changes nothing. */
export async function checkRootAccess(host: Host, signal: AbortSignal): Promise<RootAccess> {
  const result = await host.run(ASK_SUDO, { signal });
  if (result.exitCode === 0) return { state: 'free' };
  if (/password is required|authentication is required/.test(result.stderr)) return { state: 'password' };
  return { state: 'refused', cause: result.exitCode === 127 ? 'sudo is not installed' : complaint(result) };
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

const OTHER_USER = 'Log in as root, or as a user who may use sudo without a terminal.';

/** Nothing else is on sudo's input: after a wrong password it would count the next line as a second one. */
async function tryPassword(host: RemoteHost, password: string, signal: AbortSignal): Promise<RunResult> {
  const result = await host.run({ argv: TRY_SUDO }, { signal, input: `${password}\n` });
  if (result.exitCode === 0) host.setSudoPassword(password);
  return result;
}

/** One password is asked for and tried on all. Only a host that refuses it is asked about again. */
async function askPasswords(
  waiting: Map<string, RemoteHost>,
  prompter: Prompter,
  { emit, signal }: Session,
): Promise<Finding[]> {
  for (const [node, host] of waiting) {
    for (let tries = 1; waiting.has(node); tries++) {
      const password = await prompter.askPassword(
        `sudo password on ${host.name}${waiting.size > 1 ? ' (tried on the others too)' : ''}:`,
      );
      // On one host first, so that a typing mistake does not count against the user on all of them.
      const result = await tryPassword(host, password, signal);
      if (signal.aborted) throw new InterruptedError();
      if (result.exitCode !== 0) {
        const isWrong = WRONG_PASSWORD.test(result.stderr);
        if (!isWrong || tries === TRIES)
          return [reportNoRoot(`sudo refused: ${isWrong ? 'wrong password' : complaint(result)}`, OTHER_USER, node)];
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
  { sites }: ClusterContext,
  nodes: ReadonlySet<string | null>,
  session: Session,
): Promise<Finding[]> {
  const { prompter, signal, workstation } = session;
  const remotes = [...sites].flatMap(([node, { host, remote }]) =>
    remote && nodes.has(node) ? [{ node, host, remote }] : [],
  );
  const access = await Promise.all(
    remotes.map(async (one) => ({ ...one, ...(await checkRootAccess(one.host, signal)) })),
  );
  if (signal.aborted) throw new InterruptedError();
  const refusals = access.flatMap((one) => {
    if (one.state === 'refused') return reportNoRoot(`sudo refused: ${one.cause}`, OTHER_USER, one.node);
    const fix = 'Run it in a terminal, or let that user use sudo without a password.';
    return one.state === 'password' && !prompter ? reportNoRoot('sudo asks for a password', fix, one.node) : [];
  });
  if (refusals.length > 0) return refusals;
  if (nodes.size > remotes.length && !(await workstation.becomeRoot(prompter !== undefined, signal))) {
    return [
      reportNoRoot(
        'sudo did not grant it on this machine',
        'Run it in a terminal as a user who may use sudo, or as root.',
      ),
    ];
  }
  const waiting = access.filter(({ state }) => state === 'password');
  // A node may change while the user is asked.
  if (waiting.length > 0) forgetReads(sites);
  return prompter ? askPasswords(new Map(waiting.map(({ node, remote }) => [node, remote])), prompter, session) : [];
}

/** Checks whether `apply` will get root. No password is asked for. */
export async function predictRootAccess({ sites, signal }: ClusterContext): Promise<Finding[]> {
  const each = [...sites].map(async ([node, { host }]): Promise<Finding[]> => {
    const access = await checkRootAccess(host, signal);
    if (access.state === 'refused')
      return [reportNoRoot(`sudo refused: ${access.cause}`, 'Log in as root, or as a user who may use sudo.', node)];
    if (access.state === 'free') return [];
    const fix = 'apply asks for it once, so it needs a terminal. Whether this user may use sudo shows only then.';
    return [{ ...reportNoRoot('sudo asks for a password', fix, node), severity: 'info' }];
  });
  return (await Promise.all(each)).flat();
}
