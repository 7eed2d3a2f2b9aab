import { resolve } from 'node:path';
import type { Host } from '../host/host.ts';
import type { Cluster } from '../model/cluster.ts';
import type { PlannedFile } from '../model/plan.ts';
import { readTextFile } from '../spec/text-file.ts';
import type { ConnectedNode } from './connected-node.ts';
import { StepError } from './errors.ts';
import type { ApiEndpoint, ApiProbe } from './kubeconfig/api-endpoint.ts';
import type { Log } from './log.ts';
import type { Journal } from './state/journal.ts';
import type { StateStore } from './state/state-store.ts';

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

/** The same, with its commands going to that node. */
export function on<T extends ClusterContext>(run: T, node: string | null): T {
  const host = node === null ? run.workstation : run.sites.get(node)?.host;
  if (host === undefined) throw new StepError(`The node ${node} has no host that was reached.`);
  return { ...run, host };
}

/** A file of the folder as it is on disk, with the user's edits. */
export function folderText({ folder, planned }: Pick<RunContext, 'folder' | 'planned'>, file: string): string {
  const text = readTextFile(resolve(folder, file)) ?? planned?.find(({ path }) => path === file)?.text ?? null;
  if (text === null) throw new StepError(`${file} is missing from the folder.`);
  return text;
}
