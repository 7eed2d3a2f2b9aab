import type { KubeObject } from '../../edit/manifest-file.ts';
import { resolveAlias } from '../../edit/tree.ts';
import { type ParsedPod, readPod } from '../../pod-security/check.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { toWorkload, type Workload } from '../../pod-security/workload.ts';
import type { Upgrade } from '../migration.ts';
import { admitsPod } from './admits.ts';
import { formatDefaultNames, listPolicyDefaults, type PolicyDefault } from './defaults.ts';
import { listObjectPatches } from './objects.ts';
import { listPolicyGrants, listUsablePolicies } from './rbac.ts';

const SECCOMP_FIELD_SINCE = 19;
const APPARMOR_FIELD_SINCE = 30;

interface PolicyCandidate {
  name: string;
  policy: ObjectField;
  defaults: PolicyDefault[];
}

/** Admission prefers a policy that admits the pod unchanged, and otherwise uses the first by name. */
function choosePolicy(candidates: readonly PolicyCandidate[], pod: ParsedPod): PolicyCandidate | undefined {
  const admitting = candidates.filter(({ policy }) => admitsPod(policy, pod));
  return admitting.find(({ defaults }) => defaults.length === 0) ?? admitting[0];
}

function isReshapedByPatch(upgrade: Upgrade, { object, pod: podCursor }: Workload, pod: ParsedPod): boolean {
  return listObjectPatches(upgrade, object).some(({ root }) => {
    const { spec, podAndContainers, containers } = readPod(root.at(...podCursor.path).value);
    return (
      ['serviceAccountName', 'serviceAccount'].some((key) => spec.at(key).isSet) ||
      podAndContainers.some(({ context }) => context.isSet) ||
      containers.some(({ name }) => !pod.containers.some((known) => known.name === name))
    );
  });
}

/**
 * The security contexts of a pod and a container have different fields, so a shared anchor cannot take the new ones.
 */
function sharesContext({ pod: podCursor }: Workload, { podAndContainers }: ParsedPod): boolean {
  if (!podCursor.document.hasAliases) return false;
  const [podContext, ...others] = podAndContainers.map(({ context }) => {
    const match = podCursor.document.find([...podCursor.path, ...context.path]);
    return match && resolveAlias(match.node);
  });
  return podContext !== undefined && others.includes(podContext);
}

function writeDefaults(upgrade: Upgrade, { object, pod }: Workload, { name: policy, defaults }: PolicyCandidate): void {
  const written: PolicyDefault[] = [];
  let leavesAppArmor = false;
  for (const entry of defaults) {
    const { name, path, value, isItem, annotation } = entry;
    const at = pod.at(...path);
    if (annotation?.value === 'runtime/default') {
      leavesAppArmor = true;
      continue;
    }
    if (name === 'seccompProfile' && !upgrade.checkAvailable(SECCOMP_FIELD_SINCE, object, at, 'Writing seccompProfile'))
      continue;
    if (annotation && upgrade.target.from < APPARMOR_FIELD_SINCE)
      pod.at('metadata', 'annotations', annotation.key).set(annotation.value);
    else if (!isItem) at.set(value);
    // Containers may share the list through an anchor.
    else if (!at.items().some(({ text }) => text === value)) at.append(value);
    written.push(entry);
  }
  if (written.length > 0) {
    const message = `Added the defaults that PodSecurityPolicy ${policy} gave these pods: ${formatDefaultNames(written)}.`;
    upgrade.reportChange(
      'psp-default-written',
      object,
      pod.at('spec'),
      message,
      'Pod Security admission sets no defaults.',
    );
  }
  if (leavesAppArmor) {
    const message = `The AppArmor profile runtime/default, which PodSecurityPolicy ${policy} adds, is not written, because a node without AppArmor blocks a pod that requests it.`;
    const fix = 'Nodes with AppArmor use it by default. Set it yourself only if the pods must not run on other nodes.';
    upgrade.report('warning', 'psp-default-not-written', object, pod.at('spec'), message, fix);
  }
}

/**
 * Writes into each workload the defaults that its policy adds to its pods, or reports why they are uncertain. Returns
 * the workloads that would lose those defaults if the policies were removed now.
 */
export function injectDefaults(upgrade: Upgrade, policies: readonly KubeObject[]): KubeObject[] {
  const withoutDefaults: KubeObject[] = [];
  const known = policies.map((object) => ({ object, name: object.name, policy: new ObjectField(object.root.value) }));
  const grants = listPolicyGrants(upgrade, [...new Set(known.map(({ name }) => name))]);
  for (const object of upgrade.objects) {
    const workload = toWorkload(object, upgrade.partial.has(object));
    if (workload === undefined || workload.isPartial) continue;
    const pod = readPod(workload.pod.value);
    const names = listUsablePolicies(upgrade, grants, object, pod.spec);
    const granted = names.flatMap((name) => known.filter((entry) => entry.name === name));
    const candidates = granted.map(({ name, policy }) => ({ name, policy, defaults: listPolicyDefaults(policy, pod) }));
    const chosen = choosePolicy(candidates, pod);
    const missing = names.filter((name) => !granted.some((entry) => entry.name === name));
    const defaultNames = formatDefaultNames(candidates.flatMap(({ defaults }) => defaults));
    const isPatched = granted.some((entry) => listObjectPatches(upgrade, entry.object).length > 0);
    const differs =
      new Set(candidates.map(({ name, defaults }) => JSON.stringify([name, defaults]))).size > names.length;
    if (chosen?.defaults.length === 0 && !isPatched && !differs) continue;
    if (defaultNames === '' && missing.length === 0 && !isPatched) continue;
    const uncertainty = [
      missing.length > 0 && `the workload may also use ${missing.join(', ')}, which these files do not contain`,
      (isPatched || differs) && 'these files contain several variants of a policy that the workload may use',
      chosen === undefined && 'none of the policies that the workload may use admits its pods',
      isReshapedByPatch(upgrade, workload, pod) &&
        "a patch changes the workload's service account, containers or security context",
      sharesContext(workload, pod) && 'the pod and a container share one security context through an anchor',
    ].find(Boolean);
    if (chosen !== undefined && uncertainty === undefined) {
      writeDefaults(upgrade, workload, chosen);
      continue;
    }
    const message = `The defaults that a PodSecurityPolicy adds to these pods${defaultNames && ` (${defaultNames})`} are not written, because ${uncertainty}.`;
    const fix = 'Copy the security contexts from a running pod. Its annotation kubernetes.io/psp names its policy.';
    upgrade.report('warning', 'psp-default-not-written', object, workload.pod.at('spec'), message, fix);
    if (chosen !== undefined && defaultNames !== '') withoutDefaults.push(object);
  }
  return withoutDefaults;
}
