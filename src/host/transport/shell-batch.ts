import { type Command, formatShellLine, quoteShellWord } from '../../model/command.ts';
import type { BatchedCommand, BatchOptions, RunOptions, RunResult } from '../host.ts';
import { createFrameReader, FRAME_FUNCTIONS, formatSendFrames, LINE_TAG } from './frames.ts';

/** The time limit, measured from when the commands start. A command that takes longer has no result. */
const BATCH_LIMIT_MS = 10_000;
const STARTED = `${LINE_TAG}-started`;

/** Runs shell text, in which the function `as_wanted` runs its arguments as root if `root` is set. */
export type RunShell = (text: string, root: boolean, options: RunOptions) => Promise<RunResult>;

function formatInvocation({ argv, env = {} }: Command): string {
  return formatShellLine(['env', ...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...argv]);
}

/**
 * Commands for the same user share a shell, so that sudo runs once. The shell reads them and their inputs from stdin.
 */
function formatSharedShell(commands: readonly BatchedCommand[], all: readonly BatchedCommand[]): string {
  const jobs = commands.map((job) => {
    const id = all.indexOf(job);
    const pipeInput = job.input === undefined ? '' : `printf %s ${quoteShellWord(job.input)} | `;
    return `job${id}() { ${pipeInput}${formatInvocation(job.command)}; }\n${formatSendFrames(`capture ${id} job${id}`, id)} &`;
  });
  const script = `{${FRAME_FUNCTIONS}${jobs.join('\n')}\nwait\nexit 0\n}\n`;
  return `printf %s ${quoteShellWord(script)} | ${commands[0]?.command.root ? 'as_wanted ' : ''}env "PATH=$PATH" sh`;
}

/** Implements `Host.runBatch` for any host that has a shell. */
export async function runShellBatch(
  runShell: RunShell,
  commands: readonly BatchedCommand[],
  { signal, isFirstAlone = false, limitMs = BATCH_LIMIT_MS }: BatchOptions = {},
): Promise<(RunResult | undefined)[]> {
  const [first, rest] = [commands.slice(0, Number(isFirstAlone)), commands.slice(Number(isFirstAlone))];
  const byUser = [rest.filter(({ command }) => command.root), rest.filter(({ command }) => !command.root)];
  const lines = [
    ...first.map((job) => `${formatSharedShell([job], commands)} || exit`),
    `echo ${STARTED}`,
    ...byUser.filter((jobs) => jobs.length > 0).map((jobs) => `${formatSharedShell(jobs, commands)} &`),
    'wait',
  ];
  const results = commands.map((): RunResult | undefined => undefined);
  const readFrames = createFrameReader();
  const limit = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const onLine = (line: string): void => {
    if (line === STARTED) timer = setTimeout(() => limit.abort(), limitMs);
    for (const { id, bytes, program } of readFrames(line))
      if (program) results[id] = { ...program, stdout: program.stdout.toString(), stderr: bytes.toString() };
  };
  const session = await runShell(
    `(\n${lines.join('\n')}\n)`,
    commands.some(({ command }) => command.root),
    { onLine, signal: signal ? AbortSignal.any([signal, limit.signal]) : limit.signal },
  );
  clearTimeout(timer);
  // If the first command never ran or was interrupted, the session's result explains why.
  if (isFirstAlone) results[0] ??= { ...session, exitCode: session.exitCode === 0 ? 1 : session.exitCode, stdout: '' };
  return results;
}
