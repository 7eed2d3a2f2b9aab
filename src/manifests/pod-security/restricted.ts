import { addedBeyond, mustNotAdd, seccomp } from './baseline.ts';
import { type Check, type Fault, faultsAt, isInUserNamespace, omission, type Pod, violation } from './check.ts';
import type { Field } from './field.ts';
import { named, namedUse, setters, sortedSet } from './wording.ts';

const ALLOWED_VOLUMES = [
  ...['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral'],
  ...['image', 'persistentVolumeClaim', 'projected', 'secret'],
];

function isWindows({ spec }: Pod, minor: number): boolean {
  return minor >= 25 && spec.at('os', 'name').text === 'windows';
}

/** Finds the containers that do not have this setting, and do not inherit it from the pod. */
function findMissingSetting({ own: podLevel, containers }: Pod, key: string): Fault[] {
  return podLevel.context.at(key).isSet ? [] : faultsAt(containers, [key], ({ isSet }) => !isSet);
}

export function volumeTypes(volume: Field): string[] {
  const types = volume.keys().filter((key) => key !== 'name' && !key.startsWith('$') && volume.at(key).isSet);
  // The API server defaults a volume without a source to `emptyDir`.
  return types.length > 0 ? types : ['emptyDir'];
}

export const noEscalation: Check = (pod, minor) => {
  if (minor < 8 || isWindows(pod, minor)) return undefined;
  const offending = faultsAt(pod.containers, ['allowPrivilegeEscalation'], ({ value }) => value !== false);
  const describe = (): string => `${setters(offending)} must set securityContext.allowPrivilegeEscalation=false`;
  return omission(offending, 'allowPrivilegeEscalation != false', describe);
};

export const droppedCapabilities: Check = (pod, minor) => {
  if (isWindows(pod, minor)) return undefined;
  const notDropped = faultsAt(pod.containers, ['capabilities', 'drop'], (drop) => !drop.texts().includes('ALL'));
  const added = addedBeyond(pod, ['NET_BIND_SERVICE']);
  return omission([...added, ...notDropped], 'unrestricted capabilities', () =>
    [
      notDropped.length > 0 && `${setters(notDropped)} must set securityContext.capabilities.drop=["ALL"]`,
      added.length > 0 && mustNotAdd(added),
    ]
      .filter(Boolean)
      .join('; '),
  );
};

export const safeVolumes: Check = ({ spec }) => {
  const volumes = spec
    .at('volumes')
    .items()
    .filter((volume) => !volumeTypes(volume).some((type) => ALLOWED_VOLUMES.includes(type)));
  const sources = volumes.map((volume) => volume.at(...volumeTypes(volume).slice(0, 1)));
  return violation(sources, 'restricted volume types', () => {
    const names = volumes.map((volume) => volume.at('name').text);
    const types = sortedSet(sources.map(({ path }) => String(path.at(-1))));
    return `${namedUse('volume', names)} ${named('restricted volume type', types)}`;
  });
};

export const nonRoot: Check = (pod, minor) => {
  if (isInUserNamespace(pod, minor)) return undefined;
  const reason = 'runAsNonRoot != true';
  const denied = faultsAt(pod.holders, ['runAsNonRoot'], ({ isSet, value }) => isSet && value !== true);
  const unset = findMissingSetting(pod, 'runAsNonRoot');
  return (
    violation(denied, reason, () => `${setters(denied)} must not set securityContext.runAsNonRoot=false`) ??
    omission(unset, reason, () => `pod or ${setters(unset)} must set securityContext.runAsNonRoot=true`)
  );
};

export const nonRootUser: Check = (pod, minor) => {
  if (minor < 23 || isInUserNamespace(pod, minor)) return undefined;
  const offending = faultsAt(pod.holders, ['runAsUser'], ({ value }) => value === 0);
  return violation(offending, 'runAsUser=0', () => `${setters(offending)} must not set runAsUser=0`);
};

export const requiredSeccomp: Check = (pod, minor) => {
  if (isWindows(pod, minor)) return undefined;
  const unset = findMissingSetting(pod, 'seccompProfile');
  const describe = (): string =>
    `pod or ${setters(unset)} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"`;
  return seccomp(pod, minor) ?? omission(unset, 'seccompProfile', describe);
};
