import { isDeepStrictEqual } from 'node:util';
import type { Access } from '../../addons/addon.ts';
import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { isMap, listAt, valueAt } from '../../model/spec.ts';
import type { Action } from '../../model/step.ts';
import type { ClusterApi } from './cluster-api.ts';
import { type ApplyCommand, formatClaim } from './collisions.ts';
import { belongsTo } from './helm-releases.ts';
import { formatName, isDefinition, listSome, locateFinding, type Resource, toRef } from './objects.ts';
import type { ChartState, Source } from './sources.ts';
import type { Item, Survey } from './survey.ts';

/** Whether the release's last chart had this definition in another form. */
export function isChangedByChart({ source, object }: Item): boolean {
  const old = source.chart?.live?.definitions.find(({ metadata }) => metadata.name === object.metadata.name);
  return old !== undefined && !isDeepStrictEqual(old.spec, object.spec);
}

/** The definitions among a step's objects that are in the cluster, and are the folder's to upgrade. */
export function listUpgraded(items: readonly Item[]): Item[] {
  return items.filter(
    ({ ref, source, isChartDefinition, ownership }) =>
      (source.chart ? isChartDefinition : isDefinition(ref)) && (ownership === 'own' || ownership === 'built-in'),
  );
}

/** The chart's definition, with the labels, annotations and finalizers that others have put on the live one. */
function formatReplacement({ object, live }: Item): string {
  const { resourceVersion, labels, annotations, ...rest } = (live ?? object).metadata;
  const metadata = {
    ...rest,
    labels: { ...labels, ...object.metadata.labels },
    annotations: { ...annotations, ...object.metadata.annotations },
  };
  return JSON.stringify({ ...object, metadata });
}

/**
 * Helm never upgrades a chart's definitions, and can only install all of them or none, so kubectl sends them. As with
 * helm 3, an older API server may drop keywords of a schema that it does not know. `kubectl apply` would refuse those.
 */
export function listDefinitionActions(items: readonly Item[], survey: Survey, { kubectl }: Access): Action[] {
  const submit = (texts: readonly string[], ...args: string[]): Action[] =>
    texts.length === 0
      ? []
      : [{ kind: 'submit', command: { argv: [...kubectl, ...args, '-f', '-'] }, input: texts.join('\n') }];
  // Of two charts that ship one definition, the first creates it.
  const isFirst = (item: Item): boolean => survey.items.find(({ ref }) => isDeepStrictEqual(ref, item.ref)) === item;
  const missing = items
    .filter((item) => item.isChartDefinition && item.ownership === 'new' && isFirst(item))
    .map(({ text }) => text);
  return [
    ...submit(listUpgraded(items).map(formatReplacement), 'replace', '--validate=false'),
    ...submit(missing, 'create', '--validate=false'),
    ...submit(missing, 'wait', '--for=condition=Established'),
  ];
}

/** The objects of these definitions, apart from those that the release itself replaces. */
async function listUsers(api: ClusterApi, definitions: readonly Resource[], chart: ChartState): Promise<Resource[]> {
  const types = definitions.map(({ metadata }) => metadata.name);
  const served = types.filter((name) => api.types.some((type) => type.name === name));
  const objects = served.length === 0 ? [] : await api.get(served.join(), '--all-namespaces');
  return objects.filter((object) => !belongsTo(object, chart));
}

/** The API server would refuse this too, but only after the nodes and other definitions have been upgraded. */
function checkStoredVersions({ ref, live, object, source }: Item): Finding[] {
  const kept = listAt(object, 'spec', 'versions').map((version) => valueAt(version, 'name'));
  const dropped = listAt(live, 'status', 'storedVersions').filter((version) => !kept.includes(version));
  if (kept.length === 0 || dropped.length === 0) return [];
  return [
    {
      id: 'definition-loses-data',
      severity: 'error',
      message: `"${source.step.title}" would drop ${dropped.join(', ')} from ${ref.name}, whose objects may be stored in that version.`,
      fix: 'Migrate them first, or stay on the present Kubernetes version: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/',
      ...locateFinding(ref),
    },
  ];
}

/** The paths in `value` that the API server would prune under this schema. */
function listUnknownFields(value: unknown, schema: unknown, path: string): string[] {
  if (!isMap(schema) || schema['x-kubernetes-preserve-unknown-fields'] === true) return [];
  if (Array.isArray(value)) return value.flatMap((one, at) => listUnknownFields(one, schema.items, `${path}[${at}]`));
  return Object.entries(isMap(value) ? value : {}).flatMap(([key, one]) => {
    const inner = valueAt(schema, 'properties', key) ?? schema.additionalProperties;
    return inner === undefined ? `${path}.${key}` : listUnknownFields(one, inner, `${path}.${key}`);
  });
}

