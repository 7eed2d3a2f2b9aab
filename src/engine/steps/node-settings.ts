import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { getListAt, getValueAt } from '../../model/spec.ts';
import type { NodeSettings } from '../../model/step.ts';
import { splitTaint } from '../../model/taint.ts';
import { execute, findFailureCause, queryOutput, recordOutput } from '../commands.ts';
import type { ClusterContext, StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { type ConditionResult, parseApiObjects } from './readiness.ts';

/** Each Node lists what kubeusher wrote on it, so that any clone of the folder removes those entries and no others. */
const ANNOTATIONS = { labels: 'kubeusher.io/labels', taints: 'kubeusher.io/taints' };

type WantedNode = NodeSettings['nodes'][number];

const getTaintId = (taint: unknown): string => `${getValueAt(taint, 'key')}:${getValueAt(taint, 'effect')}`;

function listWritten(node: object, annotation: string): string[] {
  return String(getValueAt(node, 'metadata', 'annotations', annotation) ?? '')
    .split(',')
    .filter(Boolean);
}

export function hasWrittenSettings(node: object): boolean {
  return Object.values(ANNOTATIONS).some((annotation) => listWritten(node, annotation).length > 0);
}

/** Keeps the entries of a merge patch that would change the map. `null` removes a key. */
function keepChanges(current: unknown, entries: readonly (readonly [string, string | null])[]): object | undefined {
  const changes = [...new Map(entries)].filter(([key, value]) => (getValueAt(current, key) ?? null) !== value);
  return changes.length === 0 ? undefined : Object.fromEntries(changes);
}

/** Returns the merge patch for a Node, or `undefined` if it has nothing to change. */
function buildPatch(node: object, wanted: WantedNode): object | undefined {
  const wantedTaints = wanted.taints.map(splitTaint);
  const labels = keepChanges(getValueAt(node, 'metadata', 'labels'), [
    ...listWritten(node, ANNOTATIONS.labels).map((key) => [key, null] as const),
    ...Object.entries(wanted.labels),
  ]);
  const annotations = keepChanges(getValueAt(node, 'metadata', 'annotations'), [
    [ANNOTATIONS.labels, Object.keys(wanted.labels).sort().join() || null],
    [ANNOTATIONS.taints, wantedTaints.map(getTaintId).sort().join() || null],
  ]);
  const current = getListAt(node, 'spec', 'taints');
  const ownIds = [...listWritten(node, ANNOTATIONS.taints), ...wantedTaints.map(getTaintId)];
  const isSame = (a: unknown, b: unknown): boolean =>
    getTaintId(a) === getTaintId(b) && getValueAt(a, 'value') === getValueAt(b, 'value');
  const taints = [
    ...current.filter(
      (taint) => !ownIds.includes(getTaintId(taint)) || wantedTaints.some((other) => isSame(taint, other)),
    ),
    ...wantedTaints.filter((taint) => !current.some((other) => isSame(taint, other))),
  ];
  const spec = isDeepStrictEqual(taints, current) ? undefined : { taints };
  // A patch replaces all taints, so it must fail if a controller has changed one since they were read.
  const resourceVersion = spec && getValueAt(node, 'metadata', 'resourceVersion');
  return (labels ?? annotations ?? spec) && { metadata: { resourceVersion, labels, annotations }, spec };
}

async function compareNodes(
  context: ClusterContext,
  { kubectl, nodes }: NodeSettings,
): Promise<{ absent: string[]; patches: { name: string; patch: object }[] }> {
  const live = parseApiObjects(await queryOutput(context, { argv: [...kubectl, 'get', 'nodes', '--output', 'json'] }));
  const byName = new Map(live.map((node) => [node.metadata?.name, node]));
  const hasSettings = ({ labels, taints }: WantedNode): boolean => Object.keys(labels).length + taints.length > 0;
  return {
    absent: nodes.flatMap((node) => (byName.has(node.name) || node.mayBeAbsent || !hasSettings(node) ? [] : node.name)),
    patches: nodes.flatMap((wanted) => {
      const node = byName.get(wanted.name);
      const patch = node && buildPatch(node, wanted);
      return patch === undefined ? [] : { name: wanted.name, patch };
    }),
  };
}

export async function checkNodesUpdated(context: ClusterContext, settings: NodeSettings): Promise<ConditionResult> {
  const { absent, patches } = await compareNodes(context, settings);
  const names = [...absent, ...patches.map(({ name }) => name)];
  return {
    isMet: names.length === 0,
    status: names.length === 0 ? '' : `The labels or taints of ${names.join(', ')} differ from the spec.`,
  };
}

/** A node that has just started may not have registered yet, so this waits for it. */
export async function updateNodes(context: StepContext, settings: NodeSettings): Promise<void> {
  for (;;) {
    const { absent, patches } = await compareNodes(context, settings);
    let hasConflict = false;
    for (const { name, patch } of patches) {
      const command = {
        argv: [...settings.kubectl, 'patch', 'node', name, '--type=merge', `--patch=${JSON.stringify(patch)}`],
      };
      const result = await execute(context, command);
      if (result.exitCode !== 0 && !result.stderr.includes('(Conflict)'))
        throw new StepError(findFailureCause(command, result));
      hasConflict ||= result.exitCode !== 0;
    }
    if (absent.length === 0 && !hasConflict) return;
    if (absent.length > 0) context.report(recordOutput(context, `${absent.join(', ')} has not registered yet`));
    await sleep(context.pollMs, undefined, { signal: context.signal });
  }
}
