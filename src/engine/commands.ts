import { existsSync } from 'node:fs';
import type { RunOptions, RunResult } from '../host/host.ts';
import { type Command, formatCommand } from '../model/command.ts';
import type { ClusterContext, StepContext } from './context.ts';
import { HostLost, StepError } from './errors.ts';
import { withoutSecrets } from './log.ts';
import { runWithFilledArguments } from './steps/fill-arguments.ts';
import { runClearOfLocalCharts } from './steps/helm-directory.ts';

const KEPT_LINES = 2000;

export function record(attempt: StepContext, line: string): string {
  const safe = withoutSecrets(line);
  attempt.log.write(safe);
  if (attempt.output.push(safe) > KEPT_LINES) attempt.output.shift();
  return safe;
}

async function send(run: ClusterContext, command: Command, options?: RunOptions): Promise<RunResult> {
  const { host, workstation, folder, signal } = run;
  // The checks before a first apply run before there is a folder.
  const cwd = host === workstation && existsSync(folder) ? folder : undefined;
  const start = (filled: Command): Promise<RunResult> =>
    runClearOfLocalCharts(filled, cwd, (placed, where) => host.run(placed, { ...options, cwd: where, signal }));
  const result = await (host === workstation ? runWithFilledArguments(run, command, start) : start(command));
  if (!result.isLost) return result;
  const said = withoutSecrets(result.stderr.trim().split('\n').at(-1) ?? '');
  throw new HostLost(
    said.startsWith('Cannot reach') ? said : `The connection to ${host.name} was lost. ${said}`.trim(),
  );
}

/** For a command that acts: its output is logged and shown. */
export function execute(
  attempt: StepContext,
  command: Command,
  input?: string,
  shown = formatCommand(command),
): Promise<RunResult> {
  attempt.log.write(`$ ${shown}`);
  const onLine = (line: string): void => {
    if (line.trim() !== '') attempt.report(record(attempt, line));
  };
  return send(attempt, command, { input, onLine });
}

/** The same, for one whose failure ends the step. */
export async function runOrFail(attempt: StepContext, command: Command, input?: string, shown?: string): Promise<void> {
  const result = await execute(attempt, command, input, shown);
  if (result.exitCode !== 0) throw new StepError(complaintOf(command, result, true));
}

/** For a command that answers: its output can be a key or a Secret, and goes nowhere. */
export function query(run: ClusterContext, command: Command, input?: string): Promise<RunResult> {
  return send(run, command, { input });
}

/** What the command prints, if it succeeds. */
export async function outputOf(run: ClusterContext, command: Command): Promise<string> {
  const result = await query(run, command);
  if (result.exitCode !== 0) throw new StepError(complaintOf(command, result));
  return result.stdout;
}

/** The line that best says why a program failed. */
export function complaintOf(command: Command, { exitCode, stdout, stderr }: RunResult, isStdoutSafe = false): string {
  const lines = withoutSecrets(`${isStdoutSafe ? stdout : ''}\n${stderr}`)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const first = lines.findIndex((line) => /^(\[?error\b|fata|The \w+ .{0,260}is invalid)/i.test(line));
  // After a colon, kubectl quotes the object and gives the cause on a later line.
  const cause =
    lines[first]?.endsWith(':') && lines.slice(first).find((line) => /^(\* |(from server )?for: )/.test(line));
  const said = cause ? `${lines[first]} ${cause}` : lines.at(first);
  const ended = exitCode === null ? 'was ended by a signal' : `exited with ${exitCode}`;
  return said === undefined
    ? `${formatCommand(command).replace(/(.{100})[\s\S]+/, '$1…')} ${ended}.`
    : said.slice(0, 600);
}
