import { isDeepStrictEqual } from 'node:util';
import type { Distro } from '../../distros/distro.ts';
import {
  type HostPorts,
  type Lock,
  listRanges,
  type Network,
  type Node,
  RANGE_KEYS,
  type Ranges,
} from '../../model/cluster.ts';
import { type Facts, findEngine } from '../../model/facts.ts';
import { describeNodeRanges, listRangesInUse } from '../../model/ranges-in-use.ts';
import type { Spec } from '../../model/spec.ts';
import { overlap } from '../../util/cidr.ts';

const listSlash16Ranges = (first: number, from: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${first}.${from + index}.0.0/16`);

// Docker allocates 172.17 and up as it needs them, so that block is tried after 10.x and from the top down.
const SPARE_RANGES = [
  ...listSlash16Ranges(10, 44, 200),
  ...listSlash16Ranges(172, 20, 12).reverse(),
  ...listSlash16Ranges(100, 64, 64),
];

/** The first of each are the ranges that k3s and RKE2 use by default. */
const listIpv6Ranges = (key: keyof Ranges): string[] =>
  Array.from({ length: 20 }, (_, index) =>
    key === 'podCidr' ? `fd00:${42 + 2 * index}::/56` : `fd00:${43 + 2 * index}::/112`,
  );

/** Whether the spec gives an IPv6 range, or leaves all ranges to a lock that has one. */
export function asksForDualStack(spec: Spec, lock: Lock | undefined): boolean {
  const given = RANGE_KEYS.map((key) => [spec.network?.[key] ?? []].flat());
  return given.flat().length === 0 ? lock?.network.ipv6 !== undefined : given.some(({ length }) => length > 1);
}

/**
 * Uses the spec's ranges, or else the lock's, or else the distribution's defaults. A default that overlaps a network of
 * the hosts is replaced by the first free spare range.
 */
export function resolveNetwork(
  spec: Spec,
  distro: Distro,
  nodes: Node[],
  lock?: Lock,
): { network: Network; reason?: string } {
  const findPinned = (key: keyof Ranges, family: 0 | 1): string | undefined =>
    [spec.network?.[key] ?? []].flat()[family] ?? (lock && listRanges(lock.network, key)[family]);
  const taken = distro.provider === 'existing' ? [] : listRangesInUse(nodes, spec.api?.vip ?? spec.api?.endpoint);
  taken.push(...describeNodeRanges([spec.network?.nodeCidr ?? []].flat()));
  for (const cidr of RANGE_KEYS.flatMap((key) => [findPinned(key, 0) ?? [], findPinned(key, 1) ?? []].flat()))
    taken.push({ cidr, description: `the range ${cidr}` });
  const reasons: string[] = [];
  const choose = (key: keyof Ranges, family: 0 | 1): string => {
    const pinned = findPinned(key, family);
    const [defaultRange = '', ...spares] =
      family === 0 ? [distro.config.defaultNetwork[key], ...SPARE_RANGES] : listIpv6Ranges(key);
    const clash = pinned === undefined ? taken.find(({ cidr }) => overlap(cidr, defaultRange)) : undefined;
    const spare = clash && spares.find((range) => !taken.some(({ cidr }) => overlap(cidr, range)));
    if (clash && spare) reasons.push(`the usual ${defaultRange} overlaps ${clash.description}`);
    const cidr = pinned ?? spare ?? defaultRange;
    taken.push({ cidr, description: `the range ${cidr}` });
    return cidr;
  };
  const chooseBoth = (family: 0 | 1): Ranges => ({
    podCidr: choose('podCidr', family),
    serviceCidr: choose('serviceCidr', family),
  });
  const network: Network = { ...chooseBoth(0), ...(asksForDualStack(spec, lock) && { ipv6: chooseBoth(1) }) };
  const isLocked = lock !== undefined && isDeepStrictEqual(network, lock.network);
  return { network, reason: isLocked ? lock.reasons.network : reasons[0] };
}

export function listBusyTcpPorts(facts: Facts | null): Set<number> {
  return new Set(facts?.network.listening?.filter(({ protocol }) => protocol === 'tcp').map(({ port }) => port));
}

const WEB_PORTS: HostPorts = { http: 80, https: 443 };

const FIRST_UNPRIVILEGED_PORT = 1024;

/** A rootless engine, any engine on macOS, and a Podman machine publish ports from a process that runs as the user. */
function canPublishLowPorts(facts: Facts | null): boolean {
  const engine = findEngine(facts);
  const isPodmanMachine = engine?.name === 'podman' && engine.separateKernel === true;
  return facts?.os.family !== 'macos' && engine?.rootless !== true && !isPodmanMachine;
}

/** Only container nodes can map the ingress to other host ports. On a machine, an ingress always uses 80 and 443. */
export function resolveIngressPorts(distro: Distro, { facts }: Node, lock?: Lock, isInstalled = false): HostPorts {
  if (distro.provider !== 'containers') return WEB_PORTS;
  const canUseLowPorts = canPublishLowPorts(facts);
  // The lock may come from another machine, so its low ports may not be usable here. A running cluster keeps its ports.
  if (lock?.ingress && (isInstalled || canUseLowPorts || lock.ingressPorts.http >= FIRST_UNPRIVILEGED_PORT))
    return lock.ingressPorts;
  const busy = listBusyTcpPorts(facts);
  const high = Array.from({ length: 100 }, (_, index) => ({ http: 8080 + index, https: 8443 + index }));
  const candidates = canUseLowPorts ? [WEB_PORTS, ...high] : high;
  return candidates.find(({ http, https }) => !busy.has(http) && !busy.has(https)) ?? WEB_PORTS;
}
