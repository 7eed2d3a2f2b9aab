import { checkSeccomp, describeForbiddenCapabilities, findForbiddenCapabilities } from './baseline.ts';
import {
  buildOmission,
  buildViolation,
  findOffendingSettings,
  isInUserNamespace,
  type OffendingField,
  type ParsedPod,
  type PodCheck,
} from './check.ts';
import type { ObjectField } from './object-field.ts';
import { formatNames, formatNamesWithUse, formatOffenders, sortUnique } from './wording.ts';

const ALLOWED_VOLUMES = [
  ...['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral'],
  ...['image', 'persistentVolumeClaim', 'projected', 'secret'],
];

function isWindows({ spec }: ParsedPod, minor: number): boolean {
  return minor >= 25 && spec.at('os', 'name').text === 'windows';
}

/** Finds the containers that do not have this setting, and do not inherit it from the pod. */
function findMissingSetting({ podLevel, containers }: ParsedPod, key: string): OffendingField[] {
  return podLevel.context.at(key).isSet ? [] : findOffendingSettings(containers, [key], ({ isSet }) => !isSet);
}

export function listVolumeTypes(volume: ObjectField): string[] {
  const types = volume.keys().filter((key) => key !== 'name' && !key.startsWith('$') && volume.at(key).isSet);
  // The API server defaults a volume without a source to `emptyDir`.
  return types.length > 0 ? types : ['emptyDir'];
}

export const checkPrivilegeEscalation: PodCheck = (pod, minor) => {
  if (minor < 8 || isWindows(pod, minor)) return undefined;
  const offending = findOffendingSettings(pod.containers, ['allowPrivilegeEscalation'], ({ value }) => value !== false);
  const describe = (): string =>
    `${formatOffenders(offending)} must set securityContext.allowPrivilegeEscalation=false`;
  return buildOmission(offending, 'allowPrivilegeEscalation != false', describe);
};

export const checkDroppedCapabilities: PodCheck = (pod, minor) => {
  if (isWindows(pod, minor)) return undefined;
  const notDropped = findOffendingSettings(
    pod.containers,
    ['capabilities', 'drop'],
    (drop) => !drop.texts().includes('ALL'),
  );
  const added = findForbiddenCapabilities(pod, ['NET_BIND_SERVICE']);
  return buildOmission([...added, ...notDropped], 'unrestricted capabilities', () =>
    [
      notDropped.length > 0 && `${formatOffenders(notDropped)} must set securityContext.capabilities.drop=["ALL"]`,
      added.length > 0 && describeForbiddenCapabilities(added),
    ]
      .filter(Boolean)
      .join('; '),
  );
};

export const checkVolumeTypes: PodCheck = ({ spec }) => {
  const volumes = spec
    .at('volumes')
    .items()
    .filter((volume) => !listVolumeTypes(volume).some((type) => ALLOWED_VOLUMES.includes(type)));
  const sources = volumes.map((volume) => volume.at(...listVolumeTypes(volume).slice(0, 1)));
  return buildViolation(sources, 'restricted volume types', () => {
    const names = volumes.map((volume) => volume.at('name').text);
    const types = sortUnique(sources.map(({ path }) => String(path.at(-1))));
    return `${formatNamesWithUse('volume', names)} ${formatNames('restricted volume type', types)}`;
  });
};

export const checkRunAsNonRoot: PodCheck = (pod, minor) => {
  if (isInUserNamespace(pod, minor)) return undefined;
  const reason = 'runAsNonRoot != true';
  const denied = findOffendingSettings(
    pod.podAndContainers,
    ['runAsNonRoot'],
    ({ isSet, value }) => isSet && value !== true,
  );
  const unset = findMissingSetting(pod, 'runAsNonRoot');
  return (
    buildViolation(
      denied,
      reason,
      () => `${formatOffenders(denied)} must not set securityContext.runAsNonRoot=false`,
    ) ??
    buildOmission(unset, reason, () => `pod or ${formatOffenders(unset)} must set securityContext.runAsNonRoot=true`)
  );
};

export const checkRunAsUser: PodCheck = (pod, minor) => {
  if (minor < 23 || isInUserNamespace(pod, minor)) return undefined;
  const offending = findOffendingSettings(pod.podAndContainers, ['runAsUser'], ({ value }) => value === 0);
  return buildViolation(offending, 'runAsUser=0', () => `${formatOffenders(offending)} must not set runAsUser=0`);
};

export const checkRequiredSeccomp: PodCheck = (pod, minor) => {
  if (isWindows(pod, minor)) return undefined;
  const unset = findMissingSetting(pod, 'seccompProfile');
  const describe = (): string =>
    `pod or ${formatOffenders(unset)} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"`;
  return checkSeccomp(pod, minor) ?? buildOmission(unset, 'seccompProfile', describe);
};
