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

function fitChart(step: Step, chart: ChartState, items: readonly Item[], survey: Survey, access: Access): Step {
  const skipsDefinitions = items.some(({ isChartDefinition }) => isChartDefinition) ? ['--skip-crds'] : [];
  return {
    ...step,
    // The inventory says whether it is current, so that every clone of the folder gives the same answer.
    inputs: undefined,
    holds: chart.isCurrent ? step.holds : [],
    result: step.holds,
    actions: [
      ...listRecoveryActions(chart.live, access),
      ...listDefinitionActions(items, survey, access),
      ...extendHelmCommand(step.actions, [...chart.overrides, ...skipsDefinitions, ...chart.helmFlags]),
    ],
  };
}

/** `kubectl apply` would also remove what somebody else's `kubectl apply` wrote, so it never gets their objects. */
function fitManifests(step: Step, items: readonly Item[], labels: readonly LabelEntry[], { kubectl }: Access): Step {
  const sent = items.filter(({ ownership }) => ownership !== 'shared' && ownership !== 'unclaimed');
  const isServerSide = step.installs?.kind === 'manifests' && step.installs.isServerSide === true;
  // `kubectl diff` sees no change where only a mistyped key differs, and only `kubectl apply` reports the mistake.
  const isChanged =
    !isServerSide && sent.some(({ live, object }) => live !== undefined && !wasAppliedFrom(live, object));
  if (sent.length === items.length) return isChanged ? { ...step, holds: [], inputs: undefined } : step;
  const input = joinTexts(sent);
  const check = (...args: string[]): Condition[] =>
    sent.length === 0 ? [] : [{ kind: 'succeeds', command: { argv: [...kubectl, ...args, '-f', '-'] }, input }];
  const labelled = labels.map(({ namespace, field, key, value }): Condition => {
    const matches = `and (eq $key ${JSON.stringify(key)}) (eq $value ${JSON.stringify(value)})`;
    const template = `{{range $key, $value := .metadata.${field}}}{{if ${matches}}}written{{end}}{{end}}`;
    const argv = [...kubectl, 'get', 'namespace', namespace, `--output=go-template=${template}`];
    return { kind: 'succeeds', command: { argv }, prints: 'written' };
  });
  const mode = isServerSide ? SERVER_SIDE : [];
  const apply: Action = { kind: 'submit', command: { argv: [...kubectl, 'apply', ...mode, '-f', '-'] }, input };
  const result = [...labelled, ...check('get', '--output', 'name')];
  const nothing: Condition = { kind: 'succeeds', command: { argv: [...kubectl, 'get', '--raw', '/version'] } };
  const holds = [...labelled, ...check('diff', ...mode)];
  return {
    ...step,
    inputs: undefined,
    holds: isChanged ? [] : holds.length === 0 ? [nothing] : holds,
    actions: [
      ...formatLabelCommands(labels).map((args) => run(...kubectl, ...args)),
      ...(sent.length > 0 ? [apply] : []),
    ],
    result,
  };
}

/** In a namespace that others use too, only the release's own workloads are waited for. */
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

function fitWait(step: Step, survey: Survey): Step {
  const fit = (condition: Condition): Condition =>
    condition.kind === 'workloads-ready'
      ? { ...condition, queries: condition.queries.map((query) => narrowQuery(query, survey)) }
      : condition;
  return survey.isExisting && step.phase === 'wait' ? { ...step, result: step.result?.map(fit) } : step;
}

/** A plan is made without the cluster. This turns each of its steps into one that touches only what is the folder's. */
export function fitStep(planned: Step, survey: Survey, writes: readonly LabelEntry[], access: Access): Step {
  const source = survey.sources.find((one) => one.step === planned);
  if (source === undefined) return fitWait(planned, survey);
  if (source.failure !== undefined) return planned;
  const step = { ...planned, byHand: undefined };
  const items = survey.items.filter((item) => item.source === source);
  if (source.chart !== undefined) return fitChart(step, source.chart, items, survey, access);
  const labels = writes.filter((label) => label.source === step.id);
  return fitManifests(step, items, labels, access);
}
