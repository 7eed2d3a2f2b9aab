import type { KeyPath } from '../../../model/spec.ts';
import { APPARMOR_ANNOTATION, SECCOMP_POD_ANNOTATION } from '../../pod-security/baseline.ts';
import { type ParsedPod, type PodOrContainer, readPod } from '../../pod-security/check.ts';
import type { ObjectField } from '../../pod-security/object-field.ts';

export const SECCOMP_PREFIX = 'seccomp.security.alpha.kubernetes.io/';
export const APPARMOR_PREFIX = 'apparmor.security.beta.kubernetes.io/';

/** One value that a PodSecurityPolicy adds to a pod. */
export interface PolicyDefault {
  name: string;
  path: KeyPath;
  value: unknown;
  /** Whether the value is appended to the list at the path. */
  isItem?: boolean;
  /** For an AppArmor profile, the annotation that was used before the field existed. */
  annotation?: { key: string; value: string };
}

export function parseProfileName(name: string): { type: string; localhostProfile?: string } | undefined {
  if (/^(runtime|docker)\/default$/.test(name)) return { type: 'RuntimeDefault' };
  if (name.startsWith('localhost/')) return { type: 'Localhost', localhostProfile: name.replace('localhost/', '') };
  return name === 'unconfined' ? { type: 'Unconfined' } : undefined;
}

/** Returns the setting that applies to a container: its own, or else the pod's. */
export function getEffectiveSetting({ podLevel }: ParsedPod, { context }: PodOrContainer, key: string): ObjectField {
  return context.at(key).isSet ? context.at(key) : podLevel.context.at(key);
}

function findFirstId(strategy: ObjectField): unknown {
  return strategy.at('rule').text === 'MustRunAs' ? strategy.at('ranges').items()[0]?.at('min').value : undefined;
}

function defaultIfUnset(field: ObjectField, value: unknown): PolicyDefault[] {
  const { path } = field;
  return field.isSet || value === undefined || value === null ? [] : [{ name: String(path.at(-1)), path, value }];
}

function listPodDefaults(
  policy: ObjectField,
  { spec, podLevel: { context }, annotations }: ParsedPod,
): PolicyDefault[] {
  const rules = policy.at('spec');
  const group = findFirstId(rules.at('supplementalGroups'));
  const seLinux = rules.at('seLinux', 'rule').text === 'MustRunAs' ? rules.at('seLinux', 'seLinuxOptions') : undefined;
  const seccomp = parseProfileName(policy.at('metadata', 'annotations', `${SECCOMP_PREFIX}defaultProfileName`).text);
  return [
    ...defaultIfUnset(context.at('fsGroup'), findFirstId(rules.at('fsGroup'))),
    ...defaultIfUnset(context.at('supplementalGroups'), group === undefined ? undefined : [group]),
    ...defaultIfUnset(context.at('seLinuxOptions'), seLinux?.value),
    ...defaultIfUnset(context.at('seccompProfile'), annotations.at(SECCOMP_POD_ANNOTATION).isSet ? undefined : seccomp),
    ...defaultIfUnset(spec.at('runtimeClassName'), rules.at('runtimeClass', 'defaultRuntimeClassName').value),
  ];
}

function listCapabilityDefaults(rules: ObjectField, { context }: PodOrContainer): PolicyDefault[] {
  const [add, drop] = [context.at('capabilities', 'add'), context.at('capabilities', 'drop')];
  const listMissing = (list: ObjectField, key: string, present: string[]): PolicyDefault[] =>
    rules
      .at(key)
      .texts()
      .filter((value) => !present.includes(value))
      .map((value) => ({ name: list.path.slice(-2).join('.'), path: list.path, value, isItem: true }));
  return [
    ...listMissing(add, 'defaultAddCapabilities', [...add.texts(), ...drop.texts()]),
    ...listMissing(drop, 'requiredDropCapabilities', drop.texts()),
  ];
}

function listAppArmorDefaults(policy: ObjectField, pod: ParsedPod, container: PodOrContainer): PolicyDefault[] {
  const key = APPARMOR_ANNOTATION + container.name;
  if (pod.annotations.at(key).isSet) return [];
  const value = policy.at('metadata', 'annotations', `${APPARMOR_PREFIX}defaultProfileName`).text;
  const profile = pod.podLevel.context.at('appArmorProfile').isSet ? undefined : parseProfileName(value);
  const defaults = defaultIfUnset(container.context.at('appArmorProfile'), profile);
  return defaults.map((entry) => ({ ...entry, annotation: { key, value } }));
}

function listContainerDefaults(policy: ObjectField, pod: ParsedPod, container: PodOrContainer): PolicyDefault[] {
  const rules = policy.at('spec');
  const { context } = container;
  const defaultUnlessInherited = (key: string, value: unknown): PolicyDefault[] =>
    getEffectiveSetting(pod, container, key).isSet ? [] : defaultIfUnset(context.at(key), value);
  const needsNonRoot =
    rules.at('runAsUser', 'rule').text === 'MustRunAsNonRoot' &&
    !getEffectiveSetting(pod, container, 'runAsUser').isSet;
  const forbidden = rules.at('allowPrivilegeEscalation').value === false ? false : undefined;
  return [
    ...defaultUnlessInherited('runAsUser', findFirstId(rules.at('runAsUser'))),
    ...defaultUnlessInherited('runAsGroup', findFirstId(rules.at('runAsGroup'))),
    ...defaultUnlessInherited('runAsNonRoot', needsNonRoot || undefined),
    ...defaultIfUnset(
      context.at('readOnlyRootFilesystem'),
      rules.at('readOnlyRootFilesystem').value === true || undefined,
    ),
    ...defaultIfUnset(
      context.at('allowPrivilegeEscalation'),
      rules.at('defaultAllowPrivilegeEscalation').value ?? forbidden,
    ),
    ...listCapabilityDefaults(rules, container),
    ...listAppArmorDefaults(policy, pod, container),
  ];
}

/** Lists the defaults that admission with this policy adds to this pod. */
export function listPolicyDefaults(policy: ObjectField, pod: ParsedPod): PolicyDefault[] {
  const containers = pod.containers.filter(({ root }) => root.keys().length > 0);
  return [
    ...listPodDefaults(policy, pod),
    ...containers.flatMap((container) => listContainerDefaults(policy, pod, container)),
  ];
}

export function formatDefaultNames(defaults: readonly PolicyDefault[]): string {
  return [...new Set(defaults.map(({ name }) => name))].join(', ');
}

/** Lists every default that the policy can add, by applying it to a pod that sets nothing. */
export function listAllPolicyDefaults(policy: ObjectField): PolicyDefault[] {
  return listPolicyDefaults(policy, readPod({ spec: { containers: [{ name: 'any' }] } }));
}
