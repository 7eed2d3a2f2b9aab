import { isDeepStrictEqual } from 'node:util';
import type { Network } from '../model/cluster.ts';
import { type DistroId, isMap, LOCAL, type NodeSpec, type Spec } from '../model/spec.ts';

function over(below: unknown, above: unknown): unknown {
  if (!isMap(below) || !isMap(above)) return above ?? below;
  const keys = new Set([...Object.keys(below), ...Object.keys(above)]);
  const entries = [...keys].map((key) => [key, over(below[key], above[key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Later layers win, key by key; a list is replaced whole. */
export function layered(...layers: Partial<Spec>[]): Partial<Spec> {
  return layers.reduce((below, above) => over(below, above) as Partial<Spec>, {});
}

/** The nodes of a spec, which by default are one control plane on this machine. */
export function nodesOf(spec: Spec): NodeSpec[] {
  // This machine says nothing about the nodes of a cluster that is already running.
  const host = spec.distro === 'existing' ? {} : { host: LOCAL };
  return spec.nodes ?? [{ name: 'control-plane-1', role: 'control-plane', ...host }];
}

/** Adds workers that have no host of their own until there are `count`, so the same flag twice gives the same nodes. */
export function withWorkers(spec: Spec, count: number): Spec {
  const host = spec.distro === 'kind' ? LOCAL : undefined;
  const isPlain = (node: NodeSpec): boolean =>
    node.role === 'worker' && /^worker-\d+$/.test(node.name) && (node.host ?? host) === host && !node.address;
  const plain = nodesOf(spec).filter(isPlain);
  const nodes = nodesOf(spec).filter((node) => !plain.slice(count).includes(node));
  const names = new Set(nodes.map((node) => node.name));
  for (let number = 1, missing = count - plain.length; missing > 0; number++) {
    if (names.has(`worker-${number}`)) continue;
    nodes.push({ name: `worker-${number}`, role: 'worker', ...(host && { host }) });
    missing--;
  }
  return { ...spec, nodes };
}

/** Keeps what means the same in the other distribution. `usual` are the first one's default ranges. */
export function withDistro(spec: Partial<Spec>, distro: DistroId, usual: Network | undefined): Partial<Spec> {
  if (spec.distro === undefined || spec.distro === distro) return { ...spec, distro };
  const minor = spec.kubernetes?.replace(/^v(1\.\d+).*/, '$1');
  const network = isDeepStrictEqual(spec.network, usual) ? undefined : spec.network;
  // Only kind has several nodes on one machine.
  const nodes = spec.nodes?.map(({ host, ...node }, index) =>
    host === undefined || (host === LOCAL && index > 0) ? node : { ...node, host },
  );
  // For an existing cluster, `privileged` only says that kubeusher sets no level.
  const podSecurity = spec.distro === 'existing' && spec.podSecurity === 'privileged' ? undefined : spec.podSecurity;
  return layered({ ...spec, distro, kubernetes: minor, podSecurity, network, nodes });
}

/** A preset's system is an example, which --os and --facts beat. */
export function withoutSystems(spec: Partial<Spec>): Partial<Spec> {
  return layered({ ...spec, nodes: spec.nodes?.map(({ os: _, ...node }) => node) });
}
