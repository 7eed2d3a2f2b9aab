import { isMap } from '../../model/spec.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findPod } from '../workloads.ts';
import type { Upgrade } from './migration.ts';

export const MASTER = 'node-role.kubernetes.io/master';
export const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
export const FIRST_WITH_NEW_TAINT = 24;

/** Nodes have the new label from minor `since`. The label is replaced if the target is `dueIn` or later. */
const SUCCESSORS = new Map([
  ['beta.kubernetes.io/os', { label: 'kubernetes.io/os', since: 14, dueIn: 14 }],
  ['beta.kubernetes.io/arch', { label: 'kubernetes.io/arch', since: 14, dueIn: 14 }],
  ['beta.kubernetes.io/instance-type', { label: 'node.kubernetes.io/instance-type', since: 17, dueIn: 17 }],
  ['failure-domain.beta.kubernetes.io/zone', { label: 'topology.kubernetes.io/zone', since: 17, dueIn: 17 }],
  ['failure-domain.beta.kubernetes.io/region', { label: 'topology.kubernetes.io/region', since: 17, dueIn: 17 }],
  [MASTER, { label: CONTROL_PLANE, since: 20, dueIn: FIRST_WITH_NEW_TAINT }],
]);

/** Finds every `key` and `topologyKey` below the cursor, except in selectors for pods and namespaces. */
function findNodeLabelFields(at: Cursor, value: unknown = at.value): Cursor[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findNodeLabelFields(at.at(index), item));
  return Object.entries(isMap(value) ? value : {}).flatMap(([key, item]) => {
    if (key === 'key' || key === 'topologyKey') return [at.at(key)];
    return key === 'labelSelector' || key === 'namespaceSelector' ? [] : findNodeLabelFields(at.at(key), item);
  });
}

function renameLabels(upgrade: Upgrade, object: KubeObject, selector: Cursor | undefined, terms: Cursor[]): void {
  const replaceLabel = (old: string, at: Cursor, change: (label: string) => void): void => {
    const next = SUCCESSORS.get(old);
    if (
      next === undefined ||
      upgrade.target.to < next.dueIn ||
      !upgrade.checkAvailable(next.since, object, at, `Switching to the label ${next.label}`)
    )
      return;
    change(next.label);
    upgrade.reportChange(
      'label-outdated',
      object,
      at,
      `Replaced the node label ${old} with ${next.label}.`,
      'The old label is deprecated.',
    );
  };
  for (const key of selector?.keys() ?? []) {
    const at = selector?.at(key) as Cursor;
    replaceLabel(key, at, (label) => (at.parent.at(label).exists ? at.remove() : at.rename(label)));
  }
  const names = terms.flatMap((term) => findNodeLabelFields(term)).map((at) => ({ at, name: at.text ?? '' }));
  // Terms that use both labels already match old and new nodes.
  const withoutSuccessor = names.filter(
    ({ name }) => !names.some((other) => other.name === SUCCESSORS.get(name)?.label),
  );
  for (const { at, name } of withoutSuccessor) replaceLabel(name, at, (label) => at.set(label));
}

function addControlPlaneToleration(upgrade: Upgrade, object: KubeObject, tolerations: Cursor): void {
  const all = upgrade.target.to < FIRST_WITH_NEW_TAINT ? [] : tolerations.items();
  for (const old of all.filter((toleration) => toleration.at('key').text === MASTER)) {
    const isCovered = all.some((other) => {
      const [key, effect] = [other.at('key').text, other.at('effect').text];
      return (
        (key === CONTROL_PLANE || (!key && other.at('operator').text === 'Exists')) &&
        (!effect || effect === old.at('effect').text)
      );
    });
    if (isCovered) continue;
    tolerations.append({ ...(old.value as object), key: CONTROL_PLANE });
    upgrade.reportChange(
      'toleration-outdated',
      object,
      old,
      'Added a toleration for the control-plane taint, next to the one for master.',
      'Control plane nodes have that taint from 1.24.',
    );
  }
}

export function updateNodeLabels(upgrade: Upgrade, object: KubeObject): void {
  const { root, kind } = object;
  const spec = findPod(object)?.at('spec');
  if (spec !== undefined) {
    renameLabels(upgrade, object, spec.at('nodeSelector'), [spec.at('affinity'), spec.at('topologySpreadConstraints')]);
    addControlPlaneToleration(upgrade, object, spec.at('tolerations'));
  }
  if (kind === 'StorageClass') renameLabels(upgrade, object, undefined, [root.at('allowedTopologies')]);
  if (kind === 'PersistentVolume') renameLabels(upgrade, object, undefined, [root.at('spec', 'nodeAffinity')]);
}
