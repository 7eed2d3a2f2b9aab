import { isDeepStrictEqual } from 'node:util';
import { Field } from '../../pod-security/field.ts';
import { SELECTING } from '../apis/workloads.ts';
import type { Upgrade } from '../migration.ts';
import { type Build, buildsOf } from './build.ts';
import { stop } from './following.ts';
import type { Resource } from './routes.ts';

/** What the server makes of a built workload, in the two things whose defaults change. */
interface Outcome {
  selector: unknown;
  rollout: string[];
  /** Why the server refuses it. */
  fault: string | undefined;
}

function rolloutOf(spec: Field, kind: string, apiVersion: string): string[] {
  const isExtension = apiVersion === 'extensions/v1beta1';
  if (kind !== 'Deployment') {
    const waits = kind === 'DaemonSet' ? isExtension : kind === 'StatefulSet' && apiVersion === 'apps/v1beta1';
    return [spec.at('updateStrategy', 'type').text || (waits ? 'OnDelete' : 'RollingUpdate')];
  }
  if (spec.at('strategy', 'type').text === 'Recreate') return ['Recreate'];
  const rolling = spec.at('strategy', 'rollingUpdate');
  return ['maxSurge', 'maxUnavailable'].map((key) => rolling.at(key).text || (isExtension ? '1' : '25%'));
}

function outcomeOf(value: unknown, kind: string): Outcome {
  const [apiVersion, spec] = [new Field(value).at('apiVersion').text, new Field(value).at('spec')];
  const labels = spec.at('template', 'metadata', 'labels');
  const byDefault = apiVersion.endsWith('/v1beta1') && labels.isSet ? { matchLabels: labels.value } : undefined;
  const selector = spec.at('selector').value ?? byDefault;
  const wanted = new Field(selector).at('matchLabels');
  const rollout = rolloutOf(spec, kind, apiVersion);
  const fault = [
    selector === undefined && 'no selector',
    wanted.keys().some((key) => wanted.at(key).text !== labels.at(key).text) && 'a selector that its pods do not match',
    rollout[0] === 'Recreate' && spec.at('strategy', 'rollingUpdate').isSet && 'both Recreate and rollingUpdate',
  ].find(Boolean);
  return { selector, rollout, fault: fault || undefined };
}

function compare(upgrade: Upgrade, { object }: Resource, before: Build, after: Build): void {
  if (before.value === null || after.stages.length === 0) return;
  const { kind, name, root } = object;
  const [old, fresh] = [outcomeOf(before.value, kind), outcomeOf(after.value, kind)];
  const failed = before.stages.some(({ isFailed }) => isFailed) ? undefined : after.stages.find((one) => one.isFailed);
  if (failed !== undefined)
    return void stop(upgrade, failed, `After the upgrade this would not apply to ${kind}/${name}.`);
  if (old.fault !== undefined) return;
  if (fresh.fault !== undefined) {
    const sound = after.stages.findLastIndex(({ value }) => outcomeOf(value, kind).fault === undefined);
    const message = `After the upgrade this would leave ${kind}/${name} with ${fresh.fault}.`;
    const fix = 'Write the selector and the strategy into the base, make this change them too, and upgrade again.';
    return void stop(upgrade, after.stages[sound + 1] ?? { file: object.file, at: root }, message, fix);
  }
  const warn = (what: string, fix: string): void =>
    upgrade.report('warning', 'build-differs', object, root.at('spec'), `An overlay now builds it with ${what}.`, fix);
  if (!isDeepStrictEqual(old.selector, fresh.selector)) {
    warn(
      `the selector ${JSON.stringify(fresh.selector)}, not ${JSON.stringify(old.selector)}`,
      'A selector cannot change: patch the old one in, or delete the running object before you apply.',
    );
  }
  if (!isDeepStrictEqual(old.rollout, fresh.rollout))
    warn(`the rollout ${fresh.rollout.join('/')}, not ${old.rollout.join('/')}`, 'Set the strategy in its patch.');
}

/** Builds the workloads now. The function that it gives builds them again, and reports what the upgrade changed. */
export function watchBuilds(upgrade: Upgrade, resources: readonly Resource[]): () => void {
  const workloads = resources.filter(({ object }) => SELECTING.test(object.kind));
  const hasOld = workloads.some(({ object }) => /^(apps|extensions)\/v1beta/.test(object.apiVersion));
  const hasSteps = ({ routes }: Resource): boolean => routes.flat().some(({ steps }) => steps.length > 0);
  const watched = (hasOld ? workloads.filter(hasSteps) : []).map((resource) => ({ resource, old: buildsOf(resource) }));
  return () => {
    for (const { resource, old } of watched)
      for (const [index, build] of buildsOf(resource).entries()) compare(upgrade, resource, old[index] ?? build, build);
  };
}
