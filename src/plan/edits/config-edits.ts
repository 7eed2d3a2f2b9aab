import { DISTROS } from '../../distros/distros.ts';
import { KIND_FILE } from '../../distros/kind/config.ts';
import { RKE_CLUSTER_FILE } from '../../distros/rke/config.ts';
import { type Cluster, getNodeFilePath, type Node } from '../../model/cluster.ts';
import { InputError, type Place } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { findSecrets, hideSecrets } from '../../model/secrets/detector.ts';
import type { KeyPath, NativeConfig } from '../../model/spec.ts';
import { checkNativeConfig, findDecidingKey } from '../../spec/native-config.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { didYouMean } from '../../util/text.ts';
import { type PredictedPitfall, predictAll, toFinding } from '../predict.ts';
import type { Difference } from './differences.ts';
import { type EditedFile, findAddedLine, findLostLine } from './edited-file.ts';
import { findAdmissionKey } from './pod-security-edits.ts';
import { mergeValues } from './yaml-objects.ts';

const MODES = ['enforce', 'audit', 'warn'].flatMap((mode) => [mode, `${mode}-version`]);
const ADMISSION_KEYS = [
  ...['apiVersion', 'kind', 'defaults', 'exemptions'],
  ...MODES.map((mode) => `defaults.${mode}`),
  ...['usernames', 'runtimeClasses', 'namespaces'].map((key) => `exemptions.${key}`),
];

/** The key in the spec's `config` that corresponds to a value in a distribution's config file. */
interface ConfigKey {
  node?: Node;
  path: KeyPath;
  /** The path from the top of the distribution's config, as the catalog lists its keys. */
  fullPath: KeyPath;
}

/** An edit, expressed as the spec `config` that would have the same effect. */
export interface ConfigEdit extends ConfigKey {
  config: NativeConfig;
  place: Place;
}

function findConfigKey({ nodes }: Cluster, file: string, { object, path }: Difference): ConfigKey | undefined {
  if (object.isPatch || path.length === 0 || /^(apiVersion|kind)$/.test(formatKeyPath(path))) return undefined;
  if (file === KIND_FILE || file === RKE_CLUSTER_FILE) {
    const [first, index] = path;
    if (first !== 'nodes') return { path, fullPath: path };
    const node = nodes[Number(index)];
    return node === undefined ? { path, fullPath: ['nodes'] } : { node, path: path.slice(2), fullPath: path };
  }
  const node = nodes.find((candidate) =>
    [getNodeFilePath(candidate, 'config.yaml'), getNodeFilePath(candidate, 'kubeadm.yaml')].includes(file),
  );
  const fullPath = file.endsWith('kubeadm.yaml') ? [String(object.value.kind), ...path] : path;
  return node && { node, path: fullPath, fullPath };
}

function nest(path: KeyPath, value: unknown): NativeConfig {
  return path.reduceRight(
    (inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }),
    value,
  ) as NativeConfig;
}

/** Throws the error that the same value would cause in the spec's `config`. */
function checkAsConfig({ distro }: Cluster, { node, path }: ConfigKey, added: Difference, file: string): NativeConfig {
  const config = nest(path, added.value);
  const prefixLength = node === undefined ? 1 : 3;
  const place = (at: KeyPath): Place => {
    const dropped = path.length - (at.length - prefixLength);
    return { file, line: findAddedLine({ ...added, path: added.path.slice(0, added.path.length - dropped) }) };
  };
  const spec = checkNativeConfig(
    { distro, ...(node === undefined ? { config } : { nodes: [{ ...node, config }] }) },
    place,
  );
  return spec.config ?? spec.nodes?.[0]?.config ?? {};
}

export function reportSpecOverride(key: string, decidedBy: string, place: Place): Finding {
  return {
    id: 'edit-overrides-spec',
    severity: 'warning',
    message: `An edit changes ${key}, which kubeusher sets from the spec. The edit is applied, but the other files and the steps still use the spec's value.`,
    fix: `Undo the edit, and change ${decidedBy} in the spec instead.`,
    ...place,
  };
}

