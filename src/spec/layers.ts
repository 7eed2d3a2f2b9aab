import { isDeepStrictEqual } from 'node:util';
import type { Network } from '../model/cluster.ts';
import { type AddonName, type DistroId, isMap, LOCAL, type NodeSpec, type Spec } from '../model/spec.ts';

function mergeLayer(base: unknown, override: unknown): unknown {
  if (!isMap(base) || !isMap(override)) return override ?? base ?? override;
  const keys = new Set([...Object.keys(base), ...Object.keys(override)]);
  const entries = [...keys].map((key) => [key, mergeLayer(base[key], override[key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Later layers win, key by key; a list is replaced whole. */
export function mergeSpecLayers(...layers: Partial<Spec>[]): Partial<Spec> {
  return layers.reduce((base, override) => mergeLayer(base, override) as Partial<Spec>, {});
}

/** Lists the nodes of a spec. The default is one control plane on the workstation. */
export function listSpecNodes(spec: Spec): NodeSpec[] {
  // The workstation's facts say nothing about the nodes of an existing cluster.
  const host = spec.distro === 'existing' ? {} : { host: LOCAL };
  return spec.nodes ?? [{ name: 'control-plane-1', role: 'control-plane', ...host }];
}

/**
 * Adds or removes workers without a host of their own until there are `count`, so repeating the flag changes nothing.
 */
export function setWorkerCount(spec: Spec, count: number): Spec {
  const host = spec.distro === 'kind' ? LOCAL : undefined;
  const isGeneratedWorker = (node: NodeSpec): boolean =>
    node.role === 'worker' && /^worker-\d+$/.test(node.name) && (node.host ?? host) === host && !node.address;
  const generated = listSpecNodes(spec).filter(isGeneratedWorker);
  const nodes = listSpecNodes(spec).filter((node) => !generated.slice(count).includes(node));
  const names = new Set(nodes.map((node) => node.name));
  for (let number = 1, missing = count - generated.length; missing > 0; number++) {
    if (names.has(`worker-${number}`)) continue;
    nodes.push({ name: `worker-${number}`, role: 'worker', ...(host && { host }) });
    missing--;
  }
  return { ...spec, nodes };
}

export function dropAddons(spec: Partial<Spec>, addons: readonly AddonName[]): Partial<Spec> {
  const kept = Object.entries(spec.addons ?? {}).filter(([key]) => !addons.some(({ name }) => name === key));
  return mergeSpecLayers({ ...spec, addons: kept.length === 0 ? undefined : Object.fromEntries(kept) });
}

/** Keeps the settings that mean the same in the new distribution. `oldDefaults` are the old one's default ranges. */
export function convertToDistro(
  spec: Partial<Spec>,
  distro: DistroId,
  oldDefaults: Network | undefined,
  addons: readonly AddonName[],
): Partial<Spec> {
  if (spec.distro === undefined || spec.distro === distro) return { ...spec, distro };
  const minor = spec.kubernetes?.replace(/^v(1\.\d+).*/, '$1');
  const { nodeCidr, ...ranges } = spec.network ?? {};
  const network = isDeepStrictEqual(ranges, oldDefaults) ? (nodeCidr ? { nodeCidr } : undefined) : spec.network;
  // Only kind has several nodes on one machine.
  const nodes = spec.nodes?.map(({ host, ...node }, index) =>
    host === undefined || (host === LOCAL && index > 0) ? node : { ...node, host },
  );
  // For an existing cluster, `privileged` only says that kubeusher sets no level.
  const podSecurity = spec.distro === 'existing' && spec.podSecurity === 'privileged' ? undefined : spec.podSecurity;
  const unusable = addons.filter(({ onlyOn }) => onlyOn?.distros.includes(distro) === false);
  // Only kind has mounts.
  const kept = { ...dropAddons(spec, unusable), mounts: undefined };
  return mergeSpecLayers({ ...kept, distro, kubernetes: minor, podSecurity, network, nodes });
}

/** Drops each node's `os`. In a preset it is only an example, which --os and --facts override. */
export function dropNodeOs(spec: Partial<Spec>): Partial<Spec> {
  return mergeSpecLayers({ ...spec, nodes: spec.nodes?.map(({ os: _, ...node }) => node) });
}
