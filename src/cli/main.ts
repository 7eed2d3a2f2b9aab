import { setMaxListeners } from 'node:events';
import { CommanderError } from 'commander';
import { withoutSecrets } from '../engine/log.ts';
import { errorCode, errorMessage, InputError, Interrupted } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { standardOutput } from '../operations/standard-input.ts';
import { fileErrorCause } from '../spec/text-file.ts';
import { print } from '../ui/print.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { EXIT, type Report } from '../ui/terminal.ts';
import { runProgram } from './program.ts';

function failure(exitCode: number, finding: Omit<Finding, 'severity'>): Report {
  // A parser or a program may have quoted its input.
  const { message, evidence } = finding;
  const findings: Finding[] = [
    { severity: 'error', ...finding, message: withoutSecrets(message), evidence: evidence && withoutSecrets(evidence) },
  ];
  return { exitCode, data: { findings }, lines: [], problems: findings };
}

function reportOf(error: unknown): Report {
  if (error instanceof InputError)
    return failure(EXIT.usage, { id: error.id, message: error.message, fix: error.fix, ...error.place });
  if (error instanceof Interrupted) {
    return failure(EXIT.interrupted, {
      id: 'interrupted',
      message: error.message,
      fix: 'Run it again to go on: what is done is kept.',
    });
  }
  if (error instanceof CommanderError) {
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace('\n', ' ');
    return failure(EXIT.usage, { id: 'usage', message, fix: 'See kubeusher --help.' });
  }
  const { syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall === 'uv_cwd') {
    const message = 'The current folder no longer exists.';
    return failure(EXIT.usage, { id: 'unreadable-file', message, fix: 'Change to one that does.' });
  }
  if (path !== undefined && syscall?.startsWith('spawn') === false) {
    const message = `Cannot use it: ${fileErrorCause(error)}.`;
    return failure(EXIT.usage, { id: 'unreadable-file', message, fix: 'Mend that, and run it again.', file: path });
  }
  const fix = 'This is a fault in kubeusher. Run it again with KUBEUSHER_DEBUG=1, and report what that prints.';
  const evidence = process.env.KUBEUSHER_DEBUG && error instanceof Error ? error.stack : undefined;
  return failure(EXIT.failed, { id: 'internal-error', message: errorMessage(error), fix, evidence });
}

function listenForInterrupts(): AbortSignal {
  const controller = new AbortController();
  // Each command that runs on a node listens, and Node would warn from the eleventh.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}

/** A reader that has gone, as after `| head`, is no reason to stop halfway through a change. */
const hasReaderGone = (error: unknown): boolean => ['EPIPE', 'EIO', 'ECONNRESET'].includes(errorCode(error) ?? '');

function watchForLostOutput(stdout: NodeJS.WritableStream): void {
  const onError = (error: unknown): void => {
    if (!hasReaderGone(error)) process.exitCode = EXIT.failed;
  };
  for (const stream of new Set<NodeJS.WritableStream>([stdout, process.stdout, process.stderr]))
    stream.on('error', onError);
  stdout.once('error', (error) => {
    if (hasReaderGone(error)) return;
    const message = `The output is not complete: ${fileErrorCause(error)}.`;
    const fix = 'Do not use it. Mend that, and run it again.';
    print(process.stderr, findingLines([{ id: 'unwritable-output', severity: 'error', message, fix }]));
  });
}

/** Node ends with exit code 0 when it has nothing left to wait for, even in the middle of a command. */
function failIfAbandoned<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('The command stopped before it had finished.'));
    process.once('beforeExit', fail);
    work.then(resolve, reject).finally(() => process.off('beforeExit', fail));
  });
}

export async function main(args: readonly string[]): Promise<void> {
  const stdout = standardOutput();
  watchForLostOutput(stdout);
  // npm runs its scripts in the package's folder, which is not where the user stands.
  const { npm_lifecycle_event: script, npm_package_name: owner, INIT_CWD } = process.env;
  if (script === 'start' && owner === 'kubeusher' && INIT_CWD) process.chdir(INIT_CWD);

  const wantsJson = args.includes('--json');
  const stream = wantsJson ? process.stderr : stdout;
  const canAsk = stream.isTTY === true && process.stdin.isTTY === true;
  const work = runProgram(args, { stream, canAsk, signal: listenForInterrupts() });
  const report = await failIfAbandoned(work).catch(reportOf);
  if (report === undefined) return;
  if (wantsJson) stdout.write(`${JSON.stringify({ formatVersion: 1, ...report.data }, null, 2)}\n`);
  else print(stdout, report.lines);
  print(process.stderr, findingLines(report.problems ?? []));
  process.exitCode ||= report.exitCode;
}
