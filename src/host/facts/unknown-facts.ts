import { type Facts, TOOLS } from '../../model/facts.ts';
import { type FactsDraft, keyed, settle, Unknown } from './draft.ts';
import { MODULES, SYSCTLS } from './kernel-names.ts';

/** Builds a draft in which every fact is unknown. Spreading known facts over it preserves this order of keys. */
export function unknownDraft(reason: string): FactsDraft {
  const unknown = new Unknown(reason);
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
    modules: keyed(MODULES, () => unknown),
    missingModules: unknown,
    missingKernelOptions: unknown,
    sysctls: keyed(SYSCTLS, () => unknown),
    services: unknown,
    network: { address: unknown, addresses: unknown, listening: unknown, routes: unknown },
    dns: { servers: unknown, upstream: unknown },
    proxy: unknown,
    engines: unknown,
    tools: keyed(TOOLS, () => ({ installed: unknown, version: unknown })),
    missingPrograms: unknown,
    cniPlugins: unknown,
    clusters: unknown,
    leftovers: { found: unknown, closed: unknown },
    kubeContext: unknown,
  };
}

export function unknownFacts(reason: string): Facts {
  return settle(unknownDraft(reason));
}
