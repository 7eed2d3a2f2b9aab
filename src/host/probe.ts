import { formatShellLine } from '../model/command.ts';

/** One limit for all probes together, since they run in parallel. */
export const PROBE_LIMIT_MS = 2500;
/** For the second try of those that did not answer. */
export const RETRY_LIMIT_MS = 15_000;

/** Values that Node knows without a program, and that a shell gets from `uname`, `id` and the like. */
export type SystemValue = 'hostname' | 'kernel' | 'machine' | 'uid' | 'user' | 'cpus' | 'memoryBytes' | 'freeKiB';

export const NETWORK_DEVICES = '/sys/class/net';

export interface FileProbe {
  kind: 'file';
  path: string;
  /** An extended regular expression for the lines that matter. A host may leave out the others. */
  lines?: string;
}

export interface OutputProbe {
  kind: 'output';
  argv: readonly [string, ...string[]];
  env?: Readonly<Record<string, string>>;
  /** The program runs only where this path exists. */
  onlyWith?: string;
  /** Runs next, if this program succeeds and its output lacks the text `unless`. */
  followUp?: { probe: OutputProbe; unless: string };
}

/** In the paths of a `KernelFileProbe`, it stands for what `uname -r` prints. */
export const RELEASE = '%r';

/** The first of these files that can be read, unpacked if its name ends in `.gz`. */
export interface KernelFileProbe {
  kind: 'kernel-file';
  paths: readonly [string, ...string[]];
  /** As for a `FileProbe`. */
  lines: string;
}

/** A question to a host, as data: each form of host answers it in its own cheapest way. */
export type Probe =
  | FileProbe
  | KernelFileProbe
  | OutputProbe
  /** A line `<device> <MAC>` for each network device. */
  | { kind: 'macs' }
  | { kind: 'folder' | 'path'; path: string }
  | { kind: 'program' | 'variable'; name: string }
  | { kind: 'system'; value: SystemValue }
  /** The lines that name a current context, from each of the user's kubeconfig files in turn. */
  | { kind: 'kubeconfig' };

export interface ProgramResult {
  /** 127 when the program is not installed; `null` when it was ended by a signal. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export type Answer =
  /** A folder's text is its names, one on a line; that of a path or a program is empty. */
  | { state: 'found'; text: string }
  | { state: 'ran'; result: ProgramResult }
  | { state: 'absent' }
  | { state: 'failed'; reason: string };

export interface Survey {
  /** False for a copied tree, where a missing file may only have been left out. */
  live: boolean;
  /** A probe that did not answer in time has no entry. */
  answers: ReadonlyMap<Probe, Answer>;
  /** The time that they had, where it was not the usual. */
  limitMs?: number;
}

export const ABSENT: Answer = { state: 'absent' };
export const found = (text = ''): Answer => ({ state: 'found', text });
export const failed = (reason: string): Answer => ({ state: 'failed', reason });

export const file = (path: string, lines?: string): FileProbe => ({ kind: 'file', path, ...(lines && { lines }) });
export const folder = (path: string): Probe => ({ kind: 'folder', path });
export const exists = (path: string): Probe => ({ kind: 'path', path });
export const program = (name: string): Probe => ({ kind: 'program', name });
export const variable = (name: string): Probe => ({ kind: 'variable', name });
export const system = (value: SystemValue): Probe => ({ kind: 'system', value });

export function output(argv: OutputProbe['argv'], options: Omit<OutputProbe, 'kind' | 'argv'> = {}): OutputProbe {
  return { kind: 'output', argv, ...options };
}

/** The probe and all that may follow it. */
export function withFollowUps(probe: Probe): Probe[] {
  return probe.kind === 'output' && probe.followUp ? [probe, ...withFollowUps(probe.followUp.probe)] : [probe];
}

/** What a probe looks at, for messages. */
export function subject(probe: Probe): string {
  if ('path' in probe) return probe.path;
  if (probe.kind === 'kernel-file') return probe.paths[0].replace(RELEASE, '<release>');
  if (probe.kind === 'macs') return NETWORK_DEVICES;
  if ('name' in probe) return probe.name;
  if (probe.kind === 'output') return `\`${formatShellLine(probe.argv)}\``;
  return probe.kind === 'system' ? `the system's ${probe.value}` : 'the kubeconfig';
}
