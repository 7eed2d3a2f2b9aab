import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { getErrorCode, InterruptedError } from '../../model/errors.ts';
import { toPrintableLine } from '../facts/draft.ts';
import type { RunResult } from '../host.ts';
import { START_MARKER } from './remote-script.ts';
import { runProcess } from './run-process.ts';
import { LOGIN_LIMIT_MS } from './shell-probes.ts';
import { CHANGED_KEY, makeSshError } from './ssh-failure.ts';
import { LOGIN_SHELL_COMMAND, SSH_OPTIONS } from './ssh-host.ts';

/** A host key of the destination or of a jump host that is not in `known_hosts`. */
export interface UnknownHostKey {
  host: string;
  keyType: string;
  fingerprint: string;
}

export interface LoginOptions {
  signal?: AbortSignal;
  /** The fingerprints that the user has confirmed. ssh itself records their keys. */
  accepted?: readonly string[];
}

const HOST_KEY_PROMPT = /authenticity of host '(.+?)' can't be[\s\S]*?(\S+) key fingerprint is:? (\S+?)\.?\r?$/m;
const MAX_KEPT_CHARACTERS = 16_000;

function parseUnknownKey(stderr: string): UnknownHostKey | undefined {
  const [, host, keyType = '', fingerprint = ''] = HOST_KEY_PROMPT.exec(stderr) ?? [];
  const name = host?.replace(' (<no hostip for proxy command>)', '');
  return name === undefined ? undefined : { host: toPrintableLine(name), keyType, fingerprint };
}

/** Waits until the remote shell responds or ssh exits. `exitCode` is `undefined` if the shell responded. */
function waitForShell(
  child: ChildProcessWithoutNullStreams,
  signal: AbortSignal,
): Promise<Omit<RunResult, 'exitCode'> & { exitCode?: number | null }> {
  const output = { stdout: '', stderr: '' };
  return new Promise((resolve) => {
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (chunk: string) => {
        output[stream] = (output[stream] + chunk).slice(-MAX_KEPT_CHARACTERS);
        if (output.stdout.includes(START_MARKER) && output.stderr.includes(START_MARKER)) resolve(output);
      });
    }
    child.once('close', (exitCode) => resolve({ exitCode, stdout: '', stderr: output.stderr + output.stdout }));
    child.once('error', (error) =>
      resolve({
        ...output,
        exitCode: 127,
        stderr: `ssh: ${getErrorCode(error) === 'ENOENT' ? 'command not found' : error}`,
      }),
    );
    signal.addEventListener('abort', () => resolve({ ...output, exitCode: null }), { once: true });
    child.stdin.on('error', () => {}).write(`echo ${START_MARKER}; echo ${START_MARKER} >&2\n`);
  });
}

/**
 * One login that all commands to a host share. It runs a shell that waits for its stdin to close, so it ends whenever
 * this process does, even after a crash. ssh's ControlPersist would outlive this process.
 */
export class SshConnection {
  private master: ChildProcessWithoutNullStreams | undefined;
  /** The ssh options that make a command use this connection. Set only while the connection is open. */
  private sharedOptions: string[] | undefined;
  private opening: Promise<UnknownHostKey | undefined> | undefined;

  constructor(
    private readonly destination: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly newSocketPath: () => string,
  ) {}

  /** Throws `InputError` if the login fails for any reason other than an unknown host key. */
  open(options: LoginOptions = {}): Promise<UnknownHostKey | undefined> {
    if (this.sharedOptions !== undefined) return Promise.resolve(undefined);
    this.opening ??= this.logIn(options).finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  /** Returns the ssh options for this connection. Logs in again if it was lost, for example after a reboot. */
  async getOptions(signal?: AbortSignal): Promise<string[]> {
    await this.open({ signal });
    if (this.sharedOptions !== undefined) return this.sharedOptions;
    throw makeSshError(this.destination, { exitCode: 255, stdout: '', stderr: 'Host key verification failed.' });
  }

  close(): void {
    const pid = this.master?.pid;
    [this.master, this.sharedOptions] = [undefined, undefined];
    try {
      // Kill the whole process group, which includes the ssh process for a jump host.
      if (pid !== undefined) process.kill(-pid);
    } catch {
      // The process has already exited.
    }
  }

  private async logIn({ signal, accepted = [] }: LoginOptions): Promise<UnknownHostKey | undefined> {
    const { destination } = this;
    // Reuse the user's own shared connection if there is one, because a new login may need a second factor.
    const existing = await runProcess(['ssh', '-O', 'check', '--', destination], {
      env: this.env,
      signal,
      isReadOnly: true,
    });
    if (signal?.aborted) throw new InterruptedError();
    if (existing.exitCode === 0) {
      this.sharedOptions = [];
      return undefined;
    }
    const socket = ['-S', this.newSocketPath().replaceAll('%', '%%')];
    const sharing = ['ControlMaster=yes', 'ControlPersist=no', 'NumberOfPasswordPrompts=0'].flatMap((option) => [
      '-o',
      option,
    ]);
    const master = spawn('ssh', [...SSH_OPTIONS, ...socket, ...sharing, '--', destination, LOGIN_SHELL_COMMAND], {
      env: { ...this.env, KUBEUSHER_ACCEPTED_KEYS: accepted.join(' ') },
      // Without a terminal, ssh sends its prompts to the askpass program.
      detached: true,
    });
    this.master = master;
    master.once('exit', () => this.master === master && this.close());
    const limit = AbortSignal.timeout(LOGIN_LIMIT_MS);
    const { exitCode, ...output } = await waitForShell(master, signal ? AbortSignal.any([signal, limit]) : limit);
    // With StrictHostKeyChecking off, ssh only warns about a changed host key, so check for that warning.
    if (exitCode === undefined && !CHANGED_KEY.test(output.stderr)) {
      for (const handle of [master, master.stdin, master.stdout, master.stderr]) (handle as Socket).unref();
      this.sharedOptions = [...socket, '-o', 'ControlMaster=no'];
      return undefined;
    }
    this.close();
    if (signal?.aborted) throw new InterruptedError();
    const key = CHANGED_KEY.test(output.stderr) ? undefined : parseUnknownKey(output.stderr);
    if (key !== undefined && !accepted.includes(key.fingerprint)) return key;
    throw makeSshError(destination, { ...output, exitCode: exitCode === undefined ? 255 : exitCode });
  }
}
