import { parseMinor } from '../../src/catalog/versions.ts';
import type { Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { buildTestInput } from '../support/plans.ts';
import { isIngress, type Release } from './releases.ts';

/** One distribution for each way in which traffic reaches an ingress, because the values depend on that. */
export const DISTROS = ['existing', 'kubeadm', 'kind', 'k3s'] as const;
export type Distro = (typeof DISTROS)[number];

export const FACTS = buildHostFacts('debian-13');
const OLD_FACTS = buildHostFacts('debian-13', {
  cgroups: { version: 1 },
  engines: [buildEngine({ cgroupVersion: 1 })],
});

/** Old kubelets do not know cgroup v2, and new ones refuse v1. */
export const getFacts = ({ kubernetes }: Spec) => (parseMinor(kubernetes) < 25 ? OLD_FACTS : FACTS);
export const NODE_NAMES = { existing: 'only', kubeadm: 'only', kind: 'lab-control-plane', k3s: 'only' };

function listNodes(distro: Distro): Spec['nodes'] {
  if (distro === 'existing' || distro === 'kind') return undefined;
  // kubeadm taints a control plane once there is a worker. This one has no host, so it never joins.
  return [
    { name: NODE_NAMES[distro], role: 'control-plane', host: 'local', address: FACTS.network.address },
    { name: 'later', role: 'worker' },
  ];
}

/** On a cluster that kubeusher builds, an ingress needs a CNI, and a CNI's values depend on there being an ingress. */
export function makeSpec({ addon }: Release, distro: Distro, minor: number): Spec {
  const isBuilt = distro !== 'existing';
  const addons = isIngress(addon)
    ? { ingress: addon, ...(isBuilt && distro !== 'k3s' && { cni: 'flannel' }) }
    : { cni: addon, ...(isBuilt && { ingress: 'nginx' }) };
  return { ...makeBareSpec(distro, minor), ...addons };
}

export function makeBareSpec(distro: Distro, minor: number): Spec {
  return {
    name: 'lab',
    distro,
    kubernetes: `1.${minor}`,
    podSecurity: 'restricted',
    nodes: listNodes(distro),
    // Old minors have no packages that Debian accepts, but the in-memory host has the binaries already.
    ...(distro === 'kubeadm' && { skip: ['kubeadm-packages-unavailable'] }),
    timeouts: { step: '5m' },
  };
}

/**
 * The plan for a spec with this release of its add-on, or `undefined` if kubeusher would not install the add-on there.
 * A new folder gets the newest release for its Kubernetes, and only its lock can name another.
 */
export function planWith(release: Release, spec: Spec) {
  const key = isIngress(release.addon) ? 'ingress' : 'cni';
  const { cluster } = plan(buildTestInput(spec, getFacts(spec)));
  if (cluster?.[key]?.bundled !== false) return undefined;
  const lock = { ...cluster, [key]: { ...cluster[key], version: release.version, images: release.images } };
  return plan(buildTestInput(spec, getFacts(spec), { lock }));
}
