import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ClusterAccess } from '../../addons/addon.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { getErrorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { FOLDER_KUBECONFIG, type Step } from '../../model/step.ts';
import { type ClusterContext, toNodeContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { type ExistingCluster, parseServerMinor } from '../existing-cluster.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { reportOtherCluster } from '../state/claim.ts';
import { type ExistingIdentity, IDENTITY_FILE, readExistingIdentity, readIdentity } from '../state/identity.ts';
import { ClusterApi } from './cluster-api.ts';
import { type InventoryLocation, InventoryStore } from './inventory.ts';
import type { StagingFolder } from './staging.ts';

const SYSTEM_NAMESPACE = 'kube-system';

export interface ApiConnection {
  api: ClusterApi;
  minor: number;
  /** The namespace for objects that do not specify one. */
  namespace: string;
  store: InventoryStore;
  /** For an existing cluster, the identity to save in the folder. */
  identity?: ExistingIdentity;
}

export function getAccess(cluster: Cluster): ClusterAccess {
  return DISTROS[cluster.distro].addons.getContext(cluster).access;
}

class OtherClusterError extends Error {
  constructor(
    readonly context: string,
    readonly folder: string,
  ) {
    super();
  }
}

/** Turns a failed read into findings that stop the run, since an unread object may belong to someone else. */
export function toUnreadableFindings(error: unknown): Finding[] {
  if (error instanceof OtherClusterError)
    return reportOtherCluster(
      `The cluster that the context ${error.context} now points to`,
      `delete ${join(error.folder, IDENTITY_FILE)}`,
    );
  if (!(error instanceof StepError)) throw error;
  const message = `The cluster's objects could not be read: ${getErrorMessage(error)}`;
  const fix =
    'kubeusher changes nothing unless it can check who owns each object. Fix the error and run the command again.';
  return [{ id: 'cluster-unreadable', severity: 'error', message, fix }];
}

/** A cluster of containers belongs to a single folder, so its inventory needs no id. */
function locateInventory(namespace: string, id: string | undefined): InventoryLocation {
  return { namespace, name: id === undefined ? 'kubeusher-inventory' : `kubeusher-inventory-${id}` };
}

/**
 * The inventory goes into kube-system, which outlives everything that the folder installs. If the user may not write
 * there, it goes into the context's namespace.
 */
async function buildIdentity(
  api: ClusterApi,
  existing: ExistingCluster,
  savedIdentity: ExistingIdentity | undefined,
): Promise<ExistingIdentity> {
  if (savedIdentity !== undefined)
    return { ...savedIdentity, clusterId: existing.id ?? savedIdentity.clusterId, namespace: existing.namespace };
  const mayWrite =
    (await api.tryCall(['auth', 'can-i', 'update', 'configmaps', `--namespace=${SYSTEM_NAMESPACE}`])).exitCode === 0;
  return {
    id: readIdentity(api.context.folder)?.id ?? randomUUID(),
    clusterId: existing.id,
    namespace: existing.namespace,
    inventoryNamespace: mayWrite ? SYSTEM_NAMESPACE : existing.namespace,
  };
}

/**
 * Fetches a kubeconfig into the staging folder. Before the steps have run, a fresh clone has no kubeconfig, and a
 * kubeconfig that goes through ssh has no tunnel.
 */
export async function stageKubeconfig(
  context: ClusterContext,
  steps: readonly Step[],
  staging: StagingFolder,
): Promise<void> {
  const step = steps.find(({ phase }) => phase === 'access');
  const source = step?.actions.find((action) => action.kind === 'kubeconfig');
  if (step === undefined || source === undefined) return;
  try {
    staging.add(FOLDER_KUBECONFIG, await fetchKubeconfig(toNodeContext(context, step.node), source));
  } catch (error) {
    // Fetching may need a sudo password, which is only asked for after consent. The folder's own copy may still work.
    if (!(error instanceof StepError)) throw error;
  }
}

export async function connectToCluster(
  context: ClusterContext,
  cluster: Cluster,
  existing: ExistingCluster | undefined,
  redirect: (argument: string) => string,
): Promise<ApiConnection> {
  const { kubectl } = getAccess(cluster);
  const userKubectl = existing ? kubectl : ['kubectl', `--context=${context.journal.context ?? cluster.name}`];
  const api = new ClusterApi(toNodeContext(context, null), kubectl.map(redirect), userKubectl);
  if (existing !== undefined) {
    const savedIdentity = readExistingIdentity(context.folder);
    const identity = await buildIdentity(api, existing, savedIdentity);
    const store = new InventoryStore(locateInventory(identity.inventoryNamespace, identity.id));
    // Where the user may not read kube-system, only the inventory shows that this is the same cluster.
    const isUnproven =
      savedIdentity !== undefined && (savedIdentity.clusterId === undefined || existing.id === undefined);
    if (isUnproven && (await store.read(api)) === undefined)
      throw new OtherClusterError(existing.context, context.folder);
    return { api, minor: existing.minor, namespace: existing.namespace, store, identity };
  }
  const versionJson = await api.call(['get', '--raw', '/version', '--request-timeout=15s']);
  const store = new InventoryStore(locateInventory(SYSTEM_NAMESPACE, readIdentity(context.folder)?.id));
  return { api, minor: parseServerMinor(versionJson) ?? cluster.release.minor, namespace: 'default', store };
}
