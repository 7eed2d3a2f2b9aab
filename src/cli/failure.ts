import { CommanderError } from 'commander';
import { withoutSecrets } from '../engine/log.ts';
import { getErrorMessage, InputError, InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { describeFileError } from '../spec/text-file.ts';
import type { Report } from '../ui/terminal.ts';
import { EXIT } from '../ui/terminal.ts';

function buildReport(exitCode: number, finding: Omit<Finding, 'severity'>): Report {
  // A parser or a program may have quoted its input.
  const { message, evidence } = finding;
  const findings: Finding[] = [
    { severity: 'error', ...finding, message: withoutSecrets(message), evidence: evidence && withoutSecrets(evidence) },
  ];
  return { exitCode, data: { findings }, lines: [], problems: findings };
}

/** Turns whatever a command has thrown into one message, without a stack trace. */
export function reportFailure(error: unknown): Report {
  if (error instanceof InputError)
    return buildReport(EXIT.usage, { id: error.id, message: error.message, fix: error.fix, ...error.place });
  if (error instanceof InterruptedError) {
    return buildReport(EXIT.interrupted, {
      id: 'interrupted',
      message: error.message,
      fix: 'Run it again to go on: what is done is kept.',
    });
  }
  if (error instanceof CommanderError) {
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace('\n', ' ');
    return buildReport(EXIT.usage, { id: 'usage', message, fix: 'See kubeusher --help.' });
  }
  const { syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall === 'uv_cwd') {
    const message = 'The current folder no longer exists.';
    return buildReport(EXIT.usage, { id: 'unreadable-file', message, fix: 'Change to one that does.' });
  }
  if (path !== undefined && syscall?.startsWith('spawn') === false) {
    const message = `Cannot use it: ${describeFileError(error)}.`;
    return buildReport(EXIT.usage, { id: 'unreadable-file', message, fix: 'Mend that, and run it again.', file: path });
  }
  const fix = 'This is a fault in kubeusher. Run it again with KUBEUSHER_DEBUG=1, and report what that prints.';
  const evidence = process.env.KUBEUSHER_DEBUG && error instanceof Error ? error.stack : undefined;
  return buildReport(EXIT.failed, { id: 'internal-error', message: getErrorMessage(error), fix, evidence });
}
