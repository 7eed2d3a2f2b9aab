import type { Command } from '../model/command.ts';
import type { Probe, ProbeReport, ProgramResult } from './probe.ts';

export interface RunOptions {
  cwd?: string;
  /** Text to send over stdin. This is the only way to pass a secret. */
  input?: string;
  /** A file on the workstation to send over stdin instead of `input`. It may be large or binary. */
  inputFile?: string;
  /** Stops the command. `run` then returns at once with `exitCode: null`, even if a grandchild keeps the pipes open. */
  signal?: AbortSignal;
  /** Called for each line of stdout and stderr, as it arrives. */
  onLine?: (line: string) => void;
}

export interface RunResult extends ProgramResult {
  /** The host could not be reached or the connection broke, so this result does not come from the command. */
  isLost?: boolean;
}

export interface BatchedCommand {
  command: Command;
  input?: string;
}

export interface BatchOptions {
  signal?: AbortSignal;
  /**
   * Runs the first command to completion before the others start. That command always has a result, which may report a
   * lost connection.
   */
  isFirstAlone?: boolean;
  /** How long the parallel commands may take. */
  limitMs?: number;
}

/** The interface through which kubeusher reads files, writes files and runs commands on a machine. */
export interface Host {
  /** `local`, an ssh destination, or the directory that contains a copy of a host's files. */
  readonly name: string;
  /** Returns the file's text, or `null` if there is no such file. Throws if the file exists but cannot be read. */
  read(path: string, options?: { root?: boolean }): Promise<string | null>;
  /** Replaces the file atomically, and creates its parent directories. The text is never more readable than `mode`. */
  write(path: string, text: string, options: { mode: number; root?: boolean }): Promise<void>;
  /** Runs a command. A failure is reported in the result, and never thrown. */
  run(command: Command, options?: RunOptions): Promise<RunResult>;
  /**
   * Runs commands in parallel, in one round trip. A command that hangs, prints too much or is interrupted has no
   * result. Hosts without a costly round trip do not implement this method.
   */
  runBatch?(commands: readonly BatchedCommand[], options?: BatchOptions): Promise<(RunResult | undefined)[]>;
  /**
   * Runs all probes in parallel, within a time limit. If a host lacks this method, `detect` sends a shell script
   * through `run`.
   */
  readProbes?(probes: readonly Probe[], signal?: AbortSignal, limitMs?: number): Promise<ProbeReport>;
}
