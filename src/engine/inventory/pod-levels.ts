import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { systemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import { refusalText, violationsOf } from '../../manifests/pod-security/verdict.ts';
import { findPodPath, POD_AT } from '../../manifests/workloads.ts';
import type { Finding } from '../../model/finding.ts';
import { type Level, valueAt } from '../../model/spec.ts';
import { ENFORCE, isLooser, type LabelPlan, probeLevel, toLevel } from './namespace-labels.ts';
import { formatName, getUid, isNamespace, locateFinding, type Resource, toRef } from './objects.ts';
import type { Survey } from './survey.ts';

/** A level that a namespace is about to get. */
interface Raise {
  namespace: Resource;
  level: Level;
}

/** The server's sentence about a workload that fails the level, or `undefined`. */
function judgePod(object: Resource, level: Level, minor: number): string | undefined {
  const path = findPodPath(object);
  const pod = path && valueAt(object, ...path);
  const violations = pod === undefined ? [] : violationsOf(pod, level, minor);
  return violations.length === 0 ? undefined : refusalText(violations, level, minor);
}

function isFinished(object: Resource): boolean {
  const [phase, conditions] = ['phase', 'conditions'].map((key) => valueAt(object, 'status', key));
  const hasEnded = (one: unknown): boolean =>
    /^(Complete|Failed)$/.test(String(valueAt(one, 'type'))) && valueAt(one, 'status') === 'True';
  return phase === 'Succeeded' || phase === 'Failed' || (Array.isArray(conditions) && conditions.some(hasEnded));
}

/**
 * The server's own dry run of a label looks only at running pods, and names one of each group. This also judges the
 * templates of workloads that have no pod just now, such as a CronJob.
 */
async function checkRaise({ api, items, minor }: Survey, { namespace, level }: Raise): Promise<Finding[]> {
  const { name, labels } = namespace.metadata;
  const types = api.types.filter(
    ({ group, kind }) => POD_AT.has(kind) && kind !== 'PodTemplate' && /^(|apps|batch)$/.test(group),
  );
  const objects = await api.get(types.map((type) => type.name).join(), `--namespace=${name}`);
  const byUid = new Map(objects.map((object) => [getUid(object), object]));
  const findTop = (object: Resource, depth = 0): Resource => {
    const owner = object.metadata.ownerReferences?.map(({ uid }) => byUid.get(uid)).find(Boolean);
    return owner === undefined || depth > types.length ? object : findTop(owner, depth + 1);
  };
  // The folder's own workloads are judged as they are about to be, with its manifests.
  const replaced = new Set(items.flatMap(({ live, ownership }) => (live && ownership === 'own' ? getUid(live) : [])));
  const version = Number(/^v1\.(\d+)$/.exec(labels?.[`${ENFORCE}-version`] ?? '')?.[1] ?? minor);
  const refusals = new Map<Resource, string>();
  for (const object of objects) {
    const top = findTop(object);
    // A pod counts beside its template, since a webhook may have added a container. An old ReplicaSet does not.
    if (replaced.has(getUid(top)) || isFinished(object) || (top !== object && object.kind !== 'Pod')) continue;
    const refusal = judgePod(object, level, Math.min(version, minor));
    if (refusal !== undefined && !refusals.has(top)) refusals.set(top, refusal);
  }
  return [...refusals].map(([top, refusal]) => ({
    id: 'level-too-strict',
    severity: 'error',
    message: `${formatName(toRef(top))} could no longer create pods under ${level}: it ${refusal}.`,
    fix: `Keep a looser level for the namespace ${name}, or first fix or move what is named.`,
    ...locateFinding(toRef(top)),
  }));
}

function findLabelRaises({ items }: Survey, { writes }: LabelPlan): Raise[] {
  return items.flatMap(({ ref, live, object, ownership }) => {
    if (live === undefined || !isNamespace(ref)) return [];
    const written = writes.find(({ uid, key }) => uid === getUid(live) && key === ENFORCE)?.value;
    const level = toLevel(ownership === 'shared' ? written : object.metadata.labels?.[ENFORCE]);
    return level !== undefined && isLooser(live.metadata.labels?.[ENFORCE], level) ? { namespace: live, level } : [];
  });
}

/** In a cluster that the folder built, the spec's level holds for every namespace that has no label. */
async function findDefaultRaises(survey: Survey): Promise<Raise[]> {
  const { api, cluster, items, isExisting } = survey;
  const { podSecurity: level } = cluster;
  if (isExisting || level === 'privileged') return [];
  const exempt = systemNamespaces(cluster, DISTROS[cluster.distro]);
  const getsLabel = (name: string): boolean =>
    items.some(({ ref, object }) => isNamespace(ref) && ref.name === name && object.metadata.labels?.[ENFORCE]);
  const unlabelled = (await api.get('namespaces')).filter(
    ({ metadata: { name, labels, deletionTimestamp } }) =>
      !(labels?.[ENFORCE] || deletionTimestamp || exempt.includes(name) || getsLabel(name)),
  );
  const [first] = unlabelled;
  const isRaised = first !== undefined && isLooser(await probeLevel(survey, first.metadata.name), level);
  return isRaised ? unlabelled.map((namespace) => ({ namespace, level })) : [];
}

/** The folder's own workloads, in a namespace that keeps a stricter level than they were written for. */
function checkKept({ items, cluster, minor }: Survey, { keptLevels }: LabelPlan): Finding[] {
  const id = 'podsecurity-violation';
  return items.flatMap(({ ref, object }): Finding[] => {
    const level = keptLevels.get(ref.namespace ?? '');
    const refusal = level && judgePod(object, level, minor);
    if (refusal === undefined) return [];
    return [
      {
        id,
        severity: cluster.skip.includes(id) ? 'warning' : 'error',
        message: `${formatName(ref)} ${refusal}.`,
        fix: `The namespace ${ref.namespace} was there before, and keeps that level. Fix the pod, or lower the level yourself.`,
        ...locateFinding(ref),
      },
    ];
  });
}

/**
 * Refuses a level under which pods that are there could not be created again, and one that the folder's own would
 * fail. `isBeforeNodes`: the API server still runs with its old config, so a new default level can be judged too.
 */
export async function checkPodLevels(survey: Survey, labels: LabelPlan, isBeforeNodes: boolean): Promise<Finding[]> {
  if (survey.minor < FIRST_WITH_PSA) return [];
  const findings = checkKept(survey, labels);
  for (const raise of [...findLabelRaises(survey, labels), ...(isBeforeNodes ? await findDefaultRaises(survey) : [])])
    findings.push(...(await checkRaise(survey, raise)));
  return findings;
}
