import { gunzipSync, gzipSync } from 'node:zlib';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { isMap, listAt, valueAt } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { isResource, type Named, type Resource } from './objects.ts';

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
  objects: Resource[];
  hooks: Resource[];
  /** The CRDs from the chart's `crds` folder, which Helm creates once and never changes or removes. */
  definitions: Resource[];
  /** The Secrets or ConfigMaps in which Helm keeps the revisions, the newest first. */
  records: [Resource, ...Resource[]];
}

export function nameRelease({ namespace, name }: ReleaseRef): Named {
  return { kind: 'Release', namespace, name };
}

export function isSameRelease(a: ReleaseRef, b: ReleaseRef): boolean {
  return a.namespace === b.namespace && a.name === b.name;
}

/** Helm puts these annotations on each object of a release, and does not touch an object of another release. */
export function belongsTo({ metadata: { annotations } }: Resource, { namespace, name }: ReleaseRef): boolean {
  return (
    annotations?.['meta.helm.sh/release-name'] === name && annotations['meta.helm.sh/release-namespace'] === namespace
  );
}

export function isHook({ metadata }: Resource): boolean {
  return metadata.annotations?.['helm.sh/hook'] !== undefined;
}

/** Parses the objects in a chart's YAML. As in Helm, the last of two duplicate keys wins. */
export function parseChartYaml(text: string): Resource[] {
  return loadAll(text, null, { schema: CORE_SCHEMA, json: true })
    .flatMap((value) => (isMap(value) && Array.isArray(value.items) ? value.items : [value]))
    .filter(isResource);
}

/** Helm stores gzipped JSON in base64, and a Secret adds a second layer of base64. */
function decodeRecord(record: Resource): string {
  const stored = String(valueAt(record, 'data', 'release'));
  const encoded = record.kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored;
  return gunzipSync(Buffer.from(encoded, 'base64')).toString();
}

/** Returns Helm's record of the newest revision, with its status set to `failed`. */
export function markAsFailed({ records: [record], status }: HelmRelease): Resource {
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
export async function readRelease(api: ClusterApi, { namespace, name }: ReleaseRef): Promise<HelmRelease | undefined> {
  const records = await api.get('secrets,configmaps', `--namespace=${namespace}`, `--selector=owner=helm,name=${name}`);
  const getRevision = ({ metadata }: Resource): number => Number(metadata.labels?.version);
  const [newest, ...older] = records.toSorted((a, b) => getRevision(b) - getRevision(a));
  if (newest === undefined) return undefined;
  try {
    const release: unknown = JSON.parse(decodeRecord(newest));
    const status = String(valueAt(release, 'info', 'status'));
    const crds = listAt(release, 'chart', 'files')
      .filter((file) => /^crds\/.*\.(ya?ml|json)$/.test(String(valueAt(file, 'name'))))
      .map((file) => Buffer.from(String(valueAt(file, 'data')), 'base64').toString());
    return {
      namespace,
      name,
      firstDeployed: String(valueAt(release, 'info', 'first_deployed')),
      lastDeployed: String(valueAt(release, 'info', 'last_deployed')),
      chartVersion: String(valueAt(release, 'chart', 'metadata', 'version')),
      status,
      isDeployed: status === 'deployed',
      values: valueAt(release, 'config') ?? {},
      objects: parseChartYaml(String(valueAt(release, 'manifest') ?? '')),
      hooks: listAt(release, 'hooks').flatMap((hook) => parseChartYaml(String(valueAt(hook, 'manifest')))),
      definitions: crds.flatMap(parseChartYaml),
      records: [newest, ...older],
    };
  } catch {
    throw new StepError(`Helm's record ${newest.metadata.name} in the namespace ${namespace} cannot be read.`);
  }
}
