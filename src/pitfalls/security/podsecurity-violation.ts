import { mechanismOf } from '../../addons/pod-security.ts';
import { systemNamespaces } from '../../distros/common/pod-security.ts';
import { since } from '../../distros/common/releases.ts';
import { disables } from '../../distros/rancher/config.ts';
import { type Cluster, releaseName } from '../../model/cluster.ts';
import { listed } from '../../util/text.ts';
import { advice } from '../helpers/advice.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

/** Early releases of k3s run a load balancer's pods, which have host ports, in the namespace of its Service. */
function predictServiceLb({ distro, release, podSecurity, config }: Cluster): Forecast[] {
  if (distro !== 'k3s' || podSecurity === 'privileged' || disables(config, 'servicelb')) return [];
  if (since(release, 'v1.23.8', 'v1.24.2')) return [];
  return [
    {
      outlook: 'risk',
      message: `Under ${podSecurity}, k3s ${releaseName(release)} gives no address to a LoadBalancer Service outside the system's namespaces.`,
      fix: 'Reach your apps through the ingress, which is not affected, or use the newest release of 1.23 or later.',
    },
  ];
}

export const podsecurityViolation: Pitfall = {
  id: 'podsecurity-violation',
  title: "Pod Security admission refuses the cluster's own pods, mirror pods included",
  sources: [
    'https://github.com/rancher/cluster-api-provider-rke2/issues/457',
    'https://github.com/k3s-io/k3s/issues/5631',
  ],
  predict(cluster, distro): Forecast[] {
    if (mechanismOf(cluster) !== 'psa') return predictServiceLb(cluster);
    if (distro.provider === 'existing') {
      const message = `${cluster.podSecurity} is enforced in the namespace default only: a level for all namespaces is a setting of the API server.`;
      return [{ outlook: 'note', message, fix: 'Give your other namespaces the same labels.' }];
    }
    const exempt = systemNamespaces(cluster, distro);
    return [
      {
        outlook: 'prevented',
        message: `Under ${cluster.podSecurity}, the cluster's own pods would be refused.`,
        fix: `Only ${listed(exempt)} ${exempt.length > 1 ? 'are' : 'is'} exempt.`,
      },
      ...predictServiceLb(cluster),
    ];
  },
  signs: {
    patterns: [
      { pattern: /violates PodSecurity "?(?<level>baseline|restricted)/, telling: 'certain' },
      /is forbidden: violates PodSecurity/,
      // A warning when a workload is applied. Its pods are refused only if that level is enforced too.
      {
        pattern: /would violate PodSecurity "?(?<level>baseline|restricted)/,
        unless: /audit-violations/,
        within: 0,
        telling: 'weak',
      },
    ],
    cause: "A pod asks for more than its namespace's Pod Security level allows.",
    why: "The level comes from the namespace's label, or else from the API server's default, which RKE2's CIS profile sets to restricted. A workload is accepted all the same, and only its pods are refused.",
    fix: ({ captured: { level = 'restricted' } }) =>
      advice(
        'Change what the line names. This lists all that the level refuses in your files:',
        `$ kubeusher audit PATH --level ${level}`,
        'If the pod needs it, as those of a CNI or a storage driver do, give its namespace the level that admits it:',
        `$ kubectl label --overwrite namespace NAMESPACE pod-security.kubernetes.io/enforce=${level === 'baseline' ? 'privileged' : 'baseline'}`,
      ),
  },
};
