import type { Facts } from '../../model/facts.ts';
import { dropPodAddresses } from '../../model/ranges-in-use.ts';
import { isMap } from '../../model/spec.ts';

/**
 * These facts change by the minute, depend on the user who reads them, or are changed by the cluster itself. The lock
 * stores what was decided from them.
 */
const VOLATILE_FACTS =
  /^(assumedFrom|unknown|diskFreeMiB|identity\.productUuid|network\.(addresses|listening|routes)|dns|clusters|leftovers|missing(Modules|Programs)|kubeContext|tools|proxy|modules\.(?!br_netfilter)|cniPlugins|containerd)/;

export interface FactChange {
  path: string;
  before: unknown;
  now: unknown;
}

function listLeaves(value: unknown, path: string): [string, unknown][] {
  if (!isMap(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => listLeaves(item, path === '' ? key : `${path}.${key}`));
}

function getStableFacts(
  { engines, network: { ipv6, ...rest }, ...facts }: Facts,
  isDualStack: boolean,
): Map<string, unknown> {
  // A home network may get a new IPv6 prefix every day, which only matters to a dual-stack cluster.
  const addresses = dropPodAddresses(ipv6?.addresses ?? []).map(({ address }) => address);
  const network = { ...rest, ipv6: isDualStack && ipv6 !== null ? { ...ipv6, addresses } : null };
  const byName = Object.fromEntries((engines ?? []).map(({ name, ...engine }) => [name, engine]));
  return new Map(listLeaves({ ...facts, network, ...byName }, '').filter(([path]) => !VOLATILE_FACTS.test(path)));
}

/** Lists the stable facts of a host that have changed. */
export function listFactChanges(stored: Facts, live: Facts, isDualStack: boolean): FactChange[] {
  const [before, now] = [getStableFacts(stored, isDualStack), getStableFacts(live, isDualStack)];
  return [...new Set([...before.keys(), ...now.keys()])]
    .map((path) => ({ path, before: before.get(path) ?? null, now: now.get(path) ?? null }))
    .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.now));
}
