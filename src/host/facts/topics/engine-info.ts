import { getValueAt } from '../../../model/spec.ts';

/** The output of `docker info` or `podman info` in a common form. A value that the engine omits is `undefined`. */
export interface EngineInfo {
  version: string | undefined;
  rootless: boolean | undefined;
  selinux: boolean | undefined;
  apparmor: boolean | undefined;
  cgroupVersion: 1 | 2 | undefined;
  kernel: string | undefined;
  cpus: number | undefined;
  memoryMiB: number | undefined;
  hostname: string | undefined;
  desktop: boolean;
  /** The engine is reached through a socket that may lead to another machine. */
  remote: boolean;
}

export function parseInfoJson(text: string): unknown {
  try {
    return JSON.parse(text.slice(Math.max(0, text.indexOf('{'))));
  } catch {
    return undefined;
  }
}

const toText = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);
const toFlag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined);

function toCount(value: unknown, unit = 1): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? Math.floor(value / unit) : undefined;
}

function toCgroupVersion(value: unknown): 1 | 2 | undefined {
  return ([1, 2] as const).find((version) => String(value).replace(/^v/, '') === String(version));
}

export function parseDockerInfo(json: unknown, dockerHost: string): EngineInfo {
  const options = getValueAt(json, 'SecurityOptions');
  // An option looks like `name=seccomp,profile=builtin`. An engine with no options reports null.
  const names = (Array.isArray(options) ? options : []).map((option) => /^(?:name=)?(\w+)/.exec(String(option))?.[1]);
  const uses = (name: string): boolean | undefined => (options === undefined ? undefined : names.includes(name));
  return {
    version: toText(getValueAt(json, 'ServerVersion')),
    rootless: uses('rootless'),
    selinux: uses('selinux'),
    apparmor: uses('apparmor'),
    cgroupVersion: toCgroupVersion(getValueAt(json, 'CgroupVersion')),
    kernel: toText(getValueAt(json, 'KernelVersion')),
    cpus: toCount(getValueAt(json, 'NCPU')),
    memoryMiB: toCount(getValueAt(json, 'MemTotal'), 1024 ** 2),
    hostname: toText(getValueAt(json, 'Name')),
    desktop: /Docker Desktop|Docker for (Mac|Windows)/.test(String(getValueAt(json, 'OperatingSystem'))),
    remote: /^(ssh|tcp):/.test(dockerHost),
  };
}

export function parsePodmanInfo(json: unknown): EngineInfo {
  const host = getValueAt(json, 'host');
  return {
    version: toText(getValueAt(json, 'version', 'Version')),
    rootless: toFlag(getValueAt(host, 'security', 'rootless') ?? getValueAt(host, 'rootless')),
    selinux: toFlag(getValueAt(host, 'security', 'selinuxEnabled')),
    apparmor: toFlag(getValueAt(host, 'security', 'apparmorEnabled')),
    cgroupVersion: toCgroupVersion(getValueAt(host, 'cgroupVersion')),
    kernel: toText(getValueAt(host, 'kernel')),
    cpus: toCount(getValueAt(host, 'cpus')),
    memoryMiB: toCount(getValueAt(host, 'memTotal'), 1024 ** 2),
    hostname: toText(getValueAt(host, 'hostname')),
    desktop: false,
    remote: getValueAt(host, 'serviceIsRemote') === true,
  };
}
