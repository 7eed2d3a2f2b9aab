import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { getErrorCode, InterruptedError } from '../../model/errors.ts';
import { printable } from '../facts/draft.ts';
import type { RunResult } from '../host.ts';
import { START_MARK } from './remote-script.ts';
import { runProcess } from './run-process.ts';
import { LOGIN_LIMIT_MS } from './shell-survey.ts';
import { CHANGED_KEY, sshFailure } from './ssh-failure.ts';
import { LOGIN_SHELL_COMMAND, SSH_OPTIONS } from './ssh-host.ts';

/** A host key that `known_hosts` lacks: the destination's, or a jump host's. */
export interface UnknownKey {
  host: string;
  keyType: string;
  fingerprint: string;
}

export interface LoginOptions {
  signal?: AbortSignal;
  /** The fingerprints that the user has confirmed. ssh itself records their keys. */
  accepted?: readonly string[];
}

const KEY_QUESTION = /authenticity of host '(.+?)' can't be[\s\S]*?(\S+) key fingerprint is:? (\S+?)\.?\r?$/m;
const KEPT_CHARACTERS = 16_000;

function unknownKeyIn(stderr: string): UnknownKey | undefined {
  const [, host, keyType = '', fingerprint = ''] = KEY_QUESTION.exec(stderr) ?? [];
  const name = host?.replace(' (<no hostip for proxy command>)', '');
  return name === undefined ? undefined : { host: printable(name), keyType, fingerprint };
}

/** Gives the exit code `undefined` once the other side's shell has answered. */
function untilAnswer(
  child: ChildProcessWithoutNullStreams,
  signal: AbortSignal,
): Promise<Omit<RunResult, 'exitCode'> & { exitCode?: number | null }> {
  const said = { stdout: '', stderr: '' };
  return new Promise((resolve) => {
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (chunk: string) => {
        said[stream] = (said[stream] + chunk).slice(-KEPT_CHARACTERS);
        if (said.stdout.includes(START_MARK) && said.stderr.includes(START_MARK)) resolve(said);
      });
    }
    child.once('close', (exitCode) => resolve({ exitCode, stdout: '', stderr: said.stderr + said.stdout }));
    child.once('error', (error) =>
      resolve({
        ...said,
        exitCode: 127,
        stderr: `ssh: ${getErrorCode(error) === 'ENOENT' ? 'command not found' : error}`,
      }),
    );
    signal.addEventListener('abort', () => resolve({ ...said, exitCode: null }), { once: true });
    child.stdin.on('error', () => {}).write(`echo ${START_MARK}; echo ${START_MARK} >&2\n`);
  });
}

/**
 * One login that all commands to a host share. It is a shell that waits for the end of its input, so it ends with
 * this process however that ends, which ssh's own ControlPersist would not.
 */
export class SshConnection {
  private master: ChildProcessWithoutNullStreams | undefined;
  /** The options that lead through it, while it is open. */
  private route: string[] | undefined;
  private opening: Promise<UnknownKey | undefined> | undefined;

  constructor(
    private readonly destination: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly newSocketPath: () => string,
  ) {}

  /** Throws `InputError` if it cannot log in for any reason but an unknown key. */
  open(options: LoginOptions = {}): Promise<UnknownKey | undefined> {
    if (this.route !== undefined) return Promise.resolve(undefined);
    this.opening ??= this.logIn(options).finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  /** Logs in again if the connection has been lost, as after a reboot. */
  async options(signal?: AbortSignal): Promise<string[]> {
    await this.open({ signal });
    if (this.route !== undefined) return this.route;
    throw sshFailure(this.destination, { exitCode: 255, stdout: '', stderr: 'Host key verification failed.' });
  }

  close(): void {
    const pid = this.master?.pid;
    [this.master, this.route] = [undefined, undefined];
    try {
      // The whole group, for the ssh that leads to a jump host.
      if (pid !== undefined) process.kill(-pid);
    } catch {
      // It has just ended.
    }
  }

  private async logIn({ signal, accepted = [] }: LoginOptions): Promise<UnknownKey | undefined> {
    const { destination } = this;
    // A connection that the user shares already may have cost them a second factor.
    const own = await runProcess(['ssh', '-O', 'check', '--', destination], {
      env: this.env,
      signal,
      isReadOnly: true,
    });
    if (signal?.aborted) throw new InterruptedError();
    if (own.exitCode === 0) {
      this.route = [];
      return undefined;
    }
    const socket = ['-S', this.newSocketPath().replaceAll('%', '%%')];
    const sharing = ['ControlMaster=yes', 'ControlPersist=no', 'NumberOfPasswordPrompts=0'].flatMap((one) => [
      '-o',
      one,
    ]);
    const master = spawn('ssh', [...SSH_OPTIONS, ...socket, ...sharing, '--', destination, LOGIN_SHELL_COMMAND], {
      env: { ...this.env, KUBEUSHER_ACCEPTED_KEYS: accepted.join(' ') },
      // Without a terminal, ssh puts its questions to the askpass program.
      detached: true,
    });
    this.master = master;
    master.once('exit', () => this.master === master && this.close());
    const limit = AbortSignal.timeout(LOGIN_LIMIT_MS);
    const { exitCode, ...said } = await untilAnswer(master, signal ? AbortSignal.any([signal, limit]) : limit);
    // With StrictHostKeyChecking off, ssh only warns.
    if (exitCode === undefined && !CHANGED_KEY.test(said.stderr)) {
      for (const handle of [master, master.stdin, master.stdout, master.stderr]) (handle as Socket).unref();
      this.route = [...socket, '-o', 'ControlMaster=no'];
      return undefined;
    }
    this.close();
    if (signal?.aborted) throw new InterruptedError();
    const key = CHANGED_KEY.test(said.stderr) ? undefined : unknownKeyIn(said.stderr);
    if (key !== undefined && !accepted.includes(key.fingerprint)) return key;
    throw sshFailure(destination, { ...said, exitCode: exitCode === undefined ? 255 : exitCode });
  }
}
