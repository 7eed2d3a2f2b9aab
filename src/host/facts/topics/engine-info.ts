import { valueAt } from '../../../model/spec.ts';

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
  const options = valueAt(json, 'SecurityOptions');
  // Each is like `name=seccomp,profile=builtin`; an engine without any gives null.
  const names = (Array.isArray(options) ? options : []).map((option) => /^(?:name=)?(\w+)/.exec(String(option))?.[1]);
  const uses = (name: string): boolean | undefined => (options === undefined ? undefined : names.includes(name));
  return {
    version: text(valueAt(json, 'ServerVersion')),
    rootless: uses('rootless'),
    selinux: uses('selinux'),
    apparmor: uses('apparmor'),
    cgroupVersion: cgroupVersion(valueAt(json, 'CgroupVersion')),
    kernel: text(valueAt(json, 'KernelVersion')),
    cpus: count(valueAt(json, 'NCPU')),
    memoryMiB: count(valueAt(json, 'MemTotal'), 1024 ** 2),
    hostname: text(valueAt(json, 'Name')),
    desktop: /Docker Desktop|Docker for (Mac|Windows)/.test(String(valueAt(json, 'OperatingSystem'))),
    remote: /^(ssh|tcp):/.test(dockerHost),
  };
}

export function podmanInfo(json: unknown): EngineInfo {
  const host = valueAt(json, 'host');
  return {
    version: text(valueAt(json, 'version', 'Version')),
    rootless: flag(valueAt(host, 'security', 'rootless') ?? valueAt(host, 'rootless')),
    selinux: flag(valueAt(host, 'security', 'selinuxEnabled')),
    apparmor: flag(valueAt(host, 'security', 'apparmorEnabled')),
    cgroupVersion: cgroupVersion(valueAt(host, 'cgroupVersion')),
    kernel: text(valueAt(host, 'kernel')),
    cpus: count(valueAt(host, 'cpus')),
    memoryMiB: count(valueAt(host, 'memTotal'), 1024 ** 2),
    hostname: text(valueAt(host, 'hostname')),
    desktop: false,
    remote: valueAt(host, 'serviceIsRemote') === true,
  };
}
