import { getAddon } from '../../addons/addons.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const ingressPortClash: Pitfall = {
  id: 'ingress-port-clash',
  title: 'A second ingress fights the bundled one for ports 80 and 443',
  sources: ['https://github.com/k3s-io/k3s/issues/1969', 'https://github.com/k3d-io/k3d/issues/104'],
  predict(cluster, distro): Forecast[] {
    const { ingress } = cluster;
    const own = ingress === null || ingress.bundled ? undefined : distro.addons.disableBundledIngress?.(cluster);
    if (ingress === null || own === undefined) return [];
    const { label } = getAddon(ingress.name);
    return [
      {
        outlook: 'prevented',
        message: `${label} would fight ${distro.label}'s own ${own.label} for ports 80 and 443.`,
        fix: `${own.label} is disabled.`,
        remedy: { reason: `${label} needs ports 80 and 443.`, changes: () => own.changes },
      },
    ];
  },
  signs: {
    // A rolling update waits like this for the old pod to go.
    patterns: [{ pattern: /didn't have free ports for the requested pod ports/, unless: /Successfully assigned/ }],
    cause: 'Another pod already holds the host ports that this one asks for.',
    why: "A node gives each host port to one pod. k3s's load balancer takes one for each port of a LoadBalancer Service, and its Traefik has 80 and 443.",
    fix: 'Run one ingress controller only: choose it with ingress in the spec. For any other pod, change its port or run no more replicas than nodes. These may hold the port:\n$ kubectl get daemonsets,services --all-namespaces',
  },
};
