import { CommanderError } from 'commander';
import { hideOutputSecrets } from '../engine/log.ts';
import { escapeLeadingDash, formatOwnCommand } from '../engine/own-command.ts';
import { FORMAT_NAMES, peekAtFile, recogniseConfig } from '../importers/recognise-config.ts';
import { getErrorMessage, InputError, InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { describeFileError } from '../spec/text-file.ts';
import type { Report } from '../ui/terminal.ts';
import { EXIT_CODES } from '../ui/terminal.ts';

function buildReport(exitCode: number, finding: Omit<Finding, 'severity'>): Report {
  // A parser or an external command may have quoted its input, including secrets.
  const { message, evidence } = finding;
  const findings: Finding[] = [
    {
      severity: 'error',
      ...finding,
      message: hideOutputSecrets(message),
      evidence: evidence && hideOutputSecrets(evidence),
    },
  ];
  return { exitCode, data: { findings }, lines: [], problems: findings };
}

/** The first key that a spec lacks says little to someone who has passed another tool's config to `-f`. */
function describeInputError({ id, message, fix, place }: InputError): Omit<Finding, 'severity'> {
  const { file = '' } = place;
  const format = /^invalid-(spec|yaml)$/.test(id) ? recogniseConfig(file, peekAtFile(file) ?? '') : undefined;
  if (format === undefined) return { id, message, fix, ...place };
  const command = formatOwnCommand('import', escapeLeadingDash(file));
  return {
    id,
    message: `This is ${FORMAT_NAMES[format]}, and not a spec.`,
    fix: `To turn it into a spec, run:\n$ ${command}`,
    file,
  };
}

/** Turns whatever a command has thrown into one message, without a stack trace. */
export function reportFailure(error: unknown): Report {
  if (error instanceof InputError) return buildReport(EXIT_CODES.usage, describeInputError(error));
  if (error instanceof InterruptedError)
    return buildReport(EXIT_CODES.interrupted, { id: 'interrupted', message: error.message, fix: error.fix });
  if (error instanceof CommanderError) {
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace('\n', ' ');
    return buildReport(EXIT_CODES.usage, { id: 'usage', message, fix: 'See kubeusher --help.' });
  }
  const { syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall === 'uv_cwd') {
    const message = 'The current folder no longer exists.';
    return buildReport(EXIT_CODES.usage, { id: 'unreadable-file', message, fix: 'Change to a folder that exists.' });
  }
  if (path !== undefined && syscall?.startsWith('spawn') === false) {
    const message = `Cannot access this path: ${describeFileError(error)}.`;
    return buildReport(EXIT_CODES.usage, {
      id: 'unreadable-file',
      message,
      fix: 'Fix that, and run the command again.',
      file: path,
    });
  }
  const fix = 'This is a bug in kubeusher. Run the command again with KUBEUSHER_DEBUG=1, and report the output.';
  const evidence = process.env.KUBEUSHER_DEBUG && error instanceof Error ? error.stack : undefined;
  return buildReport(EXIT_CODES.failed, { id: 'internal-error', message: getErrorMessage(error), fix, evidence });
}
