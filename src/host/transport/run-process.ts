import { addAbortListener } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { Subprocess } from 'execa';
import { getErrorCode, getErrorMessage } from '../../model/errors.ts';
import type { RunOptions, RunResult } from '../host.ts';
import { OutputBuffer } from './output-buffer.ts';
import { signalAll, signalTree } from './process-tree.ts';

export type Stream = 'stdout' | 'stderr';

export interface ProcessOptions extends Omit<RunOptions, 'onLine' | 'input'> {
  env: NodeJS.ProcessEnv;
  onLine?: (line: string, stream: Stream) => void;
  /** With a stream, stdin stays open until that ends, or the program does. */
  input?: string | Readable;
  /** The program only reads, so on abort it is killed without time to tidy up. */
  isReadOnly?: boolean;
}

const TIDY_UP_MS = 5000;
/** How long to wait for the pipes of a program that has ended. A daemon that it started may hold them for good. */
const DRAIN_MS = 250;

const MAX_LINE = 1024 * 1024;

/** As a shell reports it. */
function notStarted(name: string, error: unknown, { cwd, onLine }: ProcessOptions): RunResult {
  const noFolder = cwd !== undefined && !existsSync(cwd);
  const missing = !noFolder && getErrorCode(error) === 'ENOENT';
  const cause = missing ? 'command not found' : (getErrorCode(error) ?? getErrorMessage(error));
  const line = noFolder ? `${cwd}: no such folder` : `${name}: ${cause}`;
  onLine?.(line, 'stderr');
  return { exitCode: missing ? 127 : 126, stdout: '', stderr: `${line}\n` };
}

/**
 * execa's `cancelSignal` signals only the child, and does so later. A shell has to get its signal together with its
 * descendants, or it goes on to its next command.
 */
function endTree(pid: number, name: string, { env, isReadOnly }: ProcessOptions): void {
  const sudoEnv = name === 'sudo' ? env : undefined;
  const tree = signalTree(pid, isReadOnly ? 'KILL' : 'TERM', sudoEnv);
  if (!isReadOnly) setTimeout(() => signalAll(tree, 'KILL', sudoEnv), TIDY_UP_MS).unref();
}

/** execa's own buffer would end a program that prints too much, and keep the start of its output. */
function collectOutput(pipe: Socket): OutputBuffer {
  const buffer = new OutputBuffer();
  let lineLength = 0;
  pipe.setEncoding('utf8').on('data', (chunk: string | Buffer) => {
    if (typeof chunk !== 'string') return;
    buffer.add(chunk);
    lineLength = chunk.includes('\n') ? 0 : lineLength + chunk.length;
    if (lineLength <= MAX_LINE) return;
    // execa would keep an endless line in memory. This break is no string, so only its lines see it.
    lineLength = 0;
    pipe.emit('data', Buffer.from('\n'));
  });
  return buffer;
}

/** Waits until the program has ended and its output is read, or until the abort. */
async function waitForEnd(child: Subprocess, name: string, options: ProcessOptions): Promise<void> {
  const { signal, onLine } = options;
  let isWaiting = true;
  const forwardLines = async (from: Stream): Promise<void> => {
    for await (const line of child.iterable({ from })) if (isWaiting) onLine?.(String(line), from);
  };
  let listener: Disposable | undefined;
  await new Promise((resolve, reject) => {
    Promise.all(onLine ? [forwardLines('stdout'), forwardLines('stderr')] : [child]).then(resolve, reject);
    // setImmediate lets a busy event loop read what is already in the pipes.
    child.once('exit', () => setTimeout(() => setImmediate(resolve), DRAIN_MS).unref());
    const abort = (): void => {
      if (child.pid && child.exitCode === null && child.signalCode === null) endTree(child.pid, name, options);
      resolve(undefined);
    };
    listener = signal && addAbortListener(signal, abort);
  });
  isWaiting = false;
  listener?.[Symbol.dispose]();
}

/** Runs a program on this machine, as `Host.run` describes. On abort it gets some time to tidy up. */
export async function runProcess([name = '', ...args]: readonly string[], options: ProcessOptions): Promise<RunResult> {
  const { env, cwd, inputFile, signal } = options;
  // Imported only now, since many commands start no program.
  const { execa } = await import('execa');
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };
  if ([name, ...args].some((word) => word.includes('\0')))
    return notStarted(name, 'an argument holds a null byte', options);
  const stdin = (options.input ?? inputFile) === undefined ? 'ignore' : 'pipe';
  const child = execa(name, args, { env, extendEnv: false, cwd, stdin, buffer: false, reject: false });
  if (child.pid === undefined) return notStarted(name, await child, options);

  const pipes = [child.stdout, child.stderr] as [Socket, Socket];
  const [stdout, stderr] = [collectOutput(pipes[0]), collectOutput(pipes[1])];
  const input = inputFile === undefined ? options.input : createReadStream(inputFile);
  // A program may end without reading its input.
  child.stdin?.on('error', () => {});
  if (typeof input !== 'object') child.stdin?.end(input ?? '');
  else if (child.stdin) input.on('error', () => child.stdin?.end()).pipe(child.stdin);
  await waitForEnd(child, name, options);

  // Whatever still runs may go on writing, but no longer keeps this process alive.
  child.unref();
  child.stdin?.destroy();
  for (const pipe of pipes) pipe.removeAllListeners('data').resume().unref();
  return { exitCode: child.exitCode, stdout: stdout.getText(), stderr: stderr.getText() };
}
