import { resolve } from 'node:path';
import type { Host } from '../host/host.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { PlannedFile } from '../model/plan.ts';
import { readTextFile } from '../spec/text-file.ts';
import type { ConnectedNode } from './connected-node.ts';
import { StepError } from './errors.ts';
import type { ApiEndpoint, ApiProbe } from './kubeconfig/api-endpoint.ts';
import type { Log } from './log.ts';
import type { Journal } from './state/journal.ts';
import type { StateStore } from './state/state-store.ts';

/** The hosts, folder and journal of a cluster. It is all that the read-only checks before a run need. */
export interface ClusterContext {
  /** The host that commands run on: the workstation or, within a step, that step's node. */
  host: Host;
  workstation: Host;
  /** The nodes that were reached, by name. */
  nodes: ReadonlyMap<string, ConnectedNode>;
  folder: string;
  /** Planned files, which are read in place of missing ones when the folder has not been regenerated first. */
  planned?: readonly PlannedFile[];
  journal: Journal;
  /** The user's kubeconfig files; the first one is written. */
  kubeconfigs: readonly string[];
  signal: AbortSignal;
  /** `endpoint` is looked up once in a run, and then cached here. */
  api: { probe: ApiProbe; endpoint?: ApiEndpoint };
}

/** The context that all steps of one `apply` or `destroy` share. */
export interface RunContext extends ClusterContext {
  cluster: Cluster;
  stateStore: StateStore;
  log: Log;
  stepLimitMs: number;
  /** The interval at which a step that is waiting checks again. */
  pollMs: number;
}

/** What a step tells the user while it runs. */
export type StepNews =
  | { type: 'step-output'; line: string }
  /** The status says what the step is waiting for. It replaces the status before it. */
  | { type: 'step-waiting'; status: string }
  /** The diagnosis of a wait that does not advance. It replaces the one before it, and may be empty. */
  | { type: 'step-stalled'; findings: readonly Finding[] };

/** The context of one running step. Its signal is also aborted when the step times out. */
export interface StepContext extends RunContext {
  /** Shows a line as the step's output. */
  report(line: string): void;
  emit(news: StepNews): void;
  /** The lines that the step's commands have printed. */
  output: string[];
  startedAt: number;
}

/** Returns a copy of the context whose commands run on that node, or on the workstation for `null`. */
export function toNodeContext<T extends ClusterContext>(context: T, node: string | null): T {
  const host = node === null ? context.workstation : context.nodes.get(node)?.host;
  if (host === undefined) throw new StepError(`There is no connection to the node ${node}.`);
  return { ...context, host };
}

/** Reads a file of the folder as it is on disk, including the user's edits. */
export function readFolderFile({ folder, planned }: Pick<RunContext, 'folder' | 'planned'>, file: string): string {
  const text = readTextFile(resolve(folder, file)) ?? planned?.find(({ path }) => path === file)?.text ?? null;
  if (text === null) throw new StepError(`${file} is missing from the folder.`);
  return text;
}
