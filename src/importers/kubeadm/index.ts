import keys from '../../catalog/keys/kubeadm.json';
import { parseMinor } from '../../catalog/versions.ts';
import type { NodeSpec } from '../../model/spec.ts';
import { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, toNativeConfig } from '../common/job.ts';
import { filterKnownKeys, reportSecret, SECRET_REFERENCE_FIX } from '../common/known-keys.ts';
import { chooseInstallableVersion, reportMissingVersion, takeName } from '../common/spec-settings.ts';
import { dropUnknownValues, markVariables } from '../common/unknown-values.ts';
import { readEndpoint, takeClusterSettings } from './cluster.ts';
import { collectDocuments, migrateDocuments } from './documents.ts';
import { findRole, takeJoinCredentials, takeNode, takeSocket } from './nodes.ts';

/** Every default release is newer, and `fitImport` takes the flags the rest of the way to it. */
const FIRST_WITH_V1BETA4 = 31;

/** A document that is absent is an empty one. */
function findDocument(documents: readonly ConfigEntry[], kind: string): ConfigEntry {
  const document = documents.find(({ key }) => key === kind);
  return document ?? ConfigEntry.fromValue({}, documents[0] ?? { line: 1 }, [kind]);
}

function takeVersion(job: ImportJob, entry: ConfigEntry): void {
  const version = entry.takeText()?.replace(/^(stable|latest)-(?=1\.\d)/, '');
  if (!version || /^(stable|latest)(-1)?$/.test(version))
    reportMissingVersion(job, entry, 'kubernetesVersion names no release');
  else chooseInstallableVersion(job, entry, version);
}

/** Up to v1beta2, the kubeadm-config ConfigMap lists the control planes. Each becomes a document for its node. */
function convertClusterStatus(documents: readonly ConfigEntry[]): ConfigEntry[] {
  const status = findDocument(documents, 'ClusterStatus');
  const hasInit = documents.some(({ key }) => key === 'InitConfiguration');
  const nodes = status.at('apiEndpoints').remaining.map((endpoint, index) => {
    const own = { localAPIEndpoint: endpoint.value };
    const kind = index === 0 && !hasInit ? 'InitConfiguration' : 'JoinConfiguration';
    const document = {
      apiVersion: status.at('apiVersion').text,
      kind,
      nodeRegistration: { name: endpoint.key },
      ...(kind === 'InitConfiguration' ? own : { controlPlane: own }),
    };
    return ConfigEntry.fromValue(document, endpoint, [kind]);
  });
  return [...documents.filter((document) => document !== status), ...nodes];
}

function filterDocument(job: ImportJob, document: ConfigEntry): void {
  for (const key of ['apiVersion', 'kind', 'metadata']) document.at(key).take();
  // An empty list of taints differs from the default, so it must not be removed as an empty key.
  const registration = document.at('nodeRegistration');
  const noTaints = registration.remaining.find(({ key, value }) => key === 'taints' && JSON.stringify(value) === '[]');
  noTaints?.take();
  const parent = ConfigEntry.fromValue({}, document);
  parent.children = [document];
  for (const secret of filterKnownKeys(job.fork(parent), keys, 'kubeadm'))
    reportSecret(job, secret, SECRET_REFERENCE_FIX);
  if (noTaints) registration.add('taints', [], noTaints);
  const factor = document.at('memoryThrottlingFactor');
  if (Number(factor.text) > 0) factor.set(Number(factor.text));
  for (const driver of [document.at('cgroupDriver'), registration.at('kubeletExtraArgs', 'cgroup-driver')]) {
    if (driver.text === 'systemd') driver.take();
    else if (driver.exists)
      job.drop(
        driver,
        'kubeusher sets up containerd with the systemd driver, and both must agree',
        'Use the systemd driver.',
      );
  }
}

function chooseCni(job: ImportJob, cluster: ConfigEntry, init: ConfigEntry): void {
  const skipsProxy =
    cluster.at('proxy', 'disabled').scalar === true ||
    init.at('skipPhases').remaining.some(({ text }) => text === 'addon/kube-proxy' || text === 'addon');
  if (skipsProxy) job.spec.cni = 'none';
  job.reportDifference(
    cluster,
    skipsProxy
      ? 'The cluster has no kube-proxy, so it needs a CNI that replaces it, and the spec has cni: none.'
      : "kubeadm's config does not say which CNI the cluster has, so the spec gets the default, flannel.",
    'Set cni in the spec, or list your own CNI under charts or manifests with cni: none.',
  );
}

/** Imports the documents that kubeadm reads: a node for the InitConfiguration, and one for each JoinConfiguration. */
export function importKubeadm(job: ImportJob, roots: readonly ConfigEntry[]): void {
  const { spec } = job;
  const sources = convertClusterStatus(collectDocuments(job, roots));
  const sourceCluster = findDocument(sources, 'ClusterConfiguration');
  const roles = sources.filter(({ key }) => key === 'JoinConfiguration').map(findRole);
  for (const document of sources) {
    markVariables(document);
    if (!sourceCluster.at('controlPlaneEndpoint').text && spec.api === undefined)
      readEndpoint(job, document.at('discovery', 'bootstrapToken', 'apiServerEndpoint'));
    takeJoinCredentials(job, document);
    dropUnknownValues(job, document, 'Add the setting to the spec, or fill in its value and import again.');
    takeSocket(job, document);
  }
  takeName(job, sourceCluster.at('clusterName'));
  takeVersion(job, sourceCluster.at('kubernetesVersion'));

  const minor = spec.kubernetes === undefined ? FIRST_WITH_V1BETA4 : parseMinor(spec.kubernetes);
  const documents = migrateDocuments(job, sources, minor);
  for (const document of documents) filterDocument(job, document);
  const [cluster, init] = [
    findDocument(documents, 'ClusterConfiguration'),
    findDocument(documents, 'InitConfiguration'),
  ];
  takeClusterSettings(job, cluster);
  chooseCni(job, cluster, init);

  const joins = documents.filter(({ key }) => key === 'JoinConfiguration');
  const hasWorkers = roles.includes('worker');
  const nodes: NodeSpec[] = [takeNode(job, init, 'control-plane', hasWorkers, [])];
  for (const [index, join] of joins.entries())
    nodes.push(takeNode(job, join, roles[index] ?? 'worker', hasWorkers, nodes));
  spec.nodes = nodes;
  job.reportNote(
    init,
    "kubeadm's config does not say how to log in to a node, so no node has a host.",
    "Before apply, set each node's host in the spec: local, or an ssh destination.",
  );
  spec.config = toNativeConfig(
    Object.fromEntries(documents.map((document) => [document.key, toNativeConfig(document.take())])),
  );
}
