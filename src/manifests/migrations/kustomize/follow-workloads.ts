import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { keepSurge, templateLabels } from '../apis/workloads.ts';
import { type Base, type Following, note } from './following.ts';
import type { LabelStep } from './kustomization.ts';

// With an old API version, a workload's default selector and rollout were derived from the patched object. The
// upgraded base sets them explicitly, so anything that changes the labels or the strategy must change them too.

const LABELS = '/spec/template/metadata/labels';
const ROLLING = '/spec/strategy/rollingUpdate';

export const gotSelector = ({ movedTo, hadSelector }: Base): boolean => movedTo === 'apps/v1' && !hadSelector;

const hadOldSurge = ({ object: { apiVersion, kind }, movedTo }: Base): boolean =>
  movedTo !== undefined && kind === 'Deployment' && apiVersion === 'extensions/v1beta1';

const isRolling = ({ object }: Base): boolean => object.root.at('spec', 'strategy', 'rollingUpdate').isSet;

export function followWorkloadPatch({ root }: KubeObject, bases: readonly Base[]): void {
  const spec = root.at('spec');
  const matchLabels = templateLabels(spec);
  if (bases.every(gotSelector) && Object.keys(matchLabels).length > 0)
    spec.at('selector').setDefault({ matchLabels }, ['replicas']);
  const [type, rolling] = [spec.at('strategy', 'type').text, spec.at('strategy', 'rollingUpdate')];
  if (type === 'Recreate' && !rolling.exists && bases.some(isRolling)) rolling.set(null);
  if (type === 'RollingUpdate' && bases.every((base) => hadOldSurge(base) && !isRolling(base)))
    keepSurge(spec.at('strategy'));
}

/** New operations are appended, so that the others keep their positions. Returns whether the patch was changed. */
export function followWorkloadOperations(list: Cursor, bases: readonly Base[]): boolean {
  const operations = list.items().map((at) => ({ at, op: at.at('op').text, path: at.at('path').text ?? '' }));
  const touches = (prefix: string): boolean => operations.some(({ path }) => path.startsWith(prefix));
  const updatesSelector = bases.every(gotSelector) && !touches('/spec/selector');
  const updatesSurge = bases.every(hadOldSurge);
  const added: object[] = [];
  let isEdited = false;
  for (const { at, op, path } of operations) {
    const value = at.at('value');
    if (updatesSelector && `${path}/`.startsWith(`${LABELS}/`) && !at.at('from').exists)
      added.push({ op, path: path.replace(LABELS, '/spec/selector/matchLabels'), value: value.value });
    if (updatesSurge && path === '/spec/strategy' && value.isMap) isEdited = keepSurge(value) || isEdited;
    if (path === '/spec/strategy/type' && value.text === 'Recreate' && !touches(ROLLING) && bases.every(isRolling))
      added.push({ op: 'remove', path: ROLLING });
  }
  for (const operation of added) list.append(operation);
  return isEdited || added.length > 0;
}

/**
 * `includeSelectors` would also change the selectors of Services, so each workload kind is listed in `fields` instead.
 */
export function followLabels({ upgrade, bases }: Following, step: LabelStep): void {
  if (step.reach !== 'templates') return;
  for (const kind of new Set(bases.filter(gotSelector).map(({ object }) => object.kind))) {
    if (!bases.every((base) => base.object.kind !== kind || gotSelector(base))) continue;
    step.fields.append({ kind, path: 'spec/selector/matchLabels', create: true });
    const message = `Added these labels to the selector of each ${kind}.`;
    note(upgrade, step, {
      id: 'patch-outdated',
      severity: 'info',
      message,
      fix: 'They used to be part of its default selector.',
    });
  }
}
