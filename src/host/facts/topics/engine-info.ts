import { getValueAt } from '../../../model/spec.ts';

/** What Docker's and Podman's `info` say, in common terms. What an engine leaves out is `undefined`. */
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
  /** Reached through a socket that may lead to another machine. */
  remote: boolean;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.slice(Math.max(0, text.indexOf('{'))));
  } catch {
    return undefined;
  }
}

const text = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);
const flag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined);

function count(value: unknown, unit = 1): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? Math.floor(value / unit) : undefined;
}

function cgroupVersion(value: unknown): 1 | 2 | undefined {
  return ([1, 2] as const).find((version) => String(value).replace(/^v/, '') === String(version));
}

export function dockerInfo(json: unknown, dockerHost: string): EngineInfo {
  const options = getValueAt(json, 'SecurityOptions');
  // Each is like `name=seccomp,profile=builtin`; an engine without any gives null.
  const names = (Array.isArray(options) ? options : []).map((option) => /^(?:name=)?(\w+)/.exec(String(option))?.[1]);
  const uses = (name: string): boolean | undefined => (options === undefined ? undefined : names.includes(name));
  return {
    version: text(getValueAt(json, 'ServerVersion')),
    rootless: uses('rootless'),
    selinux: uses('selinux'),
    apparmor: uses('apparmor'),
    cgroupVersion: cgroupVersion(getValueAt(json, 'CgroupVersion')),
    kernel: text(getValueAt(json, 'KernelVersion')),
    cpus: count(getValueAt(json, 'NCPU')),
    memoryMiB: count(getValueAt(json, 'MemTotal'), 1024 ** 2),
    hostname: text(getValueAt(json, 'Name')),
    desktop: /Docker Desktop|Docker for (Mac|Windows)/.test(String(getValueAt(json, 'OperatingSystem'))),
    remote: /^(ssh|tcp):/.test(dockerHost),
  };
}

export function podmanInfo(json: unknown): EngineInfo {
  const host = getValueAt(json, 'host');
  return {
    version: text(getValueAt(json, 'version', 'Version')),
    rootless: flag(getValueAt(host, 'security', 'rootless') ?? getValueAt(host, 'rootless')),
    selinux: flag(getValueAt(host, 'security', 'selinuxEnabled')),
    apparmor: flag(getValueAt(host, 'security', 'apparmorEnabled')),
    cgroupVersion: cgroupVersion(getValueAt(host, 'cgroupVersion')),
    kernel: text(getValueAt(host, 'kernel')),
    cpus: count(getValueAt(host, 'cpus')),
    memoryMiB: count(getValueAt(host, 'memTotal'), 1024 ** 2),
    hostname: text(getValueAt(host, 'hostname')),
    desktop: false,
    remote: getValueAt(host, 'serviceIsRemote') === true,
  };
}
