import { gunzipSync, gzipSync } from 'node:zlib';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { getListAt, getValueAt, isMap } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { isResourceObject, type ObjectName, type ResourceObject } from './objects.ts';

export interface ReleaseRef {
  namespace: string;
  name: string;
}

/** The newest revision of a Helm release. */
export interface HelmRelease extends ReleaseRef {
  firstDeployed: string;
  /** When helm started this revision, by the clock of the machine that ran helm. */
  lastDeployed: string;
  chartVersion: string;
  status: string;
  isDeployed: boolean;
  /** The values that were given to helm. */
  values: unknown;
  objects: ResourceObject[];
  hooks: ResourceObject[];
  /** The CRDs from the chart's `crds` folder, which Helm creates once and never changes or removes. */
  crds: ResourceObject[];
  /** The Secrets or ConfigMaps in which Helm keeps the revisions, the newest first. */
  records: [ResourceObject, ...ResourceObject[]];
}

export function toReleaseName({ namespace, name }: ReleaseRef): ObjectName {
  return { kind: 'Release', namespace, name };
}

export function isSameRelease(a: ReleaseRef, b: ReleaseRef): boolean {
  return a.namespace === b.namespace && a.name === b.name;
}

/** Helm puts these annotations on each object of a release, and does not touch an object of another release. */
export function belongsToRelease(
  { metadata: { annotations } }: ResourceObject,
  { namespace, name }: ReleaseRef,
): boolean {
  return (
    annotations?.['meta.helm.sh/release-name'] === name && annotations['meta.helm.sh/release-namespace'] === namespace
  );
}

export function isHelmHook({ metadata }: ResourceObject): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined;
}

/** Parses the objects in a chart's YAML. As in Helm, the last of two duplicate keys wins. */
export function parseChartYaml(text: string): ResourceObject[] {
  return loadAll(text, null, { schema: CORE_SCHEMA, json: true })
    .flatMap((value) => (isMap(value) && Array.isArray(value.items) ? value.items : [value]))
    .filter(isResourceObject);
}

/** Helm stores gzipped JSON in base64, and a Secret adds a second layer of base64. */
function decodeRecord(record: ResourceObject): string {
  const stored = String(getValueAt(record, 'data', 'release'));
  const encoded = record.kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored;
  return gunzipSync(Buffer.from(encoded, 'base64')).toString();
}

/** Returns Helm's record of the newest revision, with its status set to `failed`. */
export function markAsFailed({ records: [record], status }: HelmRelease): ResourceObject {
  // Edit the text, since JavaScript rounds 64-bit numbers. The first match is the release's status, which precedes the
  // chart and its values.
  const json = decodeRecord(record).replace(`"status":"${status}"`, '"status":"failed"');
  const encoded = gzipSync(json).toString('base64');
  return {
    ...record,
    metadata: { ...record.metadata, labels: { ...record.metadata.labels, status: 'failed' } },
    data: { release: record.kind === 'Secret' ? Buffer.from(encoded).toString('base64') : encoded },
  };
}

/** Reads Helm's records with kubectl, so that releases are found even if helm is not installed. */
export async function readHelmRelease(
  api: ClusterApi,
  { namespace, name }: ReleaseRef,
): Promise<HelmRelease | undefined> {
  const records = await api.get('secrets,configmaps', `--namespace=${namespace}`, `--selector=owner=helm,name=${name}`);
  const getRevision = ({ metadata }: ResourceObject): number => Number(metadata.labels?.version);
  const [newest, ...older] = records.toSorted((a, b) => getRevision(b) - getRevision(a));
  if (newest === undefined) return undefined;
  try {
    const release: unknown = JSON.parse(decodeRecord(newest));
    const status = String(getValueAt(release, 'info', 'status'));
    const crds = getListAt(release, 'chart', 'files')
      .filter((file) => /^crds\/.*\.(ya?ml|json)$/.test(String(getValueAt(file, 'name'))))
      .map((file) => Buffer.from(String(getValueAt(file, 'data')), 'base64').toString());
    return {
      namespace,
      name,
      firstDeployed: String(getValueAt(release, 'info', 'first_deployed')),
      lastDeployed: String(getValueAt(release, 'info', 'last_deployed')),
      chartVersion: String(getValueAt(release, 'chart', 'metadata', 'version')),
      status,
      isDeployed: status === 'deployed',
      values: getValueAt(release, 'config') ?? {},
      objects: parseChartYaml(String(getValueAt(release, 'manifest') ?? '')),
      hooks: getListAt(release, 'hooks').flatMap((hook) => parseChartYaml(String(getValueAt(hook, 'manifest')))),
      crds: crds.flatMap(parseChartYaml),
      records: [newest, ...older],
    };
  } catch {
    throw new StepError(`Helm's record ${newest.metadata.name} in the namespace ${namespace} cannot be read.`);
  }
}

export async function hasHelm({ context }: ClusterApi): Promise<boolean> {
  return (await context.host.run({ argv: ['helm', 'version'] }, { signal: context.signal })).exitCode === 0;
}
