import type { BatchedCommand, Host, RunOptions, RunResult } from '../host/host.ts';
import { output } from '../host/probe.ts';
import { readFileCommand } from '../host/transport/shell-files.ts';
import type { Command } from '../model/command.ts';

function toKey({ command: { argv, env = {}, root = false }, input }: BatchedCommand): string {
  return JSON.stringify([argv, env, root, input]);
}

/**
 * A host that answers expected reads from one batch, in place of a round trip for each.
 *
 * It keeps only the answers of commands that succeeded, so a failure or a lost connection is always seen first hand.
 * It drops them all at any other command or write. What changes a node from elsewhere must call `forget`.
 */
export class ReadAheadHost implements Host {
  readonly name: string;
  readonly survey: Host['survey'];
  private expected = new Map<string, BatchedCommand>();
  /** Replaced and never cleared, so that a batch that is still on its way fills a map that nobody reads. */
  private answers = new Map<string, RunResult>();

  constructor(private readonly host: Host) {
    this.name = host.name;
    const survey = host.survey?.bind(host);
    // Expected reads that need no root travel with the probe.
    this.survey =
      survey &&
      (async (probes, ...options): ReturnType<typeof survey> => {
        const { answers } = this;
        const extras = this.listUnanswered()
          .filter(({ command, input }) => !command.root && input === undefined)
          .map((read) => {
            const [program = '', ...args] = read.command.argv;
            return { read, probe: output([program, ...args], { env: read.command.env }) };
          });
        const result = await survey([...probes, ...extras.map(({ probe }) => probe)], ...options);
        for (const { read, probe } of extras) {
          const answer = result.answers.get(probe);
          if (answer?.state === 'ran' && answer.result.exitCode === 0) answers.set(toKey(read), answer.result);
        }
        return result;
      });
  }

  /** When one of these is next asked for, all are read afresh. They must change nothing. */
  expect(reads: readonly BatchedCommand[]): void {
    this.forget();
    this.expected = new Map(reads.map((read) => [toKey(read), read]));
  }

  forget(): void {
    this.answers = new Map();
  }

  /** Runs a command, and then `reads` in the same round trip. Nothing is read ahead after that. */
  async runThenRead(first: BatchedCommand, reads: readonly BatchedCommand[], signal: AbortSignal): Promise<RunResult> {
    this.expect([]);
    const { answers } = this;
    const distinct = [...new Map(reads.map((read) => [toKey(read), read])).values()];
    const batch = distinct.length > 0 ? this.host.runBatch?.([first, ...distinct], { signal, isFirstAlone: true }) : [];
    const [result, ...results] = (await batch) ?? [];
    if (result?.exitCode === 0) keepSuccesses(answers, distinct, results);
    return result ?? this.host.run(first.command, { input: first.input, signal });
  }

  async run(command: Command, options: RunOptions = {}): Promise<RunResult> {
    const { input, signal, onLine, cwd, inputFile } = options;
    const isPlainRead = (onLine ?? cwd ?? inputFile) === undefined && !signal?.aborted;
    const answer = isPlainRead ? await this.findAnswer(toKey({ command, input }), signal) : undefined;
    if (answer !== undefined) return answer;
    this.forget();
    return this.host.run(command, options);
  }

  async read(path: string, options?: { root?: boolean }): Promise<string | null> {
    const answer = this.answers.get(toKey({ command: readFileCommand(path, options?.root) }));
    return answer?.stdout ?? this.host.read(path, options);
  }

  write(path: string, text: string, options: { mode: number; root?: boolean }): Promise<void> {
    this.forget();
    return this.host.write(path, text, options);
  }

  private listUnanswered(): BatchedCommand[] {
    return [...this.expected].flatMap(([key, read]) => (this.answers.has(key) ? [] : [read]));
  }

  private async findAnswer(key: string, signal: AbortSignal | undefined): Promise<RunResult | undefined> {
    const { answers } = this;
    if (answers.has(key) || !this.expected.has(key)) return answers.get(key);
    const reads = this.listUnanswered();
    const results = (await this.host.runBatch?.(reads, { signal })) ?? [];
    keepSuccesses(answers, reads, results);
    return results[reads.map(toKey).indexOf(key)];
  }
}

function keepSuccesses(
  answers: Map<string, RunResult>,
  reads: readonly BatchedCommand[],
  results: readonly (RunResult | undefined)[],
): void {
  for (const [index, read] of reads.entries()) {
    const result = results[index];
    if (result?.exitCode === 0) answers.set(toKey(read), result);
  }
}

/** Drops what was read ahead on all nodes, since an action on one node can change what another would answer. */
export function forgetReads(nodes: ReadonlyMap<string, { host: Host }>): void {
  for (const { host } of nodes.values()) if (host instanceof ReadAheadHost) host.forget();
}
