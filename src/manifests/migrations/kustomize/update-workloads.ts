import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { readTemplateLabels, writeOldSurgeDefaults } from '../apis/workloads.ts';
import type { LabelStep } from './kustomization.ts';
import { type BaseResource, type KustomizationContext, reportAt } from './kustomization-context.ts';

// With an old API version, a workload's default selector and rollout were derived from the patched object. The
// upgraded base sets them explicitly, so anything that changes the labels or the strategy must change them too.

const LABELS = '/spec/template/metadata/labels';
const ROLLING = '/spec/strategy/rollingUpdate';

export const hasNewSelector = ({ movedTo, hadSelector }: BaseResource): boolean =>
  movedTo === 'apps/v1' && !hadSelector;

const hadOldSurge = ({ object: { apiVersion, kind }, movedTo }: BaseResource): boolean =>
  movedTo !== undefined && kind === 'Deployment' && apiVersion === 'extensions/v1beta1';

const isRolling = ({ object }: BaseResource): boolean => object.root.at('spec', 'strategy', 'rollingUpdate').isSet;

export function updateWorkloadPatch({ root }: KubeObject, bases: readonly BaseResource[]): void {
  const spec = root.at('spec');
  const matchLabels = readTemplateLabels(spec);
  if (bases.every(hasNewSelector) && Object.keys(matchLabels).length > 0)
    spec.at('selector').setDefault({ matchLabels }, ['replicas']);
  const [type, rolling] = [spec.at('strategy', 'type').text, spec.at('strategy', 'rollingUpdate')];
  if (type === 'Recreate' && !rolling.exists && bases.some(isRolling)) rolling.set(null);
  if (type === 'RollingUpdate' && bases.every((base) => hadOldSurge(base) && !isRolling(base)))
    writeOldSurgeDefaults(spec.at('strategy'));
}

/** New operations are appended, so that the others keep their positions. Returns whether the patch was changed. */
export function updateWorkloadOperations(list: Cursor, bases: readonly BaseResource[]): boolean {
  const operations = list.items().map((at) => ({ at, op: at.at('op').text, path: at.at('path').text ?? '' }));
  const touches = (prefix: string): boolean => operations.some(({ path }) => path.startsWith(prefix));
  const updatesSelector = bases.every(hasNewSelector) && !touches('/spec/selector');
  const updatesSurge = bases.every(hadOldSurge);
  const added: object[] = [];
  let isEdited = false;
  for (const { at, op, path } of operations) {
    const value = at.at('value');
    if (updatesSelector && `${path}/`.startsWith(`${LABELS}/`) && !at.at('from').exists)
      added.push({ op, path: path.replace(LABELS, '/spec/selector/matchLabels'), value: value.value });
    if (updatesSurge && path === '/spec/strategy' && value.isMap) isEdited = writeOldSurgeDefaults(value) || isEdited;
    if (path === '/spec/strategy/type' && value.text === 'Recreate' && !touches(ROLLING) && bases.every(isRolling))
      added.push({ op: 'remove', path: ROLLING });
  }
  for (const operation of added) list.append(operation);
  return isEdited || added.length > 0;
}

/**
 * `includeSelectors` would also change the selectors of Services, so each workload kind is listed in `fields` instead.
 */
export function updateLabelStep({ upgrade, bases }: KustomizationContext, step: LabelStep): void {
  if (step.reach !== 'templates') return;
  for (const kind of new Set(bases.filter(hasNewSelector).map(({ object }) => object.kind))) {
    if (!bases.every((base) => base.object.kind !== kind || hasNewSelector(base))) continue;
    step.fields.append({ kind, path: 'spec/selector/matchLabels', create: true });
    const message = `Added these labels to the selector of each ${kind}.`;
    reportAt(upgrade, step, {
      id: 'patch-outdated',
      severity: 'info',
      message,
      fix: 'They used to be part of its default selector.',
    });
  }
}
