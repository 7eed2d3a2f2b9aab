import type { Distro } from '../../distros/distro.ts';
import type { HostPorts, Lock, Network, Node } from '../../model/cluster.ts';
import { engineOf, type Facts } from '../../model/facts.ts';
import { rangesInUse } from '../../model/ranges-in-use.ts';
import type { Spec } from '../../model/spec.ts';
import { overlap } from '../../util/cidr.ts';

const sixteens = (first: number, from: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${first}.${from + index}.0.0/16`);

// Docker takes 172.17 and up as it needs them, so that block comes late and from its top.
const SPARE_RANGES = [...sixteens(10, 44, 200), ...sixteens(172, 20, 12).reverse(), ...sixteens(100, 64, 64)];

/** The spec's ranges, else the lock's, else the distribution's usual ones or the first that the hosts leave free. */
export function resolveNetwork(
  spec: Spec,
  distro: Distro,
  nodes: Node[],
  lock?: Lock,
): { network: Network; reason?: string } {
  const given = { ...lock?.network, ...spec.network };
  const taken = distro.provider === 'existing' ? [] : rangesInUse(nodes, spec.api?.endpoint);
  for (const cidr of Object.values(given)) taken.push({ cidr, what: `the range ${cidr}` });
  const reasons: string[] = [];
  const choose = (key: keyof Network): string => {
    const usual = distro.config.defaultNetwork[key];
    const clash = given[key] === undefined ? taken.find(({ cidr }) => overlap(cidr, usual)) : undefined;
    const spare = clash && SPARE_RANGES.find((range) => !taken.some(({ cidr }) => overlap(cidr, range)));
    if (clash && spare) reasons.push(`the usual ${usual} overlaps ${clash.what}`);
    const cidr = given[key] ?? spare ?? usual;
    taken.push({ cidr, what: `the range ${cidr}` });
    return cidr;
  };
  const network = { podCidr: choose('podCidr'), serviceCidr: choose('serviceCidr') };
  const isLocked = network.podCidr === lock?.network.podCidr && network.serviceCidr === lock.network.serviceCidr;
  return { network, reason: isLocked ? lock.reasons.network : reasons[0] };
}

const WEB_PORTS: HostPorts = { http: 80, https: 443 };

const FIRST_UNPRIVILEGED_PORT = 1024;

/** What publishes the ports of a rootless engine, of any engine on macOS, and of Podman's machine runs as the user. */
function canPublishLowPorts(facts: Facts | null): boolean {
  const engine = engineOf(facts);
  const isPodmanMachine = engine?.name === 'podman' && engine.separateKernel === true;
  return facts?.os.family !== 'macos' && engine?.rootless !== true && !isPodmanMachine;
}

/** Only a port mapping can move: on a machine of its own, an ingress has 80 and 443. */
export function resolveIngressPorts(distro: Distro, { facts }: Node, lock?: Lock, isInstalled = false): HostPorts {
  if (distro.provider !== 'containers') return WEB_PORTS;
  const mayBeLow = canPublishLowPorts(facts);
  // The lock may come from another machine. A running cluster has its ports, whatever let it take them.
  if (lock?.ingress && (isInstalled || mayBeLow || lock.ingressPorts.http >= FIRST_UNPRIVILEGED_PORT))
    return lock.ingressPorts;
  const busy = new Set(facts?.network.listening?.filter(({ protocol }) => protocol === 'tcp').map(({ port }) => port));
  const high = Array.from({ length: 100 }, (_, index) => ({ http: 8080 + index, https: 8443 + index }));
  const candidates = mayBeLow ? [WEB_PORTS, ...high] : high;
  return candidates.find(({ http, https }) => !busy.has(http) && !busy.has(https)) ?? WEB_PORTS;
}
