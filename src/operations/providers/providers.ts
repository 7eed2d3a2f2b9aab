import type { ProviderId } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Spec } from '../../model/spec.ts';
import { containersProvider } from './containers.ts';
import { existingProvider } from './existing.ts';
import { machinesProvider } from './machines.ts';
import type { NodeProvider } from './provider.ts';

const PROVIDERS: Record<ProviderId, NodeProvider> = {
  machines: machinesProvider,
  containers: containersProvider,
  existing: existingProvider,
};

export function getProvider({ distro }: Pick<Spec, 'distro'>): NodeProvider {
  return PROVIDERS[DISTROS[distro].provider];
}
