import { isDeepStrictEqual } from 'node:util';
import { findApiRemoval } from '../../../catalog/api-lifetimes.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { KINDS_WITH_SELECTOR } from '../apis/workloads.ts';
import type { Upgrade } from '../migration.ts';
import { buildResource, type KustomizeBuild } from './build.ts';
import type { KustomizeStep } from './kustomization.ts';
import { reportUnportable } from './kustomization-context.ts';
import type { ListedResource } from './routes.ts';
import { matchesType } from './selection.ts';

/** The selector and rollout that the API server gives a built workload. Their defaults depend on the API version. */
interface EffectiveSettings {
  selector: unknown;
  rollout: string[];
  /** Why the API server rejects the workload, if it does. */
  fault: string | undefined;
}

function computeRollout(spec: ObjectField, kind: string, apiVersion: string): string[] {
  const isExtension = apiVersion === 'extensions/v1beta1';
  if (kind !== 'Deployment') {
    const defaultsToOnDelete =
      kind === 'DaemonSet' ? isExtension : kind === 'StatefulSet' && apiVersion === 'apps/v1beta1';
    return [spec.at('updateStrategy', 'type').text || (defaultsToOnDelete ? 'OnDelete' : 'RollingUpdate')];
  }
  if (spec.at('strategy', 'type').text === 'Recreate') return ['Recreate'];
  const rolling = spec.at('strategy', 'rollingUpdate');
  return ['maxSurge', 'maxUnavailable'].map((key) => rolling.at(key).text || (isExtension ? '1' : '25%'));
}

function computeEffectiveSettings(value: unknown, kind: string): EffectiveSettings {
  const [apiVersion, spec] = [new ObjectField(value).at('apiVersion').text, new ObjectField(value).at('spec')];
  const labels = spec.at('template', 'metadata', 'labels');
  const byDefault = apiVersion.endsWith('/v1beta1') && labels.isSet ? { matchLabels: labels.value } : undefined;
  const selector = spec.at('selector').value ?? byDefault;
  const wanted = new ObjectField(selector).at('matchLabels');
  const rollout = computeRollout(spec, kind, apiVersion);
  const fault = [
    selector === undefined && 'no selector',
    wanted.keys().some((key) => wanted.at(key).text !== labels.at(key).text) && 'a selector that its pods do not match',
    rollout[0] === 'Recreate' && spec.at('strategy', 'rollingUpdate').isSet && 'both Recreate and rollingUpdate',
  ].find(Boolean);
  return { selector, rollout, fault: fault || undefined };
}

function compareBuilds(
  upgrade: Upgrade,
  { object }: ListedResource,
  before: KustomizeBuild,
  after: KustomizeBuild,
): void {
  if (object.isRemoved || before.value === null || after.stages.length === 0) return;
  const { kind, name, root } = object;
  const failed = before.stages.some(({ isFailed }) => isFailed)
    ? undefined
    : after.stages.find((stage) => stage.isFailed);
  if (failed !== undefined)
    return void reportUnportable(upgrade, failed, `After the upgrade, this patch would not apply to ${kind}/${name}.`);
  if (!KINDS_WITH_SELECTOR.test(kind)) return;
  const [old, upgraded] = [computeEffectiveSettings(before.value, kind), computeEffectiveSettings(after.value, kind)];
  if (old.fault !== undefined) return;
  if (upgraded.fault !== undefined) {
    const lastValid = after.stages.findLastIndex(
      ({ value }) => computeEffectiveSettings(value, kind).fault === undefined,
    );
    const message = `After the upgrade, this change would leave ${kind}/${name} with ${upgraded.fault}.`;
    const fix = 'Set the selector and the strategy in the base, make the overlay change them too, and upgrade again.';
    return void reportUnportable(upgrade, after.stages[lastValid + 1] ?? { file: object.file, at: root }, message, fix);
  }
  const warn = (difference: string, fix: string): void =>
    upgrade.report(
      'warning',
      'build-differs',
      object,
      root.at('spec'),
      `An overlay now builds this workload with ${difference}.`,
      fix,
    );
  if (!isDeepStrictEqual(old.selector, upgraded.selector)) {
    warn(
      `the selector ${JSON.stringify(upgraded.selector)}, not ${JSON.stringify(old.selector)}`,
      'A selector is immutable. Add a patch that restores the old one, or delete the running object before you apply.',
    );
  }
  if (!isDeepStrictEqual(old.rollout, upgraded.rollout))
    warn(
      `the rollout ${upgraded.rollout.join('/')}, not ${old.rollout.join('/')}`,
      "Set the strategy in the overlay's patch.",
    );
}

/**
 * Builds the workloads, and the old objects that JSON patches may change, before the upgrade. The returned function
 * builds them again, and reports what has changed.
 */
export function snapshotBuilds(upgrade: Upgrade, resources: readonly ListedResource[]): () => void {
  const hasOld = resources.some(({ object }) => /^(apps|extensions)\/v1beta/.test(object.apiVersion));
  const isWatched = ({ object: { kind, apiVersion }, routes }: ListedResource): boolean => {
    const hasStep = (isWanted: (step: KustomizeStep) => boolean): boolean =>
      routes.some((route) => route.some(({ steps }) => steps.some(isWanted)));
    if (KINDS_WITH_SELECTOR.test(kind)) return hasOld && hasStep(() => true);
    const isOld = findApiRemoval(apiVersion, kind, upgrade.target.to) !== undefined;
    return isOld && hasStep(({ type, at }) => type === 'patch' && at.isMap && matchesType(at, kind, apiVersion));
  };
  const watched = resources.filter(isWatched).map((resource) => ({
    resource,
    old: buildResource(resource),
  }));
  return () => {
    for (const { resource, old } of watched)
      for (const [index, build] of buildResource(resource).entries())
        compareBuilds(upgrade, resource, old[index] ?? build, build);
  };
}
