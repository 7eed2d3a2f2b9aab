import { escapeLeadingDash, formatOwnCommand } from '../../engine/own-command.ts';
import { InterruptedError } from '../../model/errors.ts';
import type { ApplyOptions } from '../../operations/apply/job.ts';

/** Formats the command line that continues a run, with the flags that the run had. */
export function formatResumeCommand(name: 'apply' | 'destroy', options: ApplyOptions & { json?: boolean }): string {
  const { file, dryRun, yes, prune, step, wait, json, claim = [] } = options;
  const switches = {
    '--dry-run': dryRun,
    '--yes': yes,
    '--prune': prune,
    '--step': step,
    '--no-wait': wait === false,
    '--json': json,
  };
  return formatOwnCommand(
    name,
    ...(file === undefined ? [] : ['-f', escapeLeadingDash(file)]),
    ...Object.entries(switches).flatMap(([flag, isSet]) => (isSet ? flag : [])),
    ...(claim.length === 0 ? [] : ['--claim', ...claim]),
  );
}

export const formatResumeAdvice = (resume: string): string => `Finished steps are kept. To continue, run:\n$ ${resume}`;

/** Makes Ctrl-C during `work` print the command that resumes it. */
export function withResumeCommand<Result>(resume: string, work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) =>
    Promise.reject(error instanceof InterruptedError ? new InterruptedError(formatResumeAdvice(resume)) : error),
  );
}
