import { isDeepStrictEqual } from 'node:util';
import { APPARMOR_ANNOTATION, SECCOMP_POD_ANNOTATION, sysctls } from '../../pod-security/baseline.ts';
import type { Holder, Pod } from '../../pod-security/check.ts';
import type { Field } from '../../pod-security/field.ts';
import { volumeTypes } from '../../pod-security/restricted.ts';
import { APPARMOR_PREFIX, effective, profileOf, SECCOMP_PREFIX } from './defaults.ts';

const isTrue = ({ value }: Field): boolean => value === true;

function isInRanges(ranges: Field, { value }: Field): boolean {
  const containsValue = (range: Field): boolean =>
    Number(range.at('min').value) <= Number(value) && Number(value) <= Number(range.at('max').value);
  return ranges.items().some(containsValue);
}

function allowsId(strategy: Field, id: Field): boolean {
  const rule = strategy.at('rule').text;
  if (!id.isSet) return true;
  if (rule === 'MustRunAsNonRoot') return id.value !== 0;
  return (rule !== 'MustRunAs' && rule !== 'MayRunAs') || isInRanges(strategy.at('ranges'), id);
}

function allowsVolume(rules: Field, volume: Field): boolean {
  const allowed = rules.at('volumes').texts().join(' ').toLowerCase().split(' ');
  const isListed = allowed.includes('*') || volumeTypes(volume).every((type) => allowed.includes(type.toLowerCase()));
  const prefixes = rules.at('allowedHostPaths').items();
  if (!volume.at('hostPath').isSet || prefixes.length === 0) return isListed;
  const path = `${volume.at('hostPath', 'path').text}/`;
  return isListed && prefixes.some((entry) => path.startsWith(entry.at('pathPrefix').text.replace(/\/?$/, '/')));
}

function allowsSysctls(rules: Field, pod: Pod): boolean {
  const names = pod.own.context.at('sysctls').items();
  const isMatched = (key: string) => (sysctl: Field) => {
    const name = sysctl.at('name').text;
    const patterns = rules.at(key).texts();
    return patterns.some((text) => (text.endsWith('*') ? name.startsWith(text.slice(0, -1)) : name === text));
  };
  const areSafe = sysctls(pod, 0) === undefined;
  return !names.some(isMatched('forbiddenSysctls')) && (areSafe || names.some(isMatched('allowedUnsafeSysctls')));
}

/**
 * `requested` is the profile in the form of a field. Without a list, seccomp allows no profile and AppArmor allows any.
 */
function allowsProfile(policy: Field, prefix: string, requested: unknown): boolean {
  const annotations = policy.at('metadata', 'annotations');
  const list = annotations.at(`${prefix}allowedProfileNames`);
  if (requested === undefined || requested === null || (prefix === APPARMOR_PREFIX && !list.isSet)) return true;
  return list.text.split(',').some((name) => name === '*' || isDeepStrictEqual(profileOf(name), requested));
}

function allowsContainer(policy: Field, pod: Pod, container: Holder): boolean {
  const rules = policy.at('spec');
  const { context, root, name } = container;
  const getSetting = (key: string): Field => effective(pod, container, key);
  const capabilities = ['allowedCapabilities', 'defaultAddCapabilities'].flatMap((key) => rules.at(key).texts());
  const added = context.at('capabilities', 'add').texts();
  const portKey = isTrue(pod.spec.at('hostNetwork')) ? 'containerPort' : 'hostPort';
  const ports = root.at('ports').items();
  const escalation = context.at('allowPrivilegeEscalation');
  const mayEscalate = rules.at('allowPrivilegeEscalation').value !== false;
  // The API server rejects these together with `allowPrivilegeEscalation: false`, even if a policy has added that.
  const mustEscalate = isTrue(context.at('privileged')) || added.includes('CAP_SYS_ADMIN');
  const escalates = escalation.value ?? rules.at('defaultAllowPrivilegeEscalation').value ?? mayEscalate;
  const seccomp = getSetting('seccompProfile').value ?? profileOf(pod.annotations.at(SECCOMP_POD_ANNOTATION).text);
  const appArmor =
    getSetting('appArmorProfile').value ?? profileOf(pod.annotations.at(APPARMOR_ANNOTATION + name).text);
  return [
    isTrue(rules.at('privileged')) || !isTrue(context.at('privileged')),
    mayEscalate || !isTrue(escalation),
    !mustEscalate || escalates === true,
    !isTrue(rules.at('readOnlyRootFilesystem')) || context.at('readOnlyRootFilesystem').value !== false,
    capabilities.includes('*') || added.every((capability) => capabilities.includes(capability)),
    ports.every((port) => !port.at(portKey).value || isInRanges(rules.at('hostPorts'), port.at(portKey))),
    allowsId(rules.at('runAsUser'), getSetting('runAsUser')),
    allowsId(rules.at('runAsGroup'), getSetting('runAsGroup')),
    rules.at('runAsUser', 'rule').text !== 'MustRunAsNonRoot' || getSetting('runAsNonRoot').value !== false,
    rules.at('seLinux', 'rule').text !== 'MustRunAs' ||
      !getSetting('seLinuxOptions').isSet ||
      isDeepStrictEqual(getSetting('seLinuxOptions').value, rules.at('seLinux', 'seLinuxOptions').value),
    ['', 'Default', ...rules.at('allowedProcMountTypes').texts()].includes(context.at('procMount').text),
    allowsProfile(policy, SECCOMP_PREFIX, seccomp),
    allowsProfile(policy, APPARMOR_PREFIX, appArmor),
  ].every(Boolean);
}

/**
 * Whether a PodSecurityPolicy admits the pod after adding its defaults. This determines which policy a pod was using.
 */
export function admits(policy: Field, pod: Pod): boolean {
  const rules = policy.at('spec');
  const { spec, own: podLevel, containers } = pod;
  const [volumes, groups] = [spec.at('volumes').items(), podLevel.context.at('supplementalGroups').items()];
  return (
    ['hostNetwork', 'hostPID', 'hostIPC'].every((key) => isTrue(rules.at(key)) || !isTrue(spec.at(key))) &&
    volumes.every((volume) => allowsVolume(rules, volume)) &&
    allowsId(rules.at('fsGroup'), podLevel.context.at('fsGroup')) &&
    groups.every((group) => allowsId(rules.at('supplementalGroups'), group)) &&
    allowsSysctls(rules, pod) &&
    containers.every((container) => allowsContainer(policy, pod, container))
  );
}
