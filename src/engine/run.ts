import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Host, RunOptions, RunResult } from '../host/host.ts';
import type { Cluster } from '../model/cluster.ts';
import { type Command, formatCommand } from '../model/command.ts';
import type { Finding } from '../model/finding.ts';
import type { PlannedFile } from '../model/plan.ts';
import { readTextFile } from '../spec/text-file.ts';
import type { ConnectedNode } from './connected-node.ts';
import type { ApiEndpoint, ApiProbe } from './kubeconfig/api-endpoint.ts';
import { type Log, withoutSecrets } from './log.ts';
import type { Journal } from './state/journal.ts';
import type { StateStore } from './state/state-store.ts';
import { runWithFilledArguments } from './steps/fill-arguments.ts';
import { runClearOfLocalCharts } from './steps/helm-directory.ts';

/** What is there before anything is changed. */
export interface ClusterContext {
  /** Where commands go: the workstation, or within a step that step's node. */
  host: Host;
  workstation: Host;
  /** The nodes that were reached, by name. */
  sites: ReadonlyMap<string, ConnectedNode>;
  folder: string;
  /** Stand in for files that the folder lacks, where it is not brought up to date first. */
  planned?: readonly PlannedFile[];
  journal: Journal;
  /** The user's kubeconfig files; the first one is written. */
  kubeconfigs: readonly string[];
  signal: AbortSignal;
  /** `way` is found once in a run. */
  api: { probe: ApiProbe; way?: ApiEndpoint };
}

/** What every step of one `apply` or `destroy` shares. */
export interface RunContext extends ClusterContext {
  cluster: Cluster;
  ledgers: StateStore;
  log: Log;
  stepLimitMs: number;
  /** The pause between two looks at a state that takes time. */
  pollMs: number;
}

/** One step under way. Its signal also ends at the time limit. */
export interface StepContext extends RunContext {
  /** Shows a line as the step's progress. */
  report(line: string): void;
  /** What its programs have printed. */
  output: string[];
  startedAt: number;
}

/** A step cannot reach its state, for the reason in the message. */
export class StepError extends Error {}

/** A host did not answer, which says nothing about its state. */
export class HostLost extends StepError {}

/** For a `catch` before the first step. */
export function asUnreachable(error: unknown): Finding[] {
  if (!(error instanceof HostLost)) throw error;
  return [{ id: 'unreachable-host', severity: 'error', message: error.message, fix: 'Check that the host is up.' }];
}

const KEPT_LINES = 2000;

/** The same, with its commands going to that node. */
export function on<T extends ClusterContext>(run: T, node: string | null): T {
  const host = node === null ? run.workstation : run.sites.get(node)?.host;
  if (host === undefined) throw new StepError(`The node ${node} has no host that was reached.`);
  return { ...run, host };
}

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

/** A file of the folder as it is on disk, with the user's edits. */
export function folderText({ folder, planned }: Pick<RunContext, 'folder' | 'planned'>, file: string): string {
  const text = readTextFile(resolve(folder, file)) ?? planned?.find(({ path }) => path === file)?.text ?? null;
  if (text === null) throw new StepError(`${file} is missing from the folder.`);
  return text;
}

/** One of kubeusher's own small scripts. The name is its `$0`, and so stands in its messages. */
export function ownScript(name: string, text: string, args: readonly string[], root = true): Command {
  return { argv: ['sh', '-c', text, name, ...args], root };
}
