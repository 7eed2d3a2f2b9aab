import type { Command } from '../model/command.ts';
import type { Probe, ProgramResult, Survey } from './probe.ts';

export interface RunOptions {
  cwd?: string;
  /** Sent over stdin: the only way for a secret. */
  input?: string;
  /** A file of this machine to send over stdin instead, whatever its size and content. */
  inputFile?: string;
  /** Ends the program. `run` then returns at once, with `exitCode: null`, even if a grandchild holds the pipes. */
  signal?: AbortSignal;
  /** Called for each line of stdout and stderr, as it arrives. */
  onLine?: (line: string) => void;
}

export interface RunResult extends ProgramResult {
  /** The host could not be reached, or the connection broke, so this is no answer of the program. */
  isLost?: boolean;
}

export interface BatchedCommand {
  command: Command;
  input?: string;
}

export interface BatchOptions {
  signal?: AbortSignal;
  /** The first command ends before the others start. It always has a result, which may be that of a lost host. */
  isFirstAlone?: boolean;
  /** How long the parallel commands may take. */
  limitMs?: number;
}

/** Every effect on a machine goes through this. */
export interface Host {
  /** `local`, an ssh destination, or the folder of a copied tree. */
  readonly name: string;
  /** The file's text, or `null` if there is no such file. Throws if it is there and cannot be read. */
  read(path: string, options?: { root?: boolean }): Promise<string | null>;
  /** Replaces the file atomically, creating its folders. The text is never readable beyond `mode`. */
  write(path: string, text: string, options: { mode: number; root?: boolean }): Promise<void>;
  /** Never throws for a failed program. */
  run(command: Command, options?: RunOptions): Promise<RunResult>;
  /**
   * Runs commands in parallel, in one round trip. One that hangs, prints too much or is cut off has no result.
   * A host whose calls are cheap does not have this.
   */
  runBatch?(commands: readonly BatchedCommand[], options?: BatchOptions): Promise<(RunResult | undefined)[]>;
  /** Answers all probes at once, within their time limit. Without it, `detect` sends a shell script through `run`. */
  survey?(probes: readonly Probe[], signal?: AbortSignal, limitMs?: number): Promise<Survey>;
}
