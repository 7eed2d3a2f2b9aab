import { getAddon } from '../../addons/addons.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const ingressPortClash: Pitfall = {
  id: 'ingress-port-clash',
  title: 'A second ingress controller conflicts with the bundled one over ports 80 and 443',
  sources: ['https://github.com/k3s-io/k3s/issues/1969', 'https://github.com/k3d-io/k3d/issues/104'],
  predict(cluster, distro): Prediction[] {
    const { ingress } = cluster;
    const own = ingress === null || ingress.bundled ? undefined : distro.addons.disableBundledIngress?.(cluster);
    if (ingress === null || own === undefined) return [];
    const { label } = getAddon(ingress.name);
    return [
      {
        kind: 'prevented',
        message: `${label} would conflict with ${distro.label}'s bundled ${own.label} over ports 80 and 443.`,
        resolution: `Disabled ${distro.label}'s bundled ${own.label}, so that ${label} can use ports 80 and 443.`,
        fix: `To use ${own.label} instead, change ingress in the spec.`,
        remedy: { reason: `${label} needs ports 80 and 443.`, changes: () => own.changes },
      },
    ];
  },
  logSignature: {
    // A rolling update logs the same while it waits for the old pod to stop.
    patterns: [{ pattern: /didn't have free ports for the requested pod ports/, unless: /Successfully assigned/ }],
    cause: 'Another pod already uses the host ports that this pod asks for.',
    why: "A node gives each host port to one pod. k3s's load balancer takes one for each port of a LoadBalancer Service, and its Traefik has 80 and 443.",
    fix: 'Run only one ingress controller, and choose it with ingress in the spec. For any other pod, change its port or run no more replicas than nodes. List what may be using the port:\n$ kubectl get daemonsets,services --all-namespaces',
  },
};
