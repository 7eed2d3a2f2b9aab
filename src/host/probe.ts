import { formatShellLine } from '../model/command.ts';

/** The time limit for all probes together, since they run in parallel. */
export const PROBE_LIMIT_MS = 2500;
/** The time limit for retrying the probes that timed out. */
export const RETRY_LIMIT_MS = 15_000;

/** Values that Node.js provides directly, and that a shell gets from commands such as `uname` and `id`. */
export type SystemValue = 'hostname' | 'kernel' | 'machine' | 'uid' | 'user' | 'cpus' | 'memoryBytes' | 'freeKiB';

export const NETWORK_DEVICES = '/sys/class/net';

export interface FileProbe {
  kind: 'file';
  path: string;
  /** An extended regular expression for the relevant lines. A host may omit the other lines. */
  lines?: string;
}

export interface OutputProbe {
  kind: 'output';
  argv: readonly [string, ...string[]];
  env?: Readonly<Record<string, string>>;
  /** The command runs only if this path exists. */
  onlyWith?: string;
  /** A probe to run next, if this command succeeds and its output does not contain the text `unless`. */
  followUp?: { probe: OutputProbe; unless: string };
}

/** The placeholder for the output of `uname -r` in the paths of a `KernelFileProbe`. */
export const KERNEL_RELEASE = '%r';

/** Reads the first readable file in `paths`, and decompresses it if its name ends in `.gz`. */
export interface KernelFileProbe {
  kind: 'kernel-file';
  paths: readonly [string, ...string[]];
  /** The relevant lines, as in `FileProbe`. */
  lines: string;
}

/**
 * Describes something to read from a host. It is plain data, so that each kind of host can read it in the cheapest way.
 */
export type Probe =
  | FileProbe
  | KernelFileProbe
  | OutputProbe
  /** Returns a line `<device> <MAC>` for each network device. */
  | { kind: 'macs' }
  | { kind: 'folder' | 'path'; path: string }
  | { kind: 'program' | 'variable'; name: string }
  | { kind: 'system'; value: SystemValue }
  /** Returns the lines that set the current context, from each of the user's kubeconfig files in order. */
  | { kind: 'kubeconfig' };

export interface ProgramResult {
  /** The code is 127 if the command is not installed, and `null` if a signal killed it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export type ProbeAnswer =
  /** For a directory, `text` lists its entries, one per line. For a path or a binary, `text` is empty. */
  | { state: 'found'; text: string }
  | { state: 'ran'; result: ProgramResult }
  | { state: 'absent' }
  | { state: 'failed'; reason: string };

export interface ProbeReport {
  /** False for a copy of a host's files, where a missing file may just not have been copied. */
  live: boolean;
  /** A probe that did not answer in time has no entry. */
  answers: ReadonlyMap<Probe, ProbeAnswer>;
  /** The time limit that the probes had. Defaults to `PROBE_LIMIT_MS`. */
  limitMs?: number;
}

export const ABSENT: ProbeAnswer = { state: 'absent' };
export const found = (text = ''): ProbeAnswer => ({ state: 'found', text });
export const failed = (reason: string): ProbeAnswer => ({ state: 'failed', reason });

export const file = (path: string, lines?: string): FileProbe => ({ kind: 'file', path, ...(lines && { lines }) });
export const folder = (path: string): Probe => ({ kind: 'folder', path });
export const exists = (path: string): Probe => ({ kind: 'path', path });
export const binary = (name: string): Probe => ({ kind: 'program', name });
export const variable = (name: string): Probe => ({ kind: 'variable', name });
export const system = (value: SystemValue): Probe => ({ kind: 'system', value });

export function output(argv: OutputProbe['argv'], options: Omit<OutputProbe, 'kind' | 'argv'> = {}): OutputProbe {
  return { kind: 'output', argv, ...options };
}

/** Lists the probe and its chain of follow-up probes. */
export function listWithFollowUps(probe: Probe): Probe[] {
  return probe.kind === 'output' && probe.followUp ? [probe, ...listWithFollowUps(probe.followUp.probe)] : [probe];
}

/** Names what a probe reads, for use in messages. */
export function describeProbe(probe: Probe): string {
  if ('path' in probe) return probe.path;
  if (probe.kind === 'kernel-file') return probe.paths[0].replace(KERNEL_RELEASE, '<release>');
  if (probe.kind === 'macs') return NETWORK_DEVICES;
  if ('name' in probe) return probe.name;
  if (probe.kind === 'output') return `\`${formatShellLine(probe.argv)}\``;
  return probe.kind === 'system' ? `the system's ${probe.value}` : 'the kubeconfig';
}
