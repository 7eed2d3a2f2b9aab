import { isDeepStrictEqual } from 'node:util';
import type { ClusterAccess } from '../../addons/addon.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { getListAt, getValueAt, isMap } from '../../model/spec.ts';
import type { Action } from '../../model/step.ts';
import type { ClusterApi } from './cluster-api.ts';
import { type ApplyCommand, formatClaimCommand } from './collisions.ts';
import { belongsToRelease } from './helm-releases.ts';
import {
  formatObjectName,
  formatShortList,
  getFindingLocation,
  isCrd,
  type ResourceObject,
  toObjectRef,
} from './objects.ts';
import type { ClusterScan, ScannedItem } from './scan.ts';
import type { ChartState, StepSource } from './step-sources.ts';

/** Whether the chart changes this CRD, compared with the installed version of the chart. */
export function isChangedByChart({ source, object }: ScannedItem): boolean {
  const old = source.chart?.live?.crds.find(({ metadata }) => metadata.name === object.metadata.name);
  return old !== undefined && !isDeepStrictEqual(old.spec, object.spec);
}

/** Lists the CRDs among a step's objects that exist in the cluster and that the folder may upgrade. */
export function listUpgradedCrds(items: readonly ScannedItem[]): ScannedItem[] {
  return items.filter(
    ({ ref, source, isChartCrd, ownership }) =>
      (source.chart ? isChartCrd : isCrd(ref)) && (ownership === 'own' || ownership === 'built-in'),
  );
}

/** Formats the chart's CRD, keeping the labels, annotations and finalizers that others have put on the live one. */
function formatReplacement({ object, live }: ScannedItem): string {
  const { resourceVersion, labels, annotations, ...rest } = (live ?? object).metadata;
  const metadata = {
    ...rest,
    labels: { ...labels, ...object.metadata.labels },
    annotations: { ...annotations, ...object.metadata.annotations },
  };
  return JSON.stringify({ ...object, metadata });
}

/**
 * Helm never upgrades a chart's CRDs, and can only install all of them or none, so kubectl sends them. Validation is
 * off so that, as with Helm 3, an older API server drops the schema keywords that it does not know. `kubectl apply`
 * would reject those.
 */
export function buildCrdActions(
  items: readonly ScannedItem[],
  scan: ClusterScan,
  { kubectl }: ClusterAccess,
): Action[] {
  const submit = (texts: readonly string[], ...args: string[]): Action[] =>
    texts.length === 0
      ? []
      : [{ kind: 'submit', command: { argv: [...kubectl, ...args, '-f', '-'] }, input: texts.join('\n') }];
  // If two charts ship the same CRD, the first one creates it.
  const isFirst = (item: ScannedItem): boolean =>
    scan.items.find(({ ref }) => isDeepStrictEqual(ref, item.ref)) === item;
  const missing = items
    .filter((item) => item.isChartCrd && item.ownership === 'new' && isFirst(item))
    .map(({ text }) => text);
  return [
    ...submit(listUpgradedCrds(items).map(formatReplacement), 'replace', '--validate=false'),
    ...submit(missing, 'create', '--validate=false'),
    ...submit(missing, 'wait', '--for=condition=Established'),
  ];
}

/** Lists the custom resources of these CRDs, except those that the release itself replaces. */
async function listCustomResources(
  api: ClusterApi,
  crds: readonly ResourceObject[],
  chart: ChartState,
): Promise<ResourceObject[]> {
  const types = crds.map(({ metadata }) => metadata.name);
  const served = types.filter((name) => api.types.some((type) => type.name === name));
  const objects = served.length === 0 ? [] : await api.get(served.join(), '--all-namespaces');
  return objects.filter((object) => !belongsToRelease(object, chart));
}

/**
 * Reports a CRD that would lose a stored version. The API server would reject this too, but only after the nodes and
 * the other CRDs have been upgraded.
 */
function checkStoredVersions({ ref, live, object, source }: ScannedItem): Finding[] {
  const kept = getListAt(object, 'spec', 'versions').map((version) => getValueAt(version, 'name'));
  const dropped = getListAt(live, 'status', 'storedVersions').filter((version) => !kept.includes(version));
  if (kept.length === 0 || dropped.length === 0) return [];
  return [
    {
      id: 'definition-loses-data',
      severity: 'error',
      message: `"${source.step.title}" would drop ${dropped.join(', ')} from ${ref.name}, whose objects may be stored in that version.`,
      fix: 'Migrate those objects first, or stay on the current Kubernetes version: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/',
      ...getFindingLocation(ref),
    },
  ];
}

/** Lists the paths in `value` that the API server would prune under this schema. */
function listUnknownFields(value: unknown, schema: unknown, path: string): string[] {
  if (!isMap(schema) || schema['x-kubernetes-preserve-unknown-fields'] === true) return [];
  if (Array.isArray(value))
    return value.flatMap((item, index) => listUnknownFields(item, schema.items, `${path}[${index}]`));
  return Object.entries(isMap(value) ? value : {}).flatMap(([key, child]) => {
    const childSchema = getValueAt(schema, 'properties', key) ?? schema.additionalProperties;
    return childSchema === undefined ? `${path}.${key}` : listUnknownFields(child, childSchema, `${path}.${key}`);
  });
}

