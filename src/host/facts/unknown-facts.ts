import { type Facts, TOOLS } from '../../model/facts.ts';
import { type FactsDraft, keyed, settle, Unknown } from './draft.ts';
import { MODULES, SYSCTLS } from './kernel-names.ts';

/** Every fact unknown. Spreading known ones over it keeps this order of keys. */
export function unknownDraft(reason: string): FactsDraft {
  const gap = new Unknown(reason);
  return {
    formatVersion: 1,
    hostname: gap,
    identity: { machineId: gap, productUuid: gap, mac: gap },
    os: {
      id: gap,
      versionId: gap,
      name: gap,
      family: gap,
      variant: gap,
      immutable: gap,
      packageManager: gap,
      raspberryPi: gap,
      wsl: gap,
      container: gap,
    },
    arch: gap,
    kernel: gap,
    init: gap,
    user: { name: gap, root: gap },
    selinux: { mode: gap, configured: gap, policyPackages: gap },
    apparmor: { enabled: gap, parser: gap },
    seccomp: gap,
    cgroups: { version: gap, controllers: gap },
    swapMiB: gap,
    cpus: gap,
    memoryMiB: gap,
    diskFreeMiB: gap,
    firewall: gap,
    iptables: { flavour: gap, version: gap },
    modules: keyed(MODULES, () => gap),
    missingModules: gap,
    missingKernelOptions: gap,
    sysctls: keyed(SYSCTLS, () => gap),
    services: gap,
    network: { address: gap, addresses: gap, listening: gap, routes: gap },
    dns: { servers: gap, upstream: gap },
    proxy: gap,
    engines: gap,
    tools: keyed(TOOLS, () => ({ installed: gap, version: gap })),
    missingPrograms: gap,
    cniPlugins: gap,
    clusters: gap,
    leftovers: { found: gap, closed: gap },
    kubeContext: gap,
  };
}

export function unknownFacts(reason: string): Facts {
  return settle(unknownDraft(reason));
}
