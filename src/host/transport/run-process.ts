import { addAbortListener } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { Subprocess } from 'execa';
import { getErrorCode, getErrorMessage } from '../../model/errors.ts';
import type { RunOptions, RunResult } from '../host.ts';
import { OutputBuffer } from './output-buffer.ts';
import { signalAll, signalTree } from './process-tree.ts';

export type OutputStreamName = 'stdout' | 'stderr';

export interface ProcessOptions extends Omit<RunOptions, 'onLine' | 'input'> {
  env: NodeJS.ProcessEnv;
  onLine?: (line: string, stream: OutputStreamName) => void;
  /** If this is a stream, stdin stays open until the stream or the command ends. */
  input?: string | Readable;
  /** The command changes nothing, so on abort it is killed without a grace period. */
  isReadOnly?: boolean;
}

const GRACE_PERIOD_MS = 5000;
/** How long to wait for the pipes after a command exits. A daemon that it started may keep them open forever. */
const DRAIN_MS = 250;

const MAX_LINE_LENGTH = 1024 * 1024;

/** Reports a command that could not start with the exit code that a shell would use. */
function buildStartFailure(name: string, error: unknown, { cwd, onLine }: ProcessOptions): RunResult {
  const isCwdMissing = cwd !== undefined && !existsSync(cwd);
  const isCommandMissing = !isCwdMissing && getErrorCode(error) === 'ENOENT';
  const cause = isCommandMissing ? 'command not found' : (getErrorCode(error) ?? getErrorMessage(error));
  const line = isCwdMissing ? `${cwd}: no such folder` : `${name}: ${cause}`;
  onLine?.(line, 'stderr');
  return { exitCode: isCommandMissing ? 127 : 126, stdout: '', stderr: `${line}\n` };
}

/**
 * execa's `cancelSignal` signals only the child, and not immediately. A shell must get the signal together with its
 * descendants, or it continues with its next command.
 */
function killTree(pid: number, name: string, { env, isReadOnly }: ProcessOptions): void {
  const sudoEnv = name === 'sudo' ? env : undefined;
  const tree = signalTree(pid, isReadOnly ? 'KILL' : 'TERM', sudoEnv);
  if (!isReadOnly) setTimeout(() => signalAll(tree, 'KILL', sudoEnv), GRACE_PERIOD_MS).unref();
}

/**
 * Replaces execa's buffering, which would kill a command that prints too much, and keep only the start of its output.
 */
function collectOutput(pipe: Socket): OutputBuffer {
  const buffer = new OutputBuffer();
  let lineLength = 0;
  pipe.setEncoding('utf8').on('data', (chunk: string | Buffer) => {
    if (typeof chunk !== 'string') return;
    buffer.add(chunk);
    lineLength = chunk.includes('\n') ? 0 : lineLength + chunk.length;
    if (lineLength <= MAX_LINE_LENGTH) return;
    // execa would keep an endless line in memory, so inject a line break. It is a Buffer, which the check above keeps
    // out of the collected output.
    lineLength = 0;
    pipe.emit('data', Buffer.from('\n'));
  });
  return buffer;
}

/** Waits until the command has exited and its output is read, or until the signal aborts. */
async function waitForEnd(child: Subprocess, name: string, options: ProcessOptions): Promise<void> {
  const { signal, onLine } = options;
  let isWaiting = true;
  const forwardLines = async (from: OutputStreamName): Promise<void> => {
    for await (const line of child.iterable({ from })) if (isWaiting) onLine?.(String(line), from);
  };
  let listener: Disposable | undefined;
  await new Promise((resolve, reject) => {
    Promise.all(onLine ? [forwardLines('stdout'), forwardLines('stderr')] : [child]).then(resolve, reject);
    // setImmediate lets a busy event loop read what is already in the pipes.
    child.once('exit', () => setTimeout(() => setImmediate(resolve), DRAIN_MS).unref());
    const abort = (): void => {
      if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid, name, options);
      resolve(undefined);
    };
    listener = signal && addAbortListener(signal, abort);
  });
  isWaiting = false;
  listener?.[Symbol.dispose]();
}

/**
 * Runs a command on the workstation, as `Host.run` describes. On abort, the command gets a grace period to clean up.
 */
export async function runProcess([name = '', ...args]: readonly string[], options: ProcessOptions): Promise<RunResult> {
  const { env, cwd, inputFile, signal } = options;
  // execa is imported lazily, because many kubeusher commands start no subprocess.
  const { execa } = await import('execa');
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };
  if ([name, ...args].some((word) => word.includes('\0')))
    return buildStartFailure(name, 'an argument contains a null byte', options);
  const stdin = (options.input ?? inputFile) === undefined ? 'ignore' : 'pipe';
  const child = execa(name, args, { env, extendEnv: false, cwd, stdin, buffer: false, reject: false });
  if (child.pid === undefined) return buildStartFailure(name, await child, options);

  const pipes = [child.stdout, child.stderr] as [Socket, Socket];
  const [stdout, stderr] = [collectOutput(pipes[0]), collectOutput(pipes[1])];
  const input = inputFile === undefined ? options.input : createReadStream(inputFile);
  // A command may exit without reading its input.
  child.stdin?.on('error', () => {});
  if (typeof input !== 'object') child.stdin?.end(input ?? '');
  else if (child.stdin) input.on('error', () => child.stdin?.end()).pipe(child.stdin);
  await waitForEnd(child, name, options);

  // A process that is still running may keep writing, but must not keep kubeusher from exiting.
  child.unref();
  child.stdin?.destroy();
  for (const pipe of pipes) pipe.removeAllListeners('data').resume().unref();
  return { exitCode: child.exitCode, stdout: stdout.getText(), stderr: stderr.getText() };
}
