import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Access } from '../../addons/addon.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { errorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { OWN_KUBECONFIG, type Step } from '../../model/step.ts';
import { type ClusterContext, on } from '../context.ts';
import { StepError } from '../errors.ts';
import { type ExistingCluster, parseServerMinor } from '../existing-cluster.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { reportOtherCluster } from '../state/claim.ts';
import { type ExistingIdentity, IDENTITY_FILE, readExistingIdentity, readIdentity } from '../state/identity.ts';
import { ClusterApi } from './cluster-api.ts';
import { type InventoryPlace, InventoryStore } from './inventory.ts';
import type { Staging } from './staging.ts';

const SYSTEM = 'kube-system';

export interface Connection {
  api: ClusterApi;
  minor: number;
  /** Where objects without a namespace go. */
  namespace: string;
  store: InventoryStore;
  /** For an existing cluster, what the folder is to keep about it. */
  identity?: ExistingIdentity;
}

export function getAccess(cluster: Cluster): Access {
  return DISTROS[cluster.distro].addons.getContext(cluster).access;
}

class OtherCluster extends Error {
  constructor(
    readonly context: string,
    readonly folder: string,
  ) {
    super();
  }
}

/** For a `catch`: what could not be read stops the run, since it may be somebody's. */
export function asUnreadable(error: unknown): Finding[] {
  if (error instanceof OtherCluster)
    return reportOtherCluster(
      `What the context ${error.context} now leads to`,
      `delete ${join(error.folder, IDENTITY_FILE)}`,
    );
  if (!(error instanceof StepError)) throw error;
  const message = `What is in the cluster could not be read: ${errorMessage(error)}`;
  const fix = "kubeusher changes nothing that it cannot tell from other people's things. Fix that and run it again.";
  return [{ id: 'cluster-unreadable', severity: 'error', message, fix }];
}

/** Only one folder builds a cluster of containers, so that needs no id. */
function placeInventory(namespace: string, id: string | undefined): InventoryPlace {
  return { namespace, name: id === undefined ? 'kubeusher-inventory' : `kubeusher-inventory-${id}` };
}

/** kube-system outlasts whatever the folder installs. A user who may not write there has the context's namespace. */
async function identify(
  api: ClusterApi,
  existing: ExistingCluster,
  known: ExistingIdentity | undefined,
): Promise<ExistingIdentity> {
  if (known !== undefined)
    return { ...known, clusterId: existing.id ?? known.clusterId, namespace: existing.namespace };
  const mayWrite =
    (await api.attempt(['auth', 'can-i', 'update', 'configmaps', `--namespace=${SYSTEM}`])).exitCode === 0;
  return {
    id: readIdentity(api.looking.folder)?.id ?? randomUUID(),
    clusterId: existing.id,
    namespace: existing.namespace,
    inventoryNamespace: mayWrite ? SYSTEM : existing.namespace,
  };
}

/** Before the steps have run, a fresh clone has no kubeconfig, and one that goes through ssh has no tunnel. */
export async function stageKubeconfig(
  looking: ClusterContext,
  steps: readonly Step[],
  staging: Staging,
): Promise<void> {
  const step = steps.find(({ phase }) => phase === 'access');
  const source = step?.actions.find((action) => action.kind === 'kubeconfig');
  if (step === undefined || source === undefined) return;
  try {
    staging.add(OWN_KUBECONFIG, await fetchKubeconfig(on(looking, step.node), source));
  } catch (error) {
    // It may take a password for sudo, which is asked for only after consent. The folder's own copy may still work.
    if (!(error instanceof StepError)) throw error;
  }
}

export async function connect(
  looking: ClusterContext,
  cluster: Cluster,
  existing: ExistingCluster | undefined,
  redirect: (argument: string) => string,
): Promise<Connection> {
  const { kubectl } = getAccess(cluster);
  const userKubectl = existing ? kubectl : ['kubectl', `--context=${looking.journal.context ?? cluster.name}`];
  const api = new ClusterApi(on(looking, null), kubectl.map(redirect), userKubectl);
  if (existing !== undefined) {
    const known = readExistingIdentity(looking.folder);
    const identity = await identify(api, existing, known);
    const store = new InventoryStore(placeInventory(identity.inventoryNamespace, identity.id));
    // Where the user may not read kube-system, only the inventory shows that this is the same cluster.
    const isUnproven = known !== undefined && (known.clusterId === undefined || existing.id === undefined);
    if (isUnproven && (await store.read(api)) === undefined) throw new OtherCluster(existing.context, looking.folder);
    return { api, minor: existing.minor, namespace: existing.namespace, store, identity };
  }
  const answer = await api.call(['get', '--raw', '/version', '--request-timeout=15s']);
  const store = new InventoryStore(placeInventory(SYSTEM, readIdentity(looking.folder)?.id));
  return { api, minor: parseServerMinor(answer) ?? cluster.release.minor, namespace: 'default', store };
}
