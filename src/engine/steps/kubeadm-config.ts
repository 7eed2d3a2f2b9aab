import { isDeepStrictEqual } from 'node:util';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { parseMinor } from '../../catalog/versions.ts';
import { type KubeadmConfig, updateForJoin, updateForUpgrade } from '../../distros/kubeadm/stored-config.ts';
import { formatMinor } from '../../model/cluster.ts';
import { getListAt, getValueAt, isMap, type NativeConfig } from '../../model/spec.ts';
import { asRoot, type KubeadmConfigUpdate, type Warn } from '../../model/step.ts';
import { joinWords } from '../../util/text.ts';
import { queryOutput, runOrFail } from '../commands.ts';
import { readFolderFile, type StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { fillReferences } from './fill-references.ts';

/** A document in a ConfigMap of kube-system. */
interface StoredDocument {
  name: string;
  key: string;
  configMap: NativeConfig;
  document: NativeConfig;
}

/** Kubernetes reads YAML 1.1, in which `on` and `no` are booleans. */
const YAML_OPTIONS = { version: '1.1' } as const;

function formatEditCommand(name: string): string {
  return `kubectl --namespace kube-system edit configmap ${name}`;
}

/** Finds the document in the first of these ConfigMaps that has it. */
function findDocument(configMaps: readonly unknown[], names: readonly string[], key: string): StoredDocument {
  for (const name of names) {
    const configMap = configMaps.find((item) => getValueAt(item, 'metadata', 'name') === name);
    const document: unknown = parse(String(getValueAt(configMap, 'data', key) ?? ''), YAML_OPTIONS);
    if (isMap(configMap) && isMap(document)) return { name, key, configMap, document };
  }
  throw new StepError(
    `The cluster has no ConfigMap ${names[0]} with the key ${key} in kube-system, which kubeadm needs.`,
  );
}

function readDesiredConfig(context: StepContext, file: string): KubeadmConfig {
  const text = fillReferences(context.folder, file, readFolderFile(context, file));
  const documents = parseAllDocuments(text, YAML_OPTIONS).map((document): unknown => document.toJS());
  const findKind = (kind: string): NativeConfig =>
    documents.filter(isMap).find((document) => document.kind === kind) ?? {};
  return {
    ClusterConfiguration: findKind('ClusterConfiguration'),
    KubeletConfiguration: findKind('KubeletConfiguration'),
  };
}

/** Updates kubeadm's ConfigMaps. If the cluster's settings rule out the upgrade or join, it fails before any change. */
export async function updateKubeadmConfig(
  context: StepContext,
  action: KubeadmConfigUpdate,
  warn: Warn,
): Promise<void> {
  const { file, upgradeTo, kubeletNeeds } = action;
  const kubectl = [...action.kubectl, '--namespace', 'kube-system'];
  const listing = await queryOutput(context, asRoot(...kubectl, 'get', 'configmaps', '--output', 'json'));
  const configMaps = getListAt(JSON.parse(listing), 'items');
  const cluster = findDocument(configMaps, ['kubeadm-config'], 'ClusterConfiguration');
  // Before 1.24 each minor has a ConfigMap of its own.
  const runningMinor = formatMinor(parseMinor(String(cluster.document.kubernetesVersion)));
  const kubelet = findDocument(configMaps, ['kubelet-config', `kubelet-config-${runningMinor}`], 'kubelet');
  const stored = { ClusterConfiguration: cluster.document, KubeletConfiguration: kubelet.document };
  const desired = readDesiredConfig(context, file);
  const { config, differing, refused } =
    upgradeTo === undefined ? updateForJoin(stored, desired) : updateForUpgrade(stored, desired, upgradeTo);

  for (const [field, value] of Object.entries(kubeletNeeds))
    if (config.KubeletConfiguration[field] !== value)
      throw new StepError(
        `A kubelet would not start without ${field}: ${value} in the cluster's settings. Set it with: ${formatEditCommand(kubelet.name)}`,
      );
  // Dropping an admission plugin would silently disable a policy that somebody relies on.
  const blocker = refused.find(
    ({ id, severity }) => (id === 'admission-plugin-removed' && severity !== 'info') || severity === 'error',
  );
  if (blocker !== undefined)
    throw new StepError(
      `The cluster has a setting that the new release refuses: ${blocker.message.replace(/^Dropped /, '')} Remove it with: ${formatEditCommand(cluster.name)}`,
    );

  const updates = [
    [cluster, config.ClusterConfiguration],
    [kubelet, config.KubeletConfiguration],
  ] as const;
  for (const [{ key, configMap, document }, updated] of updates) {
    if (isDeepStrictEqual(document, updated)) continue;
    const data = { ...(isMap(configMap.data) && configMap.data), [key]: stringify(updated, YAML_OPTIONS) };
    // The object has its resourceVersion, so the server refuses it if somebody has edited the ConfigMap since.
    await runOrFail(context, asRoot(...kubectl, 'replace', '--filename', '-'), JSON.stringify({ ...configMap, data }));
  }
  for (const { id, message } of refused)
    warn({
      id,
      severity: 'warning',
      message: `In the cluster's own settings: ${message}`,
      fix: 'Check that nothing relies on the old setting.',
    });
  if (differing.length > 0)
    warn({
      id: 'change-not-applied',
      severity: 'warning',
      message: `The cluster keeps its own value of ${joinWords(differing)}, which differs from ${file}.`,
      fix: 'Change the spec to match, or the cluster: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-reconfigure/',
    });
}
