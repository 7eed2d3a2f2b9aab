import { isDeepStrictEqual } from 'node:util';
import type { ClusterAccess } from '../../addons/addon.ts';
import { findInstaller } from '../../addons/addons.ts';
import { buildWorkloadQuery, SERVER_SIDE } from '../../addons/install/kubectl.ts';
import { buildReleaseQuery } from '../../addons/user-charts.ts';
import { type Action, type Condition, run, type Step } from '../../model/step.ts';
import { groupBy } from '../../util/group-by.ts';
import { buildCrdActions } from './crd-upgrades.ts';
import { isHelmHook } from './helm-releases.ts';
import { buildRecoveryActions } from './interrupted-releases.ts';
import type { LabelEntry } from './inventory.ts';
import { buildLabelCommands } from './namespace-labels.ts';
import { toObjectRef, wasAppliedFrom } from './objects.ts';
import type { ClusterScan, ScannedItem } from './scan.ts';
import { type ChartState, extendHelmCommand } from './step-sources.ts';

const joinTexts = (items: readonly ScannedItem[]): string => items.map(({ text }) => text).join('\n');

function adaptChartStep(
  step: Step,
  chart: ChartState,
  items: readonly ScannedItem[],
  scan: ClusterScan,
  access: ClusterAccess,
): Step {
  const skipCrdsFlag = items.some(({ isChartCrd }) => isChartCrd) ? ['--skip-crds'] : [];
  return {
    ...step,
    // The inventory decides whether the release is current, so that every clone of the folder agrees.
    inputs: undefined,
    conditions: chart.isCurrent ? step.conditions : [],
    result: step.conditions,
    actions: [
      ...buildRecoveryActions(chart.live, access),
      ...buildCrdActions(items, scan, access),
      ...extendHelmCommand(step.actions, [...chart.overrides, ...skipCrdsFlag, ...chart.helmFlags]),
    ],
  };
}

/**
 * Leaves out objects that the folder does not own, since `kubectl apply` would remove fields that their owner applied.
 */
function adaptManifestStep(
  step: Step,
  items: readonly ScannedItem[],
  labels: readonly LabelEntry[],
  { kubectl }: ClusterAccess,
): Step {
  const sent = items.filter(({ ownership }) => ownership !== 'shared' && ownership !== 'unclaimed');
  const isServerSide = step.installs?.kind === 'manifests' && step.installs.isServerSide === true;
  // `kubectl diff` shows no change if only a mistyped key differs. Only `kubectl apply` reports that mistake.
  const isChanged =
    !isServerSide && sent.some(({ live, object }) => live !== undefined && !wasAppliedFrom(live, object));
  if (sent.length === items.length) return isChanged ? { ...step, conditions: [], inputs: undefined } : step;
  const input = joinTexts(sent);
  const buildConditions = (...args: string[]): Condition[] =>
    sent.length === 0 ? [] : [{ kind: 'succeeds', command: { argv: [...kubectl, ...args, '-f', '-'] }, input }];
  const labelConditions = labels.map(({ namespace, field, key, value }): Condition => {
    const matches = `and (eq $key ${JSON.stringify(key)}) (eq $value ${JSON.stringify(value)})`;
    const template = `{{range $key, $value := .metadata.${field}}}{{if ${matches}}}written{{end}}{{end}}`;
    const argv = [...kubectl, 'get', 'namespace', namespace, `--output=go-template=${template}`];
    return { kind: 'succeeds', command: { argv }, prints: 'written' };
  });
  const mode = isServerSide ? SERVER_SIDE : [];
  const apply: Action = { kind: 'submit', command: { argv: [...kubectl, 'apply', ...mode, '-f', '-'] }, input };
  const result = [...labelConditions, ...buildConditions('get', '--output', 'name')];
  const apiResponds: Condition = { kind: 'succeeds', command: { argv: [...kubectl, 'get', '--raw', '/version'] } };
  const conditions = [...labelConditions, ...buildConditions('diff', ...mode)];
  return {
    ...step,
    inputs: undefined,
    conditions: isChanged ? [] : conditions.length === 0 ? [apiResponds] : conditions,
    actions: [
      ...buildLabelCommands(labels).map((args) => run(...kubectl, ...args)),
      ...(sent.length > 0 ? [apply] : []),
    ],
    result,
  };
}

/**
 * Replaces a query that `buildQuery` made for a release by queries for that release's own workloads, since others may
 * use the namespace too.
 */
function narrowQuery(
  query: readonly string[],
  { sources, items, api }: ClusterScan,
  buildQuery: (chart: ChartState) => string[],
): (readonly string[])[] {
  const source = sources.find(({ chart }) => chart && isDeepStrictEqual(query, buildQuery(chart)));
  const chart = source?.chart;
  if (chart === undefined) return [query];
  const rendered = items.filter((item) => item.source === source).map(({ object }) => object);
  const workloads = (chart.isCurrent ? (chart.live?.objects ?? []) : rendered)
    .filter((object) => /^(Deployment|DaemonSet|StatefulSet)$/.test(object.kind) && !isHelmHook(object))
    .map(toObjectRef);
  return [...groupBy(workloads, ({ namespace }) => namespace ?? chart.namespace)].map(([namespace, refs]) => [
    ...refs.map((ref) => api.formatArgument(ref)),
    '--namespace',
    namespace,
  ]);
}

function adaptWaitStep(step: Step, scan: ClusterScan): Step {
  const adapt = (condition: Condition): Condition => {
    if (condition.kind !== 'workloads-ready') return condition;
    // A provisioner or an operator creates workloads that are in no release, in a namespace of its own.
    const isShared = (query: readonly string[]): boolean =>
      scan.isExisting &&
      !scan.sources.some(
        ({ chart }) => chart && findInstaller(chart)?.needsDeleteHook && query.includes(chart.namespace),
      );
    return {
      ...condition,
      queries: condition.queries.flatMap((query) =>
        isShared(query) ? narrowQuery(query, scan, ({ namespace }) => buildWorkloadQuery(namespace)) : [query],
      ),
      manifests: condition.manifests?.flatMap((query) => narrowQuery(query, scan, buildReleaseQuery)),
    };
  };
  return step.phase === 'wait' ? { ...step, result: step.result?.map(adapt) } : step;
}

/** Adapts a planned step so that it touches only what the folder owns. The plan itself is made without the cluster. */
export function adaptStep(
  planned: Step,
  scan: ClusterScan,
  writes: readonly LabelEntry[],
  access: ClusterAccess,
): Step {
  const source = scan.sources.find((candidate) => candidate.step === planned);
  if (source === undefined) return adaptWaitStep(planned, scan);
  if (source.failure !== undefined) return planned;
  const step = { ...planned, manualCommands: undefined };
  const items = scan.items.filter((item) => item.source === source);
  if (source.chart !== undefined) return adaptChartStep(step, source.chart, items, scan, access);
  const labels = writes.filter((label) => label.source === step.id);
  return adaptManifestStep(step, items, labels, access);
}
