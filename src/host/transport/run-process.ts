import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { errorCode, errorMessage } from '../../model/errors.ts';
import type { RunOptions, RunResult } from '../host.ts';
import { OutputBuffer } from './output-buffer.ts';
import { signalAll, signalTree } from './process-tree.ts';

export type Stream = 'stdout' | 'stderr';

export interface ProcessOptions extends Omit<RunOptions, 'onLine' | 'input'> {
  env: NodeJS.ProcessEnv;
  onLine?: (line: string, stream: Stream) => void;
  /** With a stream, stdin stays open until that ends, or the program does. */
  input?: string | Readable;
}

const TIDY_UP_MS = 5000;
/** How long to wait for the pipes of a program that has ended. A daemon that it started may hold them for good. */
const DRAIN_MS = 250;

const ABORTED: RunResult = { exitCode: null, stdout: '', stderr: '' };

/** As a shell reports it. */
function notStarted(name: string, error: unknown, { cwd, onLine }: ProcessOptions): RunResult {
  const noFolder = cwd !== undefined && !existsSync(cwd);
  const missing = !noFolder && errorCode(error) === 'ENOENT';
  const cause = missing ? 'command not found' : (errorCode(error) ?? errorMessage(error));
  const line = noFolder ? `${cwd}: no such folder` : `${name}: ${cause}`;
  onLine?.(line, 'stderr');
  return { exitCode: missing ? 127 : 126, stdout: '', stderr: `${line}\n` };
}

function endTree(pid: number, sudoEnv: NodeJS.ProcessEnv | undefined): void {
  const tree = signalTree(pid, 'TERM', sudoEnv);
  setTimeout(() => signalAll(tree, 'KILL', sudoEnv), TIDY_UP_MS).unref();
}

type Child = Pick<ChildProcess, 'exitCode' | 'signalCode' | 'stdin' | 'stdout' | 'stderr' | 'once' | 'unref'>;

async function follow(child: Child, { input, signal, onLine }: ProcessOptions, end: () => void): Promise<RunResult> {
  const collect = (stream: Stream): OutputBuffer => {
    const buffer = new OutputBuffer(onLine && ((line) => onLine(line, stream)));
    child[stream]?.setEncoding('utf8').on('data', (chunk: string) => buffer.add(chunk));
    return buffer;
  };
  const [stdout, stderr] = [collect('stdout'), collect('stderr')];
  // A program may end without reading its input.
  child.stdin?.on('error', () => {});
  if (typeof input !== 'object') child.stdin?.end(input ?? '');
  else if (child.stdin !== null) input.on('error', () => child.stdin?.end()).pipe(child.stdin);

  const exitCode = await new Promise<number | null>((resolve) => {
    let drain: NodeJS.Timeout | undefined;
    const finish = (code: number | null): void => {
      clearTimeout(drain);
      signal?.removeEventListener('abort', abort);
      resolve(code);
    };
    const abort = (): void => {
      if (child.exitCode === null && child.signalCode === null) end();
      finish(child.exitCode);
    };
    signal?.addEventListener('abort', abort);
    child.once('close', finish);
    child.once('exit', (code) => {
      // setImmediate lets a busy event loop read what is already in the pipes.
      drain = setTimeout(() => setImmediate(finish, code), DRAIN_MS).unref();
    });
  });

  // Whatever still runs may go on writing, but no longer keeps this process alive.
  child.unref();
  child.stdin?.destroy();
  for (const stream of [child.stdout, child.stderr]) (stream as Socket).removeAllListeners('data').resume().unref();
  return { exitCode, stdout: stdout.end(), stderr: stderr.end() };
}

/** Runs a program on this machine, as `Host.run` describes. On abort it gets some time to tidy up. */
export async function runProcess([name = '', ...args]: readonly string[], options: ProcessOptions): Promise<RunResult> {
  const { env, cwd, inputFile, signal } = options;
  const { execa } = await import('execa');
  if (signal?.aborted) return { ...ABORTED };
  if ([name, ...args].some((word) => word.includes('\0')))
    return notStarted(name, 'an argument holds a null byte', options);
  const stdin = (options.input ?? inputFile) === undefined ? 'ignore' : 'pipe';
  const child = execa(name, args, { env, extendEnv: false, cwd, stdin, buffer: false, reject: false });
  const { pid } = child;
  if (pid === undefined) return notStarted(name, await child, options);
  const input = inputFile === undefined ? options.input : createReadStream(inputFile);
  return follow(child, { ...options, input }, () => endTree(pid, name === 'sudo' ? env : undefined));
}

/** Runs a program that only reads, and kills it on abort. Not with execa, whose import takes longer than all probes. */
export async function runProbe(
  [name = '', ...args]: readonly string[],
  options: Pick<ProcessOptions, 'env' | 'signal'>,
): Promise<RunResult> {
  if (options.signal?.aborted) return { ...ABORTED };
  const child = spawn(name, args, { env: options.env, stdio: ['ignore', 'pipe', 'pipe'] });
  const { pid } = child;
  if (pid === undefined) return notStarted(name, (await once(child, 'error'))[0], options);
  return follow(child, options, () => signalTree(pid, 'KILL'));
}
