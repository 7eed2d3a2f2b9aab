import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { listNamespaceLevels, listSystemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import { findViolations, formatViolations } from '../../manifests/pod-security/violations.ts';
import { findPodPath, POD_PATHS } from '../../manifests/workloads.ts';
import type { Finding } from '../../model/finding.ts';
import { getValueAt, type PodSecurityLevel } from '../../model/spec.ts';
import { ENFORCE_LABEL, isLooserLevel, type LabelPlan, probePodSecurityLevel, toLevel } from './namespace-labels.ts';
import {
  formatObjectName,
  getFindingLocation,
  getUid,
  isNamespace,
  type ResourceObject,
  toObjectRef,
} from './objects.ts';
import type { ClusterScan } from './scan.ts';

/** A stricter Pod Security level that a namespace is about to get. */
interface LevelRaise {
  namespace: ResourceObject;
  level: PodSecurityLevel;
}

/** Returns the API server's message for a workload that violates the level, or `undefined` if it complies. */
function describeViolations(object: ResourceObject, level: PodSecurityLevel, minor: number): string | undefined {
  const path = findPodPath(object);
  const pod = path && getValueAt(object, ...path);
  const violations = pod === undefined ? [] : findViolations(pod, level, minor);
  return violations.length === 0 ? undefined : formatViolations(violations, level, minor);
}

function isFinished(object: ResourceObject): boolean {
  const [phase, conditions] = ['phase', 'conditions'].map((key) => getValueAt(object, 'status', key));
  const hasEnded = (condition: unknown): boolean =>
    /^(Complete|Failed)$/.test(String(getValueAt(condition, 'type'))) && getValueAt(condition, 'status') === 'True';
  return phase === 'Succeeded' || phase === 'Failed' || (Array.isArray(conditions) && conditions.some(hasEnded));
}

/**
 * The API server's dry run of a label checks only running pods, and names just one of each group. This also checks the
 * templates of workloads that have no pod at the moment, such as a CronJob.
 */
async function checkRaise({ api, items, minor }: ClusterScan, { namespace, level }: LevelRaise): Promise<Finding[]> {
  const { name, labels } = namespace.metadata;
  const types = api.types.filter(
    ({ group, kind }) => POD_PATHS.has(kind) && kind !== 'PodTemplate' && /^(|apps|batch)$/.test(group),
  );
  const objects = await api.get(types.map((type) => type.name).join(), `--namespace=${name}`);
  const byUid = new Map(objects.map((object) => [getUid(object), object]));
  const findRootOwner = (object: ResourceObject, depth = 0): ResourceObject => {
    const owner = object.metadata.ownerReferences?.map(({ uid }) => byUid.get(uid)).find(Boolean);
    return owner === undefined || depth > types.length ? object : findRootOwner(owner, depth + 1);
  };
  // The folder's own workloads are about to be replaced, so their manifests are checked instead.
  const replaced = new Set(items.flatMap(({ live, ownership }) => (live && ownership === 'own' ? getUid(live) : [])));
  const version = Number(/^v1\.(\d+)$/.exec(labels?.[`${ENFORCE_LABEL}-version`] ?? '')?.[1] ?? minor);
  const rejections = new Map<ResourceObject, string>();
  for (const object of objects) {
    const rootOwner = findRootOwner(object);
    // A pod is checked besides its template, since a webhook may have added a container. An old ReplicaSet is not.
    if (replaced.has(getUid(rootOwner)) || isFinished(object) || (rootOwner !== object && object.kind !== 'Pod'))
      continue;
    const rejection = describeViolations(object, level, Math.min(version, minor));
    if (rejection !== undefined && !rejections.has(rootOwner)) rejections.set(rootOwner, rejection);
  }
  return [...rejections].map(([rootOwner, rejection]) => ({
    id: 'level-too-strict',
    severity: 'error',
    message: `${formatObjectName(toObjectRef(rootOwner))} could no longer create pods under ${level}: it ${rejection}.`,
    fix: `Keep a looser Pod Security level for the namespace ${name}, or first fix or move this workload.`,
    ...getFindingLocation(toObjectRef(rootOwner)),
  }));
}

function findLabelRaises({ items }: ClusterScan, { writes }: LabelPlan): LevelRaise[] {
  return items.flatMap(({ ref, live, object, ownership }) => {
    if (live === undefined || !isNamespace(ref)) return [];
    const written = writes.find(({ uid, key }) => uid === getUid(live) && key === ENFORCE_LABEL)?.value;
    const level = toLevel(ownership === 'shared' ? written : object.metadata.labels?.[ENFORCE_LABEL]);
    return level !== undefined && isLooserLevel(live.metadata.labels?.[ENFORCE_LABEL], level)
      ? { namespace: live, level }
      : [];
  });
}

/** In a cluster that the folder built, the spec's Pod Security level applies to every namespace without a label. */
async function findDefaultRaises(scan: ClusterScan): Promise<LevelRaise[]> {
  const { api, cluster, items, isExisting } = scan;
  const { podSecurity: level } = cluster;
  if (isExisting || level === 'privileged') return [];
  const exempt = listSystemNamespaces(cluster, DISTROS[cluster.distro]);
  const getsLabel = (name: string): boolean =>
    items.some(({ ref, object }) => isNamespace(ref) && ref.name === name && object.metadata.labels?.[ENFORCE_LABEL]);
  const unlabelled = (await api.get('namespaces')).filter(
    ({ metadata: { name, labels, deletionTimestamp } }) =>
      !(labels?.[ENFORCE_LABEL] || deletionTimestamp || exempt.includes(name) || getsLabel(name)),
  );
  const [first] = unlabelled;
  const isRaised = first !== undefined && isLooserLevel(await probePodSecurityLevel(scan, first.metadata.name), level);
  return isRaised ? unlabelled.map((namespace) => ({ namespace, level })) : [];
}

/** Checks the folder's workloads in namespaces that keep a stricter level than the folder asks for. */
function checkKeptLevels({ items, cluster, minor }: ClusterScan, { keptLevels }: LabelPlan): Finding[] {
  const id = 'podsecurity-violation';
  return items.flatMap(({ ref, object }): Finding[] => {
    const level = keptLevels.get(ref.namespace ?? '');
    const rejection = level && describeViolations(object, level, minor);
    if (rejection === undefined) return [];
    return [
      {
        id,
        severity: cluster.skip.includes(id) ? 'warning' : 'error',
        message: `${formatObjectName(ref)} ${rejection}.`,
        fix: `The namespace ${ref.namespace} already existed, and keeps its Pod Security level. Fix the pod, or lower the level yourself.`,
        ...getFindingLocation(ref),
      },
    ];
  });
}

/** Helm succeeds although a workload's pods are refused, so the user's charts are checked against their namespace's level. */
function checkUserCharts({ items, cluster, minor, isExisting }: ClusterScan, { keptLevels }: LabelPlan): Finding[] {
  const [id, distro] = ['podsecurity-violation', DISTROS[cluster.distro]];
  const ofCharts = items.filter(({ source }) => source.chart !== undefined && source.step.phase === 'apps');
  if (ofCharts.length === 0) return [];
  const [levels, exempt] = [listNamespaceLevels(cluster, distro), listSystemNamespaces(cluster, distro)];
  return ofCharts.flatMap(({ ref, object, source }): Finding[] => {
    const { namespace = '' } = ref;
    const item = items.find((other) => isNamespace(other.ref) && other.ref.name === namespace);
    const label = (item?.object.metadata.labels ?? item?.live?.metadata.labels)?.[ENFORCE_LABEL];
    const byDefault = isExisting || (item === undefined && namespace !== 'default') ? undefined : cluster.podSecurity;
    const level = levels.get(namespace) ?? toLevel(label) ?? byDefault;
    const isChecked = level !== undefined && !keptLevels.has(namespace) && (isExisting || !exempt.includes(namespace));
    const rejection = isChecked ? describeViolations(object, level, minor) : undefined;
    if (rejection === undefined) return [];
    return [
      {
        id,
        severity: cluster.skip.includes(id) ? 'warning' : 'error',
        message: `${formatObjectName(ref)} of the chart ${source.chart?.name} ${rejection}.`,
        fix: "Change the chart's values, or give its entry under charts a namespace of its own and a looser podSecurity.",
        ...getFindingLocation(ref),
      },
    ];
  });
}

/**
 * Rejects a Pod Security level under which existing pods could not be recreated, or which the folder's own pods
 * violate. With `isBeforeNodes`, the API server still runs with its old config, so a new default level can be checked
 * too.
 */
export async function checkPodSecurityLevels(
  scan: ClusterScan,
  labels: LabelPlan,
  isBeforeNodes: boolean,
): Promise<Finding[]> {
  if (scan.minor < FIRST_WITH_PSA) return [];
  const findings = [...checkKeptLevels(scan, labels), ...checkUserCharts(scan, labels)];
  for (const raise of [...findLabelRaises(scan, labels), ...(isBeforeNodes ? await findDefaultRaises(scan) : [])])
    findings.push(...(await checkRaise(scan, raise)));
  return findings;
}
