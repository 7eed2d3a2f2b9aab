import { existsSync } from 'node:fs';
import type { RunOptions, RunResult } from '../host/host.ts';
import { type Command, formatCommand } from '../model/command.ts';
import type { ClusterContext, StepContext } from './context.ts';
import { HostLostError, StepError } from './errors.ts';
import { hideOutputSecrets } from './log.ts';
import { runWithFilledArguments } from './steps/fill-arguments.ts';
import { runAvoidingLocalCharts } from './steps/helm-directory.ts';

const MAX_OUTPUT_LINES = 2000;

/** Hides the secrets in a line, adds it to the log and to the step's output, and returns it. */
export function recordOutput(context: StepContext, line: string): string {
  const redacted = hideOutputSecrets(line);
  context.log.write(redacted);
  if (context.output.push(redacted) > MAX_OUTPUT_LINES) context.output.shift();
  return redacted;
}

async function send(context: ClusterContext, command: Command, options?: RunOptions): Promise<RunResult> {
  const { host, workstation, folder, signal } = context;
  // The folder does not exist yet during the checks of a first `apply`.
  const cwd = host === workstation && existsSync(folder) ? folder : undefined;
  const start = (filled: Command): Promise<RunResult> =>
    runAvoidingLocalCharts(filled, cwd, (finalCommand, directory) =>
      host.run(finalCommand, { ...options, cwd: directory, signal }),
    );
  const result = await (host === workstation ? runWithFilledArguments(context, command, start) : start(command));
  if (!result.isLost) return result;
  const message = hideOutputSecrets(result.stderr.trim().split('\n').at(-1) ?? '');
  throw new HostLostError(
    message.startsWith('Cannot reach') ? message : `The connection to ${host.name} was lost. ${message}`.trim(),
  );
}

/** Runs a command that changes something. Its output is logged and shown. */
export function execute(
  context: StepContext,
  command: Command,
  input?: string,
  displayLine = formatCommand(command),
): Promise<RunResult> {
  context.log.write(`$ ${displayLine}`);
  const onLine = (line: string): void => {
    if (line.trim() !== '') context.report(recordOutput(context, line));
  };
  return send(context, command, { input, onLine });
}

/** Like `execute`, but fails the step if the command fails. */
export async function runOrFail(
  context: StepContext,
  command: Command,
  input?: string,
  displayLine?: string,
): Promise<void> {
  const result = await execute(context, command, input, displayLine);
  if (result.exitCode !== 0) throw new StepError(findFailureCause(command, result, true));
}

/** Runs a command without logging or showing its output, which can be a key or a Secret. */
export function query(context: ClusterContext, command: Command, input?: string): Promise<RunResult> {
  return send(context, command, { input });
}

/** Like `query`, but returns only standard output, and throws if the command fails. */
export async function queryOutput(context: ClusterContext, command: Command): Promise<string> {
  const result = await query(context, command);
  if (result.exitCode !== 0) throw new StepError(findFailureCause(command, result));
  return result.stdout;
}

/** Returns the line of output that best explains why a command failed. */
export function findFailureCause(
  command: Command,
  { exitCode, stdout, stderr }: RunResult,
  isStdoutSafe = false,
): string {
  const lines = hideOutputSecrets(`${isStdoutSafe ? stdout : ''}\n${stderr}`)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const first = lines.findIndex((line) => /^(\[?error\b|fata|The \w+ .{0,260}is invalid)/i.test(line));
  // After a colon, kubectl quotes the object and gives the cause on a later line.
  const cause =
    lines[first]?.endsWith(':') && lines.slice(first).find((line) => /^(\* |(from server )?for: )/.test(line));
  const message = cause ? `${lines[first]} ${cause}` : lines.at(first);
  const exitDescription = exitCode === null ? 'was ended by a signal' : `exited with ${exitCode}`;
  return message === undefined
    ? `${formatCommand(command).replace(/(.{100})[\s\S]+/, '$1…')} ${exitDescription}.`
    : message.slice(0, 600);
}