function checkAdmissionKey(added: Difference, file: string): Finding[] {
  const key = findAdmissionKey(added)?.replace(/\[.*/, '');
  if (key === undefined || ADMISSION_KEYS.includes(key)) return [];
  const message = `A PodSecurityConfiguration has no key ${JSON.stringify(key)}.`;
  return [
    {
      id: 'invalid-config',
      severity: 'error',
      message,
      fix: didYouMean(key, ADMISSION_KEYS),
      file,
      line: findAddedLine(added),
    },
  ];
}

/** Checks each edited key of a distribution's config in the same way as the spec's `config`. */
export function checkEditedKeys(
  cluster: Cluster,
  { path, file, yaml }: EditedFile,
): { findings: Finding[]; edits: ConfigEdit[] } {
  const [findings, edits]: [Finding[], ConfigEdit[]] = [[], []];
  const reportIfSetBySpec = ({ fullPath }: ConfigKey, line: number): boolean => {
    const decidedBy =
      findDecidingKey(cluster.distro, fullPath) ?? findDecidingKey(cluster.distro, fullPath.slice(0, -1));
    if (decidedBy !== undefined) findings.push(reportSpecOverride(formatKeyPath(fullPath), decidedBy, { file, line }));
    return decidedBy !== undefined;
  };
  for (const lost of yaml?.lost ?? []) {
    const key = findConfigKey(cluster, path, lost);
    if (key !== undefined) reportIfSetBySpec(key, findLostLine(lost));
  }
  for (const added of yaml?.added ?? []) {
    findings.push(...checkAdmissionKey(added, file));
    const [key, line] = [findConfigKey(cluster, path, added), findAddedLine(added)];
    // An empty value keeps the default, so there is nothing to check.
    if (key === undefined || added.value === null || reportIfSetBySpec(key, line)) continue;
    try {
      const hasSecret = findSecrets(nest(key.path, added.value)).length > 0;
      // Credentials are checked elsewhere, and must not appear in a message.
      const config = checkAsConfig(cluster, key, hasSecret ? { ...added, value: '' } : added, file);
      if (!hasSecret) edits.push({ ...key, config, place: { file, line } });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const message = hideSecrets(error.message.replace(/^(nodes\[0\]\.)?config\./, ''));
      findings.push({ id: error.id, severity: 'error', message, fix: error.fix, ...error.place });
    }
  }
  return { findings, edits };
}

/** Some pitfalls read only the cluster's `config`, and some only a node's, so both get each edit. */
function applyEdits(cluster: Cluster, edits: readonly ConfigEdit[]): Cluster {
  const merge = (config: NativeConfig | undefined, selected: readonly ConfigEdit[]): NativeConfig =>
    selected.reduce<unknown>((below, edit) => mergeValues(below, edit.config, true), config ?? {}) as NativeConfig;
  const nodes = cluster.nodes.map((node) => ({
    ...node,
    config: merge(
      node.config,
      edits.filter((edit) => edit.node === node),
    ),
  }));
  return { ...cluster, config: merge(cluster.config, edits), nodes: nodes as Cluster['nodes'] };
}

/** Runs the predictions as if the spec's `config` had each edited key, and returns the findings that are new. */
export function predictEdits(
  cluster: Cluster,
  planned: readonly PredictedPitfall[],
  edits: readonly ConfigEdit[],
): Finding[] {
  const describe = ({ id, prediction: { node, message, fix } }: PredictedPitfall): string =>
    JSON.stringify([id, node?.name, message, fix]);
  const known = new Set(planned.map(describe));
  const getKeyName = ({ path }: ConfigEdit): string => formatKeyPath(path.filter((key) => typeof key === 'string'));
  return [...new Set(edits.map(getKeyName))].flatMap((name) => {
    const sameKey = edits.filter((edit) => getKeyName(edit) === name);
    const newPredictions = predictAll(applyEdits(cluster, sameKey), DISTROS[cluster.distro]).filter(
      (item) => !known.has(describe(item)),
    );
    return newPredictions.flatMap((item): Finding[] => {
      const finding = toFinding(item, false);
      const edit = sameKey.find(({ node }) => node === undefined || (finding.host ?? node.name) === node.name);
      if (edit === undefined) return [];
      if (finding.severity !== 'info' && item.prediction.remedy === undefined) return [{ ...finding, ...edit.place }];
      const fix = `The steps follow the spec, and not this edit. Move ${name} to config in the spec, so that they take it into account.`;
      // No remedy is applied for an edit, so the message states the problem and not the resolution.
      return [{ ...finding, severity: 'warning', message: item.prediction.message, fix, ...edit.place }];
    });
  });
}
