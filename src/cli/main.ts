import { setMaxListeners } from 'node:events';
import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { getErrorCode } from '../model/errors.ts';
import { describeFileError } from '../spec/text-file.ts';
import { print } from '../ui/print.ts';
import { formatFindings } from '../ui/reports/finding.ts';
import type { Terminal } from '../ui/terminal.ts';
import { createTerminal, EXIT_CODES } from '../ui/terminal.ts';
import { runProgram } from './program.ts';

/** When stdout is a file, Node's own stream reports a partial write to a full disk as a success. */
function openStandardOutput(): Terminal['stream'] {
  if (process.stdout.isTTY || !fstatSync(1).isFile()) return process.stdout;
  return new Writable({
    write(chunk: Buffer, _, done): void {
      try {
        writeFileSync(1, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

function listenForInterrupts(): AbortSignal {
  const controller = new AbortController();
  // Every command that runs on a node adds a listener, and Node warns when there are more than ten.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT_CODES.interrupted) : controller.abort()));
  }
  return controller.signal;
}

/** A closed pipe, as after `| head`, is no reason to stop halfway through a change. */
const isClosedPipe = (error: unknown): boolean => ['EPIPE', 'EIO', 'ECONNRESET'].includes(getErrorCode(error) ?? '');

function watchForLostOutput(stdout: NodeJS.WritableStream): void {
  const onError = (error: unknown): void => {
    if (!isClosedPipe(error)) process.exitCode = EXIT_CODES.failed;
  };
  for (const stream of new Set<NodeJS.WritableStream>([stdout, process.stdout, process.stderr]))
    stream.on('error', onError);
  stdout.once('error', (error) => {
    if (isClosedPipe(error)) return;
    const message = `The output is not complete: ${describeFileError(error)}.`;
    const fix = 'Do not use the output. Fix the cause, and run the command again.';
    print(process.stderr, formatFindings([{ id: 'unwritable-output', severity: 'error', message, fix }]));
  });
}

/** Node exits with code 0 when its event loop is empty, even in the middle of a command. */
function failIfAbandoned<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('The command stopped before it had finished.'));
    process.once('beforeExit', fail);
    work.then(resolve, reject).finally(() => process.off('beforeExit', fail));
  });
}

export async function main(args: readonly string[]): Promise<void> {
  const stdout = openStandardOutput();
  watchForLostOutput(stdout);
  // npm runs scripts in the package's folder, not in the user's working directory.
  const { npm_lifecycle_event: script, npm_package_name: packageName, INIT_CWD } = process.env;
  if (script === 'start' && packageName === 'kubeusher' && INIT_CWD) process.chdir(INIT_CWD);

  const wantsJson = args.includes('--json');
  const stream = wantsJson ? process.stderr : stdout;
  const canAsk = stream.isTTY === true && process.stdin.isTTY === true;
  const work = runProgram(args, createTerminal(stream, listenForInterrupts(), canAsk));
  const report = await failIfAbandoned(work).catch(async (error: unknown) =>
    (await import('./failure.ts')).reportFailure(error),
  );
  if (report === undefined) return;
  if (wantsJson) stdout.write(`${JSON.stringify({ formatVersion: 1, ...report.data }, null, 2)}\n`);
  else if (report.output !== undefined) stdout.write(report.output);
  else print(stdout, report.lines);
  print(process.stderr, formatFindings(report.problems ?? []));
  process.exitCode ||= report.exitCode;
}
