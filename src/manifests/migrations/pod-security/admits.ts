import { isDeepStrictEqual } from 'node:util';
import { APPARMOR_ANNOTATION, checkSysctls, SECCOMP_POD_ANNOTATION } from '../../pod-security/baseline.ts';
import type { ParsedPod, PodOrContainer } from '../../pod-security/check.ts';
import type { ObjectField } from '../../pod-security/object-field.ts';
import { listVolumeTypes } from '../../pod-security/restricted.ts';
import { APPARMOR_PREFIX, getEffectiveSetting, parseProfileName, SECCOMP_PREFIX } from './defaults.ts';

const isTrue = ({ value }: ObjectField): boolean => value === true;

function isInRanges(ranges: ObjectField, { value }: ObjectField): boolean {
  const containsValue = (range: ObjectField): boolean =>
    Number(range.at('min').value) <= Number(value) && Number(value) <= Number(range.at('max').value);
  return ranges.items().some(containsValue);
}

function allowsId(strategy: ObjectField, id: ObjectField): boolean {
  const rule = strategy.at('rule').text;
  if (!id.isSet) return true;
  if (rule === 'MustRunAsNonRoot') return id.value !== 0;
  return (rule !== 'MustRunAs' && rule !== 'MayRunAs') || isInRanges(strategy.at('ranges'), id);
}

function allowsVolume(rules: ObjectField, volume: ObjectField): boolean {
  const allowed = rules.at('volumes').texts().join(' ').toLowerCase().split(' ');
  const isListed =
    allowed.includes('*') || listVolumeTypes(volume).every((type) => allowed.includes(type.toLowerCase()));
  const prefixes = rules.at('allowedHostPaths').items();
  if (!volume.at('hostPath').isSet || prefixes.length === 0) return isListed;
  const path = `${volume.at('hostPath', 'path').text}/`;
  return isListed && prefixes.some((entry) => path.startsWith(entry.at('pathPrefix').text.replace(/\/?$/, '/')));
}

function allowsSysctls(rules: ObjectField, pod: ParsedPod): boolean {
  const names = pod.podLevel.context.at('sysctls').items();
  const isMatched = (key: string) => (sysctl: ObjectField) => {
    const name = sysctl.at('name').text;
    const patterns = rules.at(key).texts();
    return patterns.some((text) => (text.endsWith('*') ? name.startsWith(text.slice(0, -1)) : name === text));
  };
  const areSafe = checkSysctls(pod, 0) === undefined;
  return !names.some(isMatched('forbiddenSysctls')) && (areSafe || names.some(isMatched('allowedUnsafeSysctls')));
}

/**
 * `requested` is the profile in the form of a field. Without a list, seccomp allows no profile and AppArmor allows any.
 */
function allowsProfile(policy: ObjectField, prefix: string, requested: unknown): boolean {
  const annotations = policy.at('metadata', 'annotations');
  const list = annotations.at(`${prefix}allowedProfileNames`);
  if (requested === undefined || requested === null || (prefix === APPARMOR_PREFIX && !list.isSet)) return true;
  return list.text.split(',').some((name) => name === '*' || isDeepStrictEqual(parseProfileName(name), requested));
}

function allowsContainer(policy: ObjectField, pod: ParsedPod, container: PodOrContainer): boolean {
  const rules = policy.at('spec');
  const { context, root, name } = container;
  const getSetting = (key: string): ObjectField => getEffectiveSetting(pod, container, key);
  const capabilities = ['allowedCapabilities', 'defaultAddCapabilities'].flatMap((key) => rules.at(key).texts());
  const added = context.at('capabilities', 'add').texts();
  const portKey = isTrue(pod.spec.at('hostNetwork')) ? 'containerPort' : 'hostPort';
  const ports = root.at('ports').items();
  const escalation = context.at('allowPrivilegeEscalation');
  const mayEscalate = rules.at('allowPrivilegeEscalation').value !== false;
  // The API server rejects these together with `allowPrivilegeEscalation: false`, even if a policy has added that.
  const mustEscalate = isTrue(context.at('privileged')) || added.includes('CAP_SYS_ADMIN');
  const escalates = escalation.value ?? rules.at('defaultAllowPrivilegeEscalation').value ?? mayEscalate;
  const seccomp =
    getSetting('seccompProfile').value ?? parseProfileName(pod.annotations.at(SECCOMP_POD_ANNOTATION).text);
  const appArmor =
    getSetting('appArmorProfile').value ?? parseProfileName(pod.annotations.at(APPARMOR_ANNOTATION + name).text);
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
export function admitsPod(policy: ObjectField, pod: ParsedPod): boolean {
  const rules = policy.at('spec');
  const { spec, podLevel, containers } = pod;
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
