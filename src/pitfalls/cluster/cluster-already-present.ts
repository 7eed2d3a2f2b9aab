import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const clusterAlreadyPresent: Pitfall = {
  id: 'cluster-already-present',
  title: 'The host already has a cluster, which an install would damage',
  sources: [
    'https://github.com/kubernetes-sigs/kind/blob/main/pkg/cluster/internal/create/create.go',
    'https://github.com/rancher/rke2/blob/master/install.sh',
  ],
  isUnskippable: true,
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ clusters }) => {
      const isShared = distro.provider === 'containers';
      const conflicting = clusters?.filter((other) =>
        isShared ? other.name === cluster.name : other.distro !== 'kind',
      );
      const other = conflicting?.find((present) => !cluster.installed || present.distro !== distro.id);
      if (other === undefined) return undefined;
      const what = isShared ? `a kind cluster named ${cluster.name}` : other.distro;
      return {
        kind: 'fixable',
        message: `This host already has ${what}, which this folder did not set up. kubeusher never installs over a cluster.`,
        fix: `${isShared ? 'Choose another name' : 'Uninstall that cluster first'}, or use the existing cluster with distro: existing.`,
      };
    }),
  logSignature: {
    patterns: [
      /node\(s\) already exist for a cluster with the name "(?<name>[^"]{1,70})"/,
      /install on host with existing (RKE2 RPMs|tarball installation)/,
    ],
    cause: 'The host already has a cluster that conflicts with this install.',
    why: 'kind counts stopped nodes too, and RKE2 cannot be installed from packages over its tarball, or the other way round.',
    fix: ({ distro, captured: { name } }) =>
      name !== undefined || distro === 'kind'
        ? `Choose another name, or delete that cluster and everything in it:\n$ kind delete cluster --name ${name ?? 'NAME'}`
        : 'Keep that cluster and use it with distro: existing, or uninstall it. For RKE2, set INSTALL_RKE2_METHOD to the method that installed it.',
  },
};
