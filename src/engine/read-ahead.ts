import type { BatchedCommand, Host, RunOptions, RunResult } from '../host/host.ts';
import { output } from '../host/probe.ts';
import { buildReadFileCommand } from '../host/transport/shell-files.ts';
import type { Command } from '../model/command.ts';

function toKey({ command: { argv, env = {}, root = false }, input }: BatchedCommand): string {
  return JSON.stringify([argv, env, root, input]);
}

/**
 * A host that runs the expected reads as one batch and caches their results, to save a round trip for each.
 *
 * Only successful results are cached, so a failure or a lost connection always reaches the caller directly. Any other
 * command or write clears the cache. Code that changes the node in another way must call `clearCache`.
 */
export class ReadAheadHost implements Host {
  readonly name: string;
  readonly readProbes: Host['readProbes'];
  private expected = new Map<string, BatchedCommand>();
  /** The map is replaced rather than emptied, so that a batch that is still in flight fills a map that nobody reads. */
  private cache = new Map<string, RunResult>();

  constructor(private readonly host: Host) {
    this.name = host.name;
    const readProbes = host.readProbes?.bind(host);
    // Expected reads that need no root are sent in the same batch as the probes.
    this.readProbes =
      readProbes &&
      (async (probes, ...options): ReturnType<typeof readProbes> => {
        const { cache } = this;
        const extras = this.listUncached()
          .filter(({ command, input }) => !command.root && input === undefined)
          .map((read) => {
            const [binary = '', ...args] = read.command.argv;
            return { read, probe: output([binary, ...args], { env: read.command.env }) };
          });
        const result = await readProbes([...probes, ...extras.map(({ probe }) => probe)], ...options);
        for (const { read, probe } of extras) {
          const answer = result.answers.get(probe);
          if (answer?.state === 'ran' && answer.result.exitCode === 0) cache.set(toKey(read), answer.result);
        }
        return result;
      });
  }

  /** Sets the expected reads, which must not change anything. When one of them is next requested, all of them run. */
  expect(reads: readonly BatchedCommand[]): void {
    this.clearCache();
    this.expected = new Map(reads.map((read) => [toKey(read), read]));
  }

  clearCache(): void {
    this.cache = new Map();
  }

  /** Runs a command, and then `reads` in the same round trip. No further reads are expected after that. */
  async runThenRead(first: BatchedCommand, reads: readonly BatchedCommand[], signal: AbortSignal): Promise<RunResult> {
    this.expect([]);
    const { cache } = this;
    const distinct = [...new Map(reads.map((read) => [toKey(read), read])).values()];
    const batch = distinct.length > 0 ? this.host.runBatch?.([first, ...distinct], { signal, isFirstAlone: true }) : [];
    const [result, ...results] = (await batch) ?? [];
    if (result?.exitCode === 0) cacheSuccesses(cache, distinct, results);
    return result ?? this.host.run(first.command, { input: first.input, signal });
  }

  async run(command: Command, options: RunOptions = {}): Promise<RunResult> {
    const { input, signal, onLine, cwd, inputFile } = options;
    const isPlainRead = (onLine ?? cwd ?? inputFile) === undefined && !signal?.aborted;
    const cached = isPlainRead ? await this.findResult(toKey({ command, input }), signal) : undefined;
    if (cached !== undefined) return cached;
    this.clearCache();
    return this.host.run(command, options);
  }

  async read(path: string, options?: { root?: boolean }): Promise<string | null> {
    const cached = this.cache.get(toKey({ command: buildReadFileCommand(path, options?.root) }));
    return cached?.stdout ?? this.host.read(path, options);
  }

  write(path: string, text: string, options: { mode: number; root?: boolean }): Promise<void> {
    this.clearCache();
    return this.host.write(path, text, options);
  }

  private listUncached(): BatchedCommand[] {
    return [...this.expected].flatMap(([key, read]) => (this.cache.has(key) ? [] : [read]));
  }

  private async findResult(key: string, signal: AbortSignal | undefined): Promise<RunResult | undefined> {
    const { cache } = this;
    if (cache.has(key) || !this.expected.has(key)) return cache.get(key);
    const reads = this.listUncached();
    const results = (await this.host.runBatch?.(reads, { signal })) ?? [];
    cacheSuccesses(cache, reads, results);
    return results[reads.map(toKey).indexOf(key)];
  }
}

function cacheSuccesses(
  cache: Map<string, RunResult>,
  reads: readonly BatchedCommand[],
  results: readonly (RunResult | undefined)[],
): void {
  for (const [index, read] of reads.entries()) {
    const result = results[index];
    if (result?.exitCode === 0) cache.set(toKey(read), result);
  }
}

/** Clears the cached reads of all nodes, because an action on one node can change what is read from another. */
export function clearCachedReads(nodes: ReadonlyMap<string, { host: Host }>): void {
  for (const { host } of nodes.values()) if (host instanceof ReadAheadHost) host.clearCache();
}
