import { isDeepStrictEqual } from 'node:util';
import type { Access } from '../../addons/addon.ts';
import { SERVER_SIDE, workloadsIn } from '../../addons/install/kubectl.ts';
import { type Action, type Condition, run, type Step } from '../../model/step.ts';
import { listDefinitionActions } from './definitions.ts';
import { listRecoveryActions } from './interrupted-releases.ts';
import type { LabelEntry } from './inventory.ts';
import { formatLabelCommands } from './namespace-labels.ts';
import { toRef, wasAppliedFrom } from './objects.ts';
import { type ChartState, extendHelmCommand } from './sources.ts';
import type { Item, Survey } from './survey.ts';

const joinTexts = (items: readonly Item[]): string => items.map(({ text }) => text).join('\n');

function adaptChartStep(step: Step, chart: ChartState, items: readonly Item[], scan: Survey, access: Access): Step {
  const skipCrdsFlag = items.some(({ isChartDefinition: isChartCrd }) => isChartCrd) ? ['--skip-crds'] : [];
  return {
    ...step,
    // The inventory decides whether the release is current, so that every clone of the folder agrees.
    inputs: undefined,
    holds: chart.isCurrent ? step.holds : [],
    result: step.holds,
    actions: [
      ...listRecoveryActions(chart.live, access),
      ...listDefinitionActions(items, scan, access),
      ...extendHelmCommand(step.actions, [...chart.overrides, ...skipCrdsFlag, ...chart.helmFlags]),
    ],
  };
}

/**
 * Leaves out objects that the folder does not own, since `kubectl apply` would remove fields that their owner applied.
 */
function adaptManifestStep(
  step: Step,
  items: readonly Item[],
  labels: readonly LabelEntry[],
  { kubectl }: Access,
): Step {
  const sent = items.filter(({ ownership }) => ownership !== 'shared' && ownership !== 'unclaimed');
  const isServerSide = step.installs?.kind === 'manifests' && step.installs.isServerSide === true;
  // `kubectl diff` shows no change if only a mistyped key differs. Only `kubectl apply` reports that mistake.
  const isChanged =
    !isServerSide && sent.some(({ live, object }) => live !== undefined && !wasAppliedFrom(live, object));
  if (sent.length === items.length) return isChanged ? { ...step, holds: [], inputs: undefined } : step;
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
    holds: isChanged ? [] : conditions.length === 0 ? [apiResponds] : conditions,
    actions: [
      ...formatLabelCommands(labels).map((args) => run(...kubectl, ...args)),
      ...(sent.length > 0 ? [apply] : []),
    ],
    result,
  };
}

/** Limits a wait to the release's own workloads, since others may use the namespace too. */
function narrowQuery(query: readonly string[], { sources, items, api }: Survey): readonly string[] {
  const source = sources.find(({ chart }) => chart && isDeepStrictEqual(query, workloadsIn(chart.namespace)));
  const chart = source?.chart;
  if (chart === undefined) return query;
  const rendered = items.filter((item) => item.source === source).map(({ object }) => object);
  const names = (chart.isCurrent ? (chart.live?.objects ?? []) : rendered)
    .filter(({ kind }) => kind === 'Deployment' || kind === 'DaemonSet')
    .map((object) => api.formatArgument(toRef(object)));
  return names.length === 0 ? query : [...names, '--namespace', chart.namespace];
}

function adaptWaitStep(step: Step, scan: Survey): Step {
  const adapt = (condition: Condition): Condition =>
    condition.kind === 'workloads-ready'
      ? { ...condition, queries: condition.queries.map((query) => narrowQuery(query, scan)) }
      : condition;
  return scan.isExisting && step.phase === 'wait' ? { ...step, result: step.result?.map(adapt) } : step;
}

/** Adapts a planned step so that it touches only what the folder owns. The plan itself is made without the cluster. */
export function fitStep(planned: Step, scan: Survey, writes: readonly LabelEntry[], access: Access): Step {
  const source = scan.sources.find((candidate) => candidate.step === planned);
  if (source === undefined) return adaptWaitStep(planned, scan);
  if (source.failure !== undefined) return planned;
  const step = { ...planned, byHand: undefined };
  const items = scan.items.filter((item) => item.source === source);
  if (source.chart !== undefined) return adaptChartStep(step, source.chart, items, scan, access);
  const labels = writes.filter((label) => label.source === step.id);
  return adaptManifestStep(step, items, labels, access);
}