async function checkPrunedFields(api: ClusterApi, chart: ChartState, upgraded: readonly Item[]): Promise<Finding[]> {
  const definitions = upgraded.map(({ object }) => object);
  return (await listUsers(api, definitions, chart)).flatMap((object): Finding[] => {
    const ref = toRef(object);
    const schemas = definitions
      .filter((one) => valueAt(one, 'spec', 'names', 'kind') === ref.kind)
      .flatMap((one) =>
        listAt(one, 'spec', 'versions').filter(
          (version) => `${valueAt(one, 'spec', 'group')}/${valueAt(version, 'name')}` === object.apiVersion,
        ),
      );
    const schema = valueAt(schemas[0], 'schema', 'openAPIV3Schema', 'properties', 'spec');
    const lost = listUnknownFields(object.spec, schema, 'spec');
    if (lost.length === 0) return [];
    return [
      {
        id: 'definition-loses-data',
        severity: 'error',
        message: `${formatName(ref)} sets ${listSome(lost)}, which the new chart of ${chart.name} no longer defines. The cluster would drop that.`,
        fix: "Take it out of the object first. The chart's upgrade notes say what replaces it.",
        ...locateFinding(ref),
      },
    ];
  });
}

function listGrantedGroups(objects: readonly Resource[]): unknown[] {
  return objects.flatMap((object) => listAt(object, 'rules')).flatMap((rule) => listAt(rule, 'apiGroups'));
}

/** A chart may only stop shipping a definition. Its controller has given up a kind once it no longer asks to read it. */
async function checkRetiredKinds(api: ClusterApi, chart: ChartState, { manifests, step }: Source): Promise<Finding[]> {
  const before = listGrantedGroups(chart.live?.objects ?? []);
  const after = listGrantedGroups(manifests.map(({ object }) => object));
  const retired = (chart.live?.definitions ?? []).filter((definition) => {
    const group = valueAt(definition, 'spec', 'group');
    const isShipped = manifests.some(({ object }) => object.metadata.name === definition.metadata.name);
    return !isShipped && before.includes(group) && !after.includes(group) && !after.includes('*');
  });
  return (await listUsers(api, retired, chart)).map((object) => {
    const ref = toRef(object);
    const successor = manifests.find((one) => valueAt(one.object, 'spec', 'names', 'kind') === ref.kind);
    const move = successor
      ? `Create it again in the group ${valueAt(successor.object, 'spec', 'group')}`
      : 'Replace it';
    const where = ref.namespace === undefined ? [] : ['--namespace', ref.namespace];
    return {
      id: 'kind-retired',
      severity: 'error',
      message: `${formatName(ref)} would stop working: after "${step.title}", nothing reads the group ${ref.group}.`,
      fix: `${move}, and then delete the old one:\n$ ${shellLine([...api.userKubectl, 'delete', api.formatArgument(ref), ...where])}`,
      ...locateFinding(ref),
    };
  });
}

/** Definitions that the chart's new version changes, and that are not the folder's to change. */
function nameOutdated(chart: ChartState, items: readonly Item[], apply: ApplyCommand): Finding[] {
  const outdated = items.filter(
    (item) => item.isChartDefinition && item.ownership === 'shared' && isChangedByChart(item),
  );
  if (outdated.length === 0) return [];
  const claim = formatClaim(
    apply,
    outdated.map(({ ref }) => formatName(ref)),
  );
  return [
    {
      id: 'definition-not-upgraded',
      severity: 'warning',
      message: `The new chart of ${chart.name} changes ${listSome(outdated.map(({ ref }) => ref.name))}. The cluster does not show that this folder created them, so they stay as they are.`,
      fix: `Ask their owner to upgrade them. To upgrade them with the chart and let this folder remove them later:\n${claim}`,
    },
  ];
}

/** What an add-on's new version would do to the custom resources that the cluster holds. */
export async function checkDefinitions({ api, sources, items }: Survey, apply: ApplyCommand): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const source of sources.filter(({ step, failure }) => step.phase !== 'apps' && failure === undefined)) {
    const { chart, step } = source;
    const own = items.filter((item) => item.source === source);
    const upgraded = listUpgraded(own);
    findings.push(...upgraded.flatMap(checkStoredVersions));
    if (chart?.live === undefined || chart.isCurrent) continue;
    findings.push(
      // A CNI's own controllers write its objects, and migrate them.
      ...(step.phase === 'network' ? [] : await checkPrunedFields(api, chart, upgraded)),
      ...(await checkRetiredKinds(api, chart, source)),
      ...nameOutdated(chart, own, apply),
    );
  }
  return findings;
}
