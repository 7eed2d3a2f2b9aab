// The phases `load` and `plan` for an operation that only needs the cluster as it was set up, such as `destroy`. They
// use the current spec if it can be planned, and otherwise what the lock, the journal and the nodes have recorded.
import { getAddon } from '../../addons/addons.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { hideOutputSecrets } from '../../engine/log.ts';
import { readExistingIdentity } from '../../engine/state/identity.ts';
import { formatMinor } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { sortBySeverity } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Spec } from '../../model/spec.ts';
import type { PlanInput } from '../../plan/input.ts';
import { plan } from '../../plan/plan.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import type { OperationContext } from '../context.ts';
import { findSpecFile, readInputs } from '../folder/inputs.ts';
import { buildPlanInput, type PreparedFolder } from '../folder/prepare.ts';
import { isKnownAddon, salvageInputs, tryInput } from '../folder/salvage.ts';
import { getProvider } from '../providers/providers.ts';
import type { ClusterConnection } from './connect.ts';
import { type LoadedFolder, loadFolder } from './load.ts';

export interface RecordedFolder extends LoadedFolder {
  /** The reason why the spec could not be read completely. `spec` then lacks the invalid keys. */
  specError?: string;
}

function hasRecords({ folder, spec }: LoadedFolder): boolean {
  return getProvider(spec).readClaim(folder, spec).isClaimed || readExistingIdentity(folder) !== undefined;
}

/** A misspelt `host` is an unknown key, and dropping it would leave that machine running and then forgotten. */
function reachesRecordedNodes({ folder, spec }: LoadedFolder): boolean {
  const provider = getProvider(spec);
  const hasHost = (name: string): boolean =>
    listSpecNodes(spec).some((node) => node.name === name && node.host !== undefined);
  return !provider.hasOwnHosts || provider.readClaim(folder, spec).begunNodes.every(hasHost);
}

/** Loads a folder. If it has set up a cluster, spec errors that do not affect finding that cluster are ignored. */
export function loadRecordedFolder(file: string | undefined): RecordedFolder {
  try {
    return loadFolder(readInputs({ file }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const salvaged = tryInput(() => loadFolder(salvageInputs(findSpecFile(file))));
    if (salvaged === undefined || !hasRecords(salvaged) || !reachesRecordedNodes(salvaged)) throw error;
    return { ...salvaged, specError: error.message };
  }
}

/** Reads the version and the add-ons that the cluster was set up with. */
function readRecordedSettings({ context, existing }: ClusterConnection, input: PlanInput): Partial<Spec> {
  const lock = input.lock?.distro === input.spec.distro ? input.lock : undefined;
  const record = [...context.nodes.values()].find((node) => node.record)?.record;
  const { fixed = {} } = record ?? context.journal.claim ?? {};
  const release = record?.release ?? fixed.kubernetes;
  const minor = lock?.release.minor ?? (release === undefined ? existing?.minor : parseMinor(release));
  const cni = fixed.cni ?? lock?.cni?.name;
  return {
    kubernetes: (lock?.release.exact && lock.release.tag) || (minor === undefined ? undefined : formatMinor(minor)),
    cni: isKnownAddon(cni) ? cni : 'none',
    ingress: lock?.ingress?.name ?? 'none',
  };
}

/** The locked add-ons say what data a removal deletes or leaves. */
function listLockedAddons({ spec, lock }: PlanInput): Spec['addons'] {
  const names = lock?.addons?.flatMap(({ name }) => (getAddon(name).isImplied ? [] : name)) ?? [];
  return Object.fromEntries(names.map((name) => [name, spec.addons?.[name] ?? {}]));
}

/**
 * Plans with the recorded settings. After each failure it drops one more, starting with those that a removal needs
 * least.
 */
function planRecordedCluster(connection: ClusterConnection, input: PlanInput): Plan | undefined {
  const changes: Partial<Spec>[] = [
    readRecordedSettings(connection, input),
    { addons: listLockedAddons(input), api: { ...input.spec.api, vip: undefined } },
    { ingress: 'none' },
    { addons: undefined },
    { kubernetes: undefined },
    { config: undefined },
    { cni: 'none' },
  ];
  let { spec } = input;
  for (const change of changes) {
    spec = { ...spec, ...change };
    const result = plan({ ...input, spec });
    if (result.cluster !== null) return result;
  }
  return undefined;
}

/** Plans the cluster for the guards and the removal. The folder is not going to be written, so it is not compared. */
export function planFromRecords(
  loaded: RecordedFolder,
  connection: ClusterConnection,
  { emit }: OperationContext,
): Omit<PreparedFolder, 'folder'> {
  const { input, findings } = buildPlanInput(connection.inputs, connection.spec, connection.workstationFacts, 'apply');
  const currentPlan = plan(input);
  const specError = loaded.specError ?? (currentPlan.cluster === null ? currentPlan.findings[0]?.message : undefined);
  const recorded = specError !== undefined && hasRecords(loaded) ? planRecordedCluster(connection, input) : undefined;
  if (recorded !== undefined) {
    const text = `The spec cannot be planned, so the cluster's records are used instead. ${specError}`;
    emit({ type: 'message', level: 'warning', text: hideOutputSecrets(text) });
  }
  const result = recorded ?? currentPlan;
  return { result, changes: [], onDisk: new Map(), findings: sortBySeverity([...findings, ...result.findings]) };
}
