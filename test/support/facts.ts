import { getTypicalFacts } from '../../src/host/facts/typical.ts';
import { type Engine, type Facts, TOOLS } from '../../src/model/facts.ts';
import { isMap } from '../../src/model/spec.ts';

export type Patch<T> = {
  [K in keyof T]?: T[K] extends unknown[] | null ? T[K] : T[K] extends object ? Patch<T[K]> : T[K];
};

function applyPatch(base: unknown, patch: unknown): unknown {
  if (!isMap(base) || !isMap(patch)) return patch;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, applyPatch(base[key], value)])),
  };
}

export function buildEngine(patch: Partial<Engine> = {}): Engine {
  const flags = { rootless: false, separateKernel: false, selinux: false, apparmor: false };
  return {
    name: 'docker',
    state: 'ready',
    version: '27.2.1',
    ...flags,
    cgroupVersion: 2,
    kernel: '6.8.0',
    cpus: 4,
    memoryMiB: 16000,
    ...patch,
  };
}

/** Builds the facts of an idle host with this OS, ample resources and every tool, as if it had been probed. */
export function buildHostFacts(os: string, patch: Patch<Facts> = {}): Facts {
  const { assumedFrom: _, ...typical } = getTypicalFacts(os) ?? {};
  const defaults: Patch<Facts> = {
    hostname: 'test-host',
    arch: 'amd64',
    user: { name: 'admin', root: false },
    cpus: 4,
    memoryMiB: 16000,
    swapMiB: 0,
    firewall: 'none',
    selinux: { policyPackages: [] },
    network: {
      address: '192.0.2.10',
      listening: [],
      routes: [
        { cidr: '0.0.0.0/0', device: 'eth0' },
        { cidr: '192.0.2.0/24', device: 'eth0' },
      ],
    },
    engines: [buildEngine({ selinux: getTypicalFacts(os)?.selinux.mode === 'enforcing' })],
    tools: Object.fromEntries(TOOLS.map((tool) => [tool, { installed: true, version: null }])),
    clusters: [],
  };
  return applyPatch(applyPatch(typical, defaults), patch) as Facts;
}
