import { minorOf } from '../../catalog/versions.ts';
import type { Distro } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Lock, Node, Release } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';
import { nodesOf } from '../../spec/layers.ts';
import type { PlanInput } from '../input.ts';
import { type Foreseen, isImpossible, predictAll } from '../predict.ts';
import { resolveAddons } from './addons.ts';
import { resolveLevel } from './level.ts';
import { resolveIngressPorts, resolveNetwork } from './network.ts';
import { isLockUninstallable, reportPaidRelease } from './paid-release.ts';

/** `cluster` is `null` when the answers name something that does not exist. */
export interface Resolved {
  cluster: Cluster | null;
  foreseen: Foreseen[];
}

function unavailable(id: string, message: string): Resolved {
  return { cluster: null, foreseen: [{ id, forecast: { outlook: 'impossible', message, fix: '' } }] };
}

function resolveNodes({ spec, facts, probedNow }: PlanInput, distro: Distro): [Node, ...Node[]] {
  const nodes = nodesOf(spec).map((node): Node => {
    const own = facts?.get(node.name);
    const host = distro.provider === 'containers' ? (node.host ?? LOCAL) : node.host;
    return {
      ...node,
      host,
      isProbedNow: probedNow?.has(node.name),
      facts: own === undefined ? null : (distro.nodes.getKernelFacts?.(own) ?? own),
    };
  });
  return nodes.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')) as [Node, ...Node[]];
}

function resolveWith(input: PlanInput, distro: Distro, lock: Lock | undefined, release: Release): Resolved {
  const { spec } = input;
  const nodes = resolveNodes(input, distro);
  const mayMeetSelinux = nodes.some((node) => mayHaveSelinux(node.facts));
  const { addons, foreseen } = resolveAddons({ input, distro, release, lock }, mayMeetSelinux);
  if (addons === undefined) return { cluster: null, foreseen };
  const { network, reason } = resolveNetwork(spec, distro, nodes, lock);
  const cluster: Cluster = {
    formatVersion: 1,
    distro: distro.id,
    release,
    ...addons,
    ingressPorts: resolveIngressPorts(distro, nodes[0], lock, input.installed),
    network,
    reasons: { kubernetes: release === lock?.release ? lock.reasons.kubernetes : undefined, network: reason },
    context: distro.provider === 'existing' ? (spec.context ?? lock?.context) : undefined,
    name: spec.name ?? distro.id,
    isVersionOpen: distro.provider === 'existing' && spec.kubernetes === undefined,
    podSecurity: resolveLevel(input),
    api: { endpoint: spec.api?.endpoint, sans: spec.api?.sans ?? [] },
    nodes,
    manifests: (spec.manifests ?? []).map((path) => ({ path, form: input.manifestForms?.get(path) ?? 'files' })),
    config: spec.config ?? {},
    skip: spec.skip ?? [],
    timeouts: spec.timeouts,
    proxy: spec.proxy,
    mirrors: spec.mirrors,
    artifacts: spec.artifacts,
    artifactFiles: spec.artifacts === undefined ? [] : (input.artifactFiles ?? []),
    workstation: input.workstation ?? null,
    installed: input.installed ?? false,
    hasAgentToken: input.hasAgentToken ?? true,
  };
  return {
    cluster,
    foreseen: [...foreseen, ...reportPaidRelease(input, distro, release), ...predictAll(cluster, distro)],
  };
}

/** The releases that the spec's version allows, best first. A tag is looked up or taken as given, never made up. */
function candidates(input: PlanInput, distro: Distro, lock: Lock | undefined): readonly Release[] {
  const asked = input.spec.kubernetes;
  const isExact = asked?.startsWith('v') === true;
  const fits = ({ minor, tag }: Release): boolean => {
    if (asked === undefined) return true;
    return isExact ? tag === asked || tag?.split(/[+-]/)[0] === asked : minor === minorOf(asked);
  };
  const isLocked = lock !== undefined && fits(lock.release) && (lock.release.exact === true) === isExact;
  if (isLocked && !isLockUninstallable(input, lock.release)) return [lock.release];
  const listed = distro.releases.filter(fits);
  const found = listed.length > 0 || asked === undefined ? listed : [distro.findUnlistedRelease?.(asked) ?? []].flat();
  return isExact ? found.slice(0, 1).map((release) => ({ ...release, exact: true })) : found;
}

function reasonToAvoid({ foreseen }: Resolved): string | undefined {
  const against = foreseen.find(({ forecast }) => forecast.avoid !== undefined || forecast.outlook === 'impossible');
  return against && (against.forecast.avoid ?? 'later ones do not work with these answers');
}

/** Fills in every default. With a choice of releases, it takes the newest that the hosts and add-ons suit. */
export function resolve(input: PlanInput): Resolved {
  const { spec } = input;
  const distro = DISTROS[spec.distro];
  const lock = input.lock?.distro === spec.distro ? input.lock : undefined;
  const tried: Resolved[] = [];
  for (const release of candidates(input, distro, lock)) {
    const resolved = resolveWith(input, distro, lock, release);
    if (reasonToAvoid(resolved) === undefined) {
      const passedOver = tried.at(-1);
      if (passedOver && resolved.cluster && !resolved.cluster.isVersionOpen) {
        resolved.cluster.reasons.kubernetes = reasonToAvoid(passedOver);
      }
      return resolved;
    }
    if (resolved.foreseen.some(({ forecast }) => forecast.isBeyondAnswers)) return resolved;
    tried.push(resolved);
  }
  const message = `${distro.label} has no release ${spec.kubernetes} that kubeusher can set up.`;
  return (
    tried.find(({ foreseen }) => !foreseen.some(isImpossible)) ??
    tried[0] ??
    unavailable('release-unavailable', message)
  );
}
