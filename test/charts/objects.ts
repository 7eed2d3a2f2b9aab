import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { getLabBinary, HELMS } from '../lab/programs.ts';
import { type Api, formatGroupPath, formatName } from './api.ts';
import type { Download } from './upstream.ts';

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export function parseObjects(text: string) {
  // With `json`, the last of two equal keys wins, as it does for helm.
  return loadAll(text, null, { schema: CORE_SCHEMA, json: true }).filter((object) => object?.kind !== undefined);
}

/** Reads the CRDs of an add-on's release, without using kubeusher's code. */
export async function readChartCrds(downloads: readonly Download[]) {
  const texts = [];
  for (const { file, chart } of downloads) {
    const args = chart?.name.includes('crd') ? ['template', file] : ['show', 'crds', file];
    // Unlike helm 3, helm 4 puts a separator between the files of a crds folder.
    texts.push(chart ? (await execa(getLabBinary(HELMS[4], 'helm'), args)).stdout : readFileSync(file, 'utf8'));
  }
  return texts.flatMap(parseObjects).filter(({ kind }) => kind === 'CustomResourceDefinition');
}

/** The names of the CRDs that the cluster lacks, or has with other versions or schemas. */
export async function listOutdatedCrds(api: Api, crds: readonly object[]) {
  const outdated: string[] = [];
  for (const crd of crds) {
    const { name } = crd.metadata;
    const live = await api.get(`${CRDS_PATH}/${name}`);
    if (isDeepStrictEqual(live?.spec.versions, crd.spec.versions)) continue;
    // The server drops empty fields, and those that it is too old for. A dry run shows what it would store.
    const replacement = live && { ...live, spec: crd.spec };
    const stored = live && (await api.attempt('PUT', `${CRDS_PATH}/${name}?dryRun=All`, replacement)).body;
    if (!live || !isDeepStrictEqual(live.spec.versions, stored.spec?.versions)) outdated.push(name);
  }
  return outdated;
}

/** The API groups that the add-ons use. A custom resource cannot outlast its CRD, so its group is not needed. */
const GROUPS = [
  'v1',
  'apps/v1',
  'batch/v1',
  'policy/v1',
  'policy/v1beta1',
  'rbac.authorization.k8s.io/v1',
  'networking.k8s.io/v1',
  'networking.k8s.io/v1beta1',
  'scheduling.k8s.io/v1',
  'admissionregistration.k8s.io/v1',
  'apiextensions.k8s.io/v1',
  'apiregistration.k8s.io/v1',
  'storage.k8s.io/v1',
];

/** The kind and name of every object in those groups. */
export async function listObjects(api: Api) {
  const names = new Set<string>();
  for (const group of GROUPS.map(formatGroupPath))
    for (const { name, kind, verbs } of (await api.get(group))?.resources ?? [])
      if (verbs.includes('list') && verbs.includes('delete') && kind !== 'Event')
        for (const object of await api.list(`${group}/${name}`)) names.add(`${kind} ${formatName(object)}`);
  return [...names];
}

/** Matches the objects that the control plane creates for itself, which change with its version and over time. */
const SYSTEM_OBJECT =
  /^(\w*Role\w* (\S+\/)?system:|(ServiceAccount|Secret) kube-system\/[\w-]*(controller|collector|publisher|autoscaler|binder|cleaner)\b|ConfigMap \S+\/(kube-root-ca\.crt|kube-apiserver-legacy|extension-apiserver)|(ServiceAccount|Secret) \S+\/default(-token-\w+)?$|ServiceCIDR |APIService v\w+\.[\w.]*(?<!metrics\.)k8s\.io$|IPAddress \S+\.1$)/;

/** Lists the objects that are not among `before`, except the control plane's own. */
export async function listNewObjects(api: Api, before: readonly string[]) {
  return (await listObjects(api)).filter((name) => !before.includes(name) && !SYSTEM_OBJECT.test(name));
}
