import type { KubeObject } from '../../edit/manifest-file.ts';
import { resolved } from '../../edit/tree.ts';
import { type Pod, readPod } from '../../pod-security/check.ts';
import { Field } from '../../pod-security/field.ts';
import { type Workload, workloadOf } from '../../pod-security/workload.ts';
import type { Upgrade } from '../migration.ts';
import { admits } from './admits.ts';
import { type Default, defaultsOf, namesOf } from './defaults.ts';
import { grantsIn, policiesFor } from './rbac.ts';
import { patchesOf } from './scope.ts';

const SECCOMP_FIELD_SINCE = 19;
const APPARMOR_FIELD_SINCE = 30;

interface Offer {
  name: string;
  policy: Field;
  defaults: Default[];
}

/** Admission prefers a policy that takes the pod as it is, and otherwise takes the first by name. */
function chosenOf(offers: readonly Offer[], pod: Pod): Offer | undefined {
  const willing = offers.filter(({ policy }) => admits(policy, pod));
  return willing.find(({ defaults }) => defaults.length === 0) ?? willing[0];
}

function isReshapedByPatch(upgrade: Upgrade, { object, pod: place }: Workload, pod: Pod): boolean {
  return patchesOf(upgrade, object).some(({ root }) => {
    const { spec, holders, containers } = readPod(root.at(...place.path).value);
    return (
      ['serviceAccountName', 'serviceAccount'].some((key) => spec.at(key).isSet) ||
      holders.some(({ context }) => context.isSet) ||
      containers.some(({ name }) => !pod.containers.some((known) => known.name === name))
    );
  });
}

/** A pod's and a container's contexts have different fields, so one anchored map cannot take the new ones. */
function sharesContext({ pod: place }: Workload, { holders }: Pod): boolean {
  if (!place.document.hasAliases) return false;
  const [own, ...others] = holders.map(({ context }) => {
    const spot = place.document.find([...place.path, ...context.path]);
    return spot && resolved(spot.node);
  });
  return own !== undefined && others.includes(own);
}

function write(upgrade: Upgrade, { object, pod }: Workload, { name: policy, defaults }: Offer): void {
  const written: Default[] = [];
  let leavesAppArmor = false;
  for (const entry of defaults) {
    const { name, path, value, isItem, annotation } = entry;
    const at = pod.at(...path);
    if (annotation?.value === 'runtime/default') {
      leavesAppArmor = true;
      continue;
    }
    if (name === 'seccompProfile' && !upgrade.isDue(SECCOMP_FIELD_SINCE, object, at, 'Writing seccompProfile'))
      continue;
    if (annotation && upgrade.target.from < APPARMOR_FIELD_SINCE)
      pod.at('metadata', 'annotations', annotation.key).set(annotation.value);
    else if (!isItem) at.set(value);
    // Containers may share the list through an anchor.
    else if (!at.items().some(({ text }) => text === value)) at.append(value);
    written.push(entry);
  }
  if (written.length > 0) {
    const message = `Wrote what PodSecurityPolicy ${policy} adds to its pods: ${namesOf(written)}.`;
    upgrade.changed('psp-default-written', object, pod.at('spec'), message, 'Pod Security admission adds nothing.');
  }
  if (leavesAppArmor) {
    const message = `The AppArmor profile runtime/default, which PodSecurityPolicy ${policy} adds, is not written: a node without AppArmor blocks a pod that names it.`;
    const fix = 'Nodes with AppArmor use it by default. Set it yourself only if the pods must not run on other nodes.';
    upgrade.report('warning', 'psp-default-not-written', object, pod.at('spec'), message, fix);
  }
}

/**
 * Writes into each workload what the policy that admits its pods adds to them, or says why that is not certain.
 * Returns the workloads that would lose those defaults if the policies were removed now.
 */
export function injectDefaults(upgrade: Upgrade, policies: readonly KubeObject[]): KubeObject[] {
  const withoutDefaults: KubeObject[] = [];
  const known = policies.map((object) => ({ object, name: object.name, policy: new Field(object.root.value) }));
  const grants = grantsIn(upgrade, [...new Set(known.map(({ name }) => name))]);
  for (const object of upgrade.objects) {
    const workload = workloadOf(object, upgrade.partial.has(object));
    if (workload === undefined || workload.isPart) continue;
    const pod = readPod(workload.pod.value);
    const names = policiesFor(upgrade, grants, object, pod.spec);
    const granted = names.flatMap((name) => known.filter((entry) => entry.name === name));
    const offers = granted.map(({ name, policy }) => ({ name, policy, defaults: defaultsOf(policy, pod) }));
    const chosen = chosenOf(offers, pod);
    const missing = names.filter((name) => !granted.some((entry) => entry.name === name));
    const atStake = namesOf(offers.flatMap(({ defaults }) => defaults));
    const isPatched = granted.some((entry) => patchesOf(upgrade, entry.object).length > 0);
    const differs = new Set(offers.map(({ name, defaults }) => JSON.stringify([name, defaults]))).size > names.length;
    if (chosen?.defaults.length === 0 && !isPatched && !differs) continue;
    if (atStake === '' && missing.length === 0 && !isPatched) continue;
    const doubt = [
      missing.length > 0 && `it may also use ${missing.join(', ')}, which these files do not hold`,
      (isPatched || differs) && 'these files hold several forms of a policy that it may use',
      chosen === undefined && 'none of the policies that it may use admits its pods',
      isReshapedByPatch(upgrade, workload, pod) && 'a patch changes its account, containers or security context',
      sharesContext(workload, pod) && 'the pod and a container share one security context through an anchor',
    ].find(Boolean);
    if (chosen !== undefined && doubt === undefined) {
      write(upgrade, workload, chosen);
      continue;
    }
    const message = `What a PodSecurityPolicy adds to its pods${atStake && ` (${atStake})`} is not written: ${doubt}.`;
    const fix = 'Copy the security contexts from a running pod; its annotation kubernetes.io/psp names its policy.';
    upgrade.report('warning', 'psp-default-not-written', object, workload.pod.at('spec'), message, fix);
    if (chosen !== undefined && atStake !== '') withoutDefaults.push(object);
  }
  return withoutDefaults;
}
