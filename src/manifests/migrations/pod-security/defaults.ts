import type { KeyPath } from '../../../model/spec.ts';
import { APPARMOR_ANNOTATION, SECCOMP_POD_ANNOTATION } from '../../pod-security/baseline.ts';
import { type Holder, type Pod, readPod } from '../../pod-security/check.ts';
import type { Field } from '../../pod-security/field.ts';

export const SECCOMP_PREFIX = 'seccomp.security.alpha.kubernetes.io/';
export const APPARMOR_PREFIX = 'apparmor.security.beta.kubernetes.io/';

/** One value that a policy puts into a pod. */
export interface Default {
  name: string;
  path: KeyPath;
  value: unknown;
  /** The value is one more item of the list at the path. */
  isItem?: boolean;
  /** For an AppArmor profile, its form before it had a field. */
  annotation?: { key: string; value: string };
}

export function profileOf(name: string): { type: string; localhostProfile?: string } | undefined {
  if (/^(runtime|docker)\/default$/.test(name)) return { type: 'RuntimeDefault' };
  if (name.startsWith('localhost/')) return { type: 'Localhost', localhostProfile: name.replace('localhost/', '') };
  return name === 'unconfined' ? { type: 'Unconfined' } : undefined;
}

/** What holds for a container: its own setting, or else the pod's. */
export function effective({ own }: Pod, { context }: Holder, key: string): Field {
  return context.at(key).isSet ? context.at(key) : own.context.at(key);
}

function firstId(strategy: Field): unknown {
  return strategy.at('rule').text === 'MustRunAs' ? strategy.at('ranges').items()[0]?.at('min').value : undefined;
}

function ifUnset(field: Field, value: unknown): Default[] {
  const { path } = field;
  return field.isSet || value === undefined || value === null ? [] : [{ name: String(path.at(-1)), path, value }];
}

function podDefaults(policy: Field, { spec, own: { context }, annotations }: Pod): Default[] {
  const rules = policy.at('spec');
  const group = firstId(rules.at('supplementalGroups'));
  const seLinux = rules.at('seLinux', 'rule').text === 'MustRunAs' ? rules.at('seLinux', 'seLinuxOptions') : undefined;
  const seccomp = profileOf(policy.at('metadata', 'annotations', `${SECCOMP_PREFIX}defaultProfileName`).text);
  return [
    ...ifUnset(context.at('fsGroup'), firstId(rules.at('fsGroup'))),
    ...ifUnset(context.at('supplementalGroups'), group === undefined ? undefined : [group]),
    ...ifUnset(context.at('seLinuxOptions'), seLinux?.value),
    ...ifUnset(context.at('seccompProfile'), annotations.at(SECCOMP_POD_ANNOTATION).isSet ? undefined : seccomp),
    ...ifUnset(spec.at('runtimeClassName'), rules.at('runtimeClass', 'defaultRuntimeClassName').value),
  ];
}

function capabilityDefaults(rules: Field, { context }: Holder): Default[] {
  const [add, drop] = [context.at('capabilities', 'add'), context.at('capabilities', 'drop')];
  const missing = (list: Field, key: string, present: string[]): Default[] =>
    rules
      .at(key)
      .texts()
      .filter((value) => !present.includes(value))
      .map((value) => ({ name: list.path.slice(-2).join('.'), path: list.path, value, isItem: true }));
  return [
    ...missing(add, 'defaultAddCapabilities', [...add.texts(), ...drop.texts()]),
    ...missing(drop, 'requiredDropCapabilities', drop.texts()),
  ];
}

function appArmorDefaults(policy: Field, pod: Pod, container: Holder): Default[] {
  const key = APPARMOR_ANNOTATION + container.name;
  if (pod.annotations.at(key).isSet) return [];
  const value = policy.at('metadata', 'annotations', `${APPARMOR_PREFIX}defaultProfileName`).text;
  const profile = pod.own.context.at('appArmorProfile').isSet ? undefined : profileOf(value);
  const found = ifUnset(container.context.at('appArmorProfile'), profile);
  return found.map((entry) => ({ ...entry, annotation: { key, value } }));
}

function containerDefaults(policy: Field, pod: Pod, container: Holder): Default[] {
  const rules = policy.at('spec');
  const { context } = container;
  const unlessInherited = (key: string, value: unknown): Default[] =>
    effective(pod, container, key).isSet ? [] : ifUnset(context.at(key), value);
  const needsNonRoot =
    rules.at('runAsUser', 'rule').text === 'MustRunAsNonRoot' && !effective(pod, container, 'runAsUser').isSet;
  const forbidden = rules.at('allowPrivilegeEscalation').value === false ? false : undefined;
  return [
    ...unlessInherited('runAsUser', firstId(rules.at('runAsUser'))),
    ...unlessInherited('runAsGroup', firstId(rules.at('runAsGroup'))),
    ...unlessInherited('runAsNonRoot', needsNonRoot || undefined),
    ...ifUnset(context.at('readOnlyRootFilesystem'), rules.at('readOnlyRootFilesystem').value === true || undefined),
    ...ifUnset(context.at('allowPrivilegeEscalation'), rules.at('defaultAllowPrivilegeEscalation').value ?? forbidden),
    ...capabilityDefaults(rules, container),
    ...appArmorDefaults(policy, pod, container),
  ];
}

/** What admission under this policy adds to this pod. */
export function defaultsOf(policy: Field, pod: Pod): Default[] {
  const containers = pod.containers.filter(({ root }) => root.keys().length > 0);
  return [...podDefaults(policy, pod), ...containers.flatMap((container) => containerDefaults(policy, pod, container))];
}

export function namesOf(defaults: readonly Default[]): string {
  return [...new Set(defaults.map(({ name }) => name))].join(', ');
}

/** All that it can add: what a pod that says nothing gets. */
export function allDefaultsOf(policy: Field): Default[] {
  return defaultsOf(policy, readPod({ spec: { containers: [{ name: 'any' }] } }));
}
