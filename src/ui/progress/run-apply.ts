import type { Finding } from '../../model/finding.ts';
import type { ApplyOptions } from '../../operations/apply/job.ts';
import { apply } from '../../operations/apply.ts';
import type { Prompter } from '../../operations/context.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { BLANK, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { reportApply, watchApply } from '../reports/apply.ts';
import { formatFixLines } from '../reports/finding.ts';
import { importWithInk } from '../screens/environment.ts';
import { canDrawScreens, type Report, type Terminal } from '../terminal.ts';
import { fitFailure, formatFailure } from './failure-screen.ts';
import { formatResumeAdvice, formatResumeCommand, withResumeCommand } from './resume.ts';

async function showLog(path: string, terminal: Terminal): Promise<void> {
  const lines = (readTextFile(path) ?? '')
    .trimEnd()
    .split('\n')
    .map((text): Line => ({ text, tone: /^(\S+: )?== /.test(text) ? 'heading' : undefined }));
  if (!canDrawScreens(terminal)) return print(terminal.stream, [BLANK, ...lines, BLANK]);
  const { runLogScreen } = await importWithInk(() => import('./log-screen.tsx'));
  await runLogScreen(path, lines, terminal.signal);
}

/** Shows a failure, and returns whether the user wants to try again. */
async function offerRetry(
  errors: readonly Finding[],
  log: string,
  terminal: Terminal,
  prompter: Prompter,
): Promise<boolean> {
  const { lines, isWhole } = fitFailure(errors, terminal.stream);
  print(terminal.stream, [...lines, BLANK]);
  const choices = [
    { value: 'retry', label: 'Retry', hint: 'Finished steps are skipped' },
    ...(isWhole ? [] : [{ value: 'advice', label: 'Show all the advice', hint: 'It does not fit on this screen' }]),
    { value: 'log', label: 'Show the full log', hint: 'Every command and its output' },
    { value: 'quit', label: 'Quit', hint: 'You can continue later' },
  ];
  for (;;) {
    const choice = await prompter.choose('What now?', choices);
    if (choice === 'log') await showLog(log, terminal);
    else if (choice === 'advice') print(terminal.stream, [BLANK, ...formatFailure(errors), BLANK]);
    else return choice === 'retry';
  }
}

async function applyUntilDone(
  options: ApplyOptions & { json?: boolean },
  terminal: Terminal,
  resume: string,
): Promise<Report> {
  const result = await apply(options, watchApply(terminal, options));
  const report = reportApply(result);
  const { prompter } = terminal;
  const errors = report.problems ?? [];
  // A reboot that the user has put off is no failure to retry.
  const hasFailed = errors.some(({ id }) => id !== 'reboot-needed');
  if (result.end !== 'executed' || !hasFailed || prompter === undefined || options.yes || options.json) return report;
  print(terminal.stream, report.lines);
  const log = result.log ?? '';
  if (await offerRetry(errors, log, terminal, prompter))
    // The first attempt has closed its connections.
    return applyUntilDone({ ...options, retries: result.job }, { ...terminal, workstation: undefined }, resume);
  const lines = [BLANK, { text: `The log is ${log}` }, ...formatFixLines(formatResumeAdvice(resume), 0)];
  return { ...report, lines, problems: [] };
}

/** Runs `apply`. If it fails while someone is at the terminal, it offers to try again. */
export function runApply(options: ApplyOptions, terminal: Terminal): Promise<Report> {
  const resume = formatResumeCommand('apply', options);
  return withResumeCommand(resume, applyUntilDone(options, terminal, resume));
}
