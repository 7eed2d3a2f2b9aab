import { parseMinor } from '../../catalog/versions.ts';
import type { Distro } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Lock, Node, Release } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { listIpv6Addresses, resolveOwnAddress } from '../../model/ranges-in-use.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { LOCAL } from '../../model/spec.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import type { PlanInput } from '../input.ts';
import { isImpossible, type PredictedPitfall, predictAll } from '../predict.ts';
import { resolveAddons } from './addons.ts';
import { resolveIngressPorts, resolveNetwork } from './network.ts';
import { resolveOptionalAddons } from './optional-addons.ts';
import { isLockUninstallable, reportPaidRelease } from './paid-release.ts';
import { resolvePodSecurityLevel } from './pod-security-level.ts';
import { resolveUserCharts } from './user-charts.ts';

/** `cluster` is `null` if the spec names something that is not available. */
export interface ResolvedCluster {
  cluster: Cluster | null;
  predictions: PredictedPitfall[];
}

function reportUnavailable(id: string, message: string): ResolvedCluster {
  return { cluster: null, predictions: [{ id, prediction: { kind: 'impossible', message, fix: '' } }] };
}

function resolveNodes({ spec, facts, probedNow }: PlanInput, distro: Distro): [Node, ...Node[]] {
  const nodes = listSpecNodes(spec).map((node): Node => {
    const stored = facts?.get(node.name);
    const hostFacts = stored && resolveOwnAddress(stored, spec.api?.vip);
    const host = distro.provider === 'containers' ? (node.host ?? LOCAL) : node.host;
    return {
      ...node,
      host,
      isProbedNow: probedNow?.has(node.name),
      facts: hostFacts === undefined ? null : (distro.nodes.getKernelFacts?.(hostFacts) ?? hostFacts),
    };
  });
  return nodes.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')) as [Node, ...Node[]];
}

function resolveForRelease(
  input: PlanInput,
  distro: Distro,
  lock: Lock | undefined,
  release: Release,
): ResolvedCluster {
  const { spec } = input;
  const nodes = resolveNodes(input, distro);
  const mayUseSelinux = nodes.some((node) => mayHaveSelinux(node.facts));
  const { addons, predictions } = resolveAddons({ input, distro, release, lock }, mayUseSelinux);
  if (addons === undefined) return { cluster: null, predictions };
  const optional = resolveOptionalAddons({ input, distro, release, lock }, nodes[0]);
  if (optional.addons === undefined) return { cluster: null, predictions: [...predictions, ...optional.predictions] };
  const { network, reason } = resolveNetwork(spec, distro, nodes, lock);
  if (network.ipv6 !== undefined && distro.provider === 'machines')
    for (const node of nodes) node.ipv6Addresses = listIpv6Addresses(node);
  const cluster: Cluster = {
    formatVersion: 1,
    distro: distro.id,
    release,
    ...addons,
    bringsOwnCni: spec.cni === 'none',
    addons: optional.addons,
    charts: resolveUserCharts(input, lock),
    ingressPorts: resolveIngressPorts(distro, nodes[0], lock, input.installed),
    network,
    reasons: { kubernetes: release === lock?.release ? lock.reasons.kubernetes : undefined, network: reason },
    context: distro.provider === 'existing' ? (spec.context ?? lock?.context) : undefined,
    name: spec.name ?? distro.id,
    isVersionUnknown: distro.provider === 'existing' && spec.kubernetes === undefined,
    podSecurity: resolvePodSecurityLevel(input),
    api: { endpoint: spec.api?.endpoint ?? spec.api?.vip, vip: spec.api?.vip, sans: spec.api?.sans ?? [] },
    mounts: (spec.mounts ?? []).map((mount) => ({
      ...mount,
      isFile: input.userFiles?.mountIsFile.get(mount.path) ?? false,
    })),
    files: (spec.files ?? []).map(({ mode = '0600', ...file }) => ({
      ...file,
      // A file into which a secret is filled is always private.
      mode: hasReferences(input.userFiles?.nodeFiles.get(file.from) ?? '') ? 0o600 : Number.parseInt(mode, 8),
    })),
    firewall: { allow: spec.firewall?.allow ?? [] },
    nodeRanges: [spec.network?.nodeCidr ?? []].flat(),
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
    predictions: [...predictions, ...reportPaidRelease(input, distro, release), ...predictAll(cluster, distro)],
  };
}

/**
 * Lists the releases that the spec's version allows, best first. A tag comes from the catalog, the lock or the spec,
 * and is never guessed.
 */
function listCandidateReleases(input: PlanInput, distro: Distro, lock: Lock | undefined): readonly Release[] {
  const requested = input.spec.kubernetes;
  const isExact = requested?.startsWith('v') === true;
  const fits = ({ minor, tag }: Release): boolean => {
    if (requested === undefined) return true;
    return isExact ? tag === requested || tag?.split(/[+-]/)[0] === requested : minor === parseMinor(requested);
  };
  const isLocked = lock !== undefined && fits(lock.release) && (lock.release.exact === true) === isExact;
  if (isLocked && !isLockUninstallable(input, lock.release)) return [lock.release];
  const inCatalog = distro.releases.filter(fits);
  const releases =
    inCatalog.length > 0 || requested === undefined
      ? inCatalog
      : [distro.findUnlistedRelease?.(requested) ?? []].flat();
  return isExact ? releases.slice(0, 1).map((release) => ({ ...release, exact: true })) : releases;
}

function findReasonToAvoid({ predictions }: ResolvedCluster): string | undefined {
  const objection = predictions.find(
    ({ prediction }) => prediction.reasonToAvoidRelease !== undefined || prediction.kind === 'impossible',
  );
  return objection && (objection.prediction.reasonToAvoidRelease ?? 'later versions do not work with these settings');
}

/** Fills in every default. If several releases are possible, it picks the newest that suits the hosts and add-ons. */
export function resolve(input: PlanInput): ResolvedCluster {
  const { spec } = input;
  const distro = DISTROS[spec.distro];
  const lock = input.lock?.distro === spec.distro ? input.lock : undefined;
  const tried: ResolvedCluster[] = [];
  for (const release of listCandidateReleases(input, distro, lock)) {
    const resolved = resolveForRelease(input, distro, lock, release);
    if (findReasonToAvoid(resolved) === undefined) {
      const rejected = tried.at(-1);
      if (rejected && resolved.cluster && !resolved.cluster.isVersionUnknown) {
        resolved.cluster.reasons.kubernetes = findReasonToAvoid(rejected);
      }
      return resolved;
    }
    if (resolved.predictions.some(({ prediction }) => prediction.hasNoAlternative)) return resolved;
    tried.push(resolved);
  }
  const message = `${distro.label} has no release ${spec.kubernetes} that kubeusher can set up.`;
  return (
    tried.find(({ predictions }) => !predictions.some(isImpossible)) ??
    tried[0] ??
    reportUnavailable('release-unavailable', message)
  );
}
