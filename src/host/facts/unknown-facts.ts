import { type Facts, TOOLS } from '../../model/facts.ts';
import { buildRecord, type FactsDraft, finishDraft, UnknownFact } from './draft.ts';
import { MODULES, SYSCTLS } from './kernel-names.ts';

/** Builds a draft in which every fact is unknown. Spreading known facts over it preserves this order of keys. */
export function buildUnknownDraft(reason: string): FactsDraft {
  const unknown = new UnknownFact(reason);
  return {
    formatVersion: 1,
    hostname: unknown,
    identity: { machineId: unknown, productUuid: unknown, mac: unknown },
    os: {
      id: unknown,
      versionId: unknown,
      name: unknown,
      family: unknown,
      variant: unknown,
      immutable: unknown,
      packageManager: unknown,
      raspberryPi: unknown,
      wsl: unknown,
      container: unknown,
    },
    arch: unknown,
    kernel: unknown,
    init: unknown,
    user: { name: unknown, root: unknown },
    selinux: { mode: unknown, configured: unknown, policyPackages: unknown },
    apparmor: { enabled: unknown, parser: unknown },
    seccomp: unknown,
    cgroups: { version: unknown, controllers: unknown },
    swapMiB: unknown,
    cpus: unknown,
    memoryMiB: unknown,
    diskFreeMiB: unknown,
    firewall: unknown,
    iptables: { flavour: unknown, version: unknown },
    modules: buildRecord(MODULES, () => unknown),
    missingModules: unknown,
    missingKernelOptions: unknown,
    sysctls: buildRecord(SYSCTLS, () => unknown),
    services: unknown,
    network: { address: unknown, addresses: unknown, listening: unknown, routes: unknown, ipv6: unknown },
    dns: { servers: unknown, upstream: unknown },
    proxy: unknown,
    engines: unknown,
    tools: buildRecord(TOOLS, () => ({ installed: unknown, version: unknown })),
    missingPrograms: unknown,
    cniPlugins: unknown,
    clusters: unknown,
    leftovers: { found: unknown, closed: unknown },
    kubeContext: unknown,
  };
}

export function buildUnknownFacts(reason: string): Facts {
  return finishDraft(buildUnknownDraft(reason));
}