async function checkPrunedFields(
  api: ClusterApi,
  chart: ChartState,
  upgraded: readonly ScannedItem[],
): Promise<Finding[]> {
  const crds = upgraded.map(({ object }) => object);
  return (await listCustomResources(api, crds, chart)).flatMap((object): Finding[] => {
    const ref = toObjectRef(object);
    const schemas = crds
      .filter((crd) => getValueAt(crd, 'spec', 'names', 'kind') === ref.kind)
      .flatMap((crd) =>
        getListAt(crd, 'spec', 'versions').filter(
          (version) => `${getValueAt(crd, 'spec', 'group')}/${getValueAt(version, 'name')}` === object.apiVersion,
        ),
      );
    const schema = getValueAt(schemas[0], 'schema', 'openAPIV3Schema', 'properties', 'spec');
    const lost = listUnknownFields(object.spec, schema, 'spec');
    if (lost.length === 0) return [];
    return [
      {
        id: 'definition-loses-data',
        severity: 'error',
        message: `${formatObjectName(ref)} sets ${formatShortList(lost)}, which the new chart of ${chart.name} no longer defines. The API server would drop those fields.`,
        fix: "Remove those fields from the object first. The chart's upgrade notes say what replaces them.",
        ...getFindingLocation(ref),
      },
    ];
  });
}

function listGrantedGroups(objects: readonly ResourceObject[]): unknown[] {
  return objects.flatMap((object) => getListAt(object, 'rules')).flatMap((rule) => getListAt(rule, 'apiGroups'));
}

/**
 * Reports custom resources that the new chart no longer handles. That the chart stops shipping a CRD is not enough to
 * show this: its RBAC rules must also stop granting access to the CRD's group.
 */
async function checkRetiredKinds(
  api: ClusterApi,
  chart: ChartState,
  { manifests, step }: StepSource,
): Promise<Finding[]> {
  const before = listGrantedGroups(chart.live?.objects ?? []);
  const after = listGrantedGroups(manifests.map(({ object }) => object));
  const retired = (chart.live?.crds ?? []).filter((crd) => {
    const group = getValueAt(crd, 'spec', 'group');
    const isShipped = manifests.some(({ object }) => object.metadata.name === crd.metadata.name);
    return !isShipped && before.includes(group) && !after.includes(group) && !after.includes('*');
  });
  return (await listCustomResources(api, retired, chart)).map((object) => {
    const ref = toObjectRef(object);
    const successor = manifests.find((manifest) => getValueAt(manifest.object, 'spec', 'names', 'kind') === ref.kind);
    const firstStep = successor
      ? `Create it again in the group ${getValueAt(successor.object, 'spec', 'group')}`
      : 'Replace it';
    const namespaceArgs = ref.namespace === undefined ? [] : ['--namespace', ref.namespace];
    return {
      id: 'kind-retired',
      severity: 'error',
      message: `${formatObjectName(ref)} would stop working: after "${step.title}", no controller reads the API group ${ref.group}.`,
      fix: `${firstStep}, and then delete the old one:\n$ ${formatShellLine([...api.userKubectl, 'delete', api.formatArgument(ref), ...namespaceArgs])}`,
      ...getFindingLocation(ref),
    };
  });
}

/** Reports the CRDs that the new chart changes, but that the folder does not own. */
function reportOutdatedCrds(chart: ChartState, items: readonly ScannedItem[], apply: ApplyCommand): Finding[] {
  const outdated = items.filter((item) => item.isChartCrd && item.ownership === 'shared' && isChangedByChart(item));
  if (outdated.length === 0) return [];
  const claim = formatClaimCommand(
    apply,
    outdated.map(({ ref }) => formatObjectName(ref)),
  );
  return [
    {
      id: 'definition-not-upgraded',
      severity: 'warning',
      message: `The new chart of ${chart.name} changes ${formatShortList(outdated.map(({ ref }) => ref.name))}. The cluster does not show that this folder created them, so they stay as they are.`,
      fix: `Ask their owner to upgrade them. To upgrade them with the chart and let this folder remove them later:\n${claim}`,
    },
  ];
}

/** Checks what upgrading an add-on would do to the custom resources in the cluster. */
export async function checkCrdUpgrades({ api, sources, items }: ClusterScan, apply: ApplyCommand): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const source of sources.filter(({ step, failure }) => step.phase !== 'apps' && failure === undefined)) {
    const { chart, step } = source;
    const stepItems = items.filter((item) => item.source === source);
    const upgraded = listUpgradedCrds(stepItems);
    findings.push(...upgraded.flatMap(checkStoredVersions));
    if (chart?.live === undefined || chart.isCurrent) continue;
    findings.push(
      // A CNI's controllers write and migrate its custom resources themselves.
      ...(step.phase === 'network' ? [] : await checkPrunedFields(api, chart, upgraded)),
      ...(await checkRetiredKinds(api, chart, source)),
      ...reportOutdatedCrds(chart, stepItems, apply),
    );
  }
  return findings;
}
