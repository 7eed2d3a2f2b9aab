import { findContainerdRequirement, isUnusableContainerd } from '../../catalog/containerd.ts';
import { findSuppliedContainerd } from '../../distros/kubeadm/install.ts';
import { type Cluster, formatMinor, type Node } from '../../model/cluster.ts';
import { joinAdvice } from '../helpers/advice.ts';
import { predictOnEachMachine } from '../helpers/hosts.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictOnNode(cluster: Cluster, node: Node): Prediction | undefined {
  const { minor } = cluster.release;
  const need = `Kubernetes ${formatMinor(minor)} needs ${findContainerdRequirement(minor).wanted}`;
  const installed = node.facts?.containerd ?? undefined;
  const isUnusable = installed !== undefined && isUnusableContainerd(installed, minor);
  const supplied = findSuppliedContainerd(cluster, node);
  if (supplied !== undefined && isUnusableContainerd(supplied, minor) && (isUnusable || installed === 'none'))
    return {
      kind: 'fixable',
      message: `${need}, but the artifacts have ${supplied}.`,
      fix: 'Get another archive from https://github.com/containerd/containerd/releases',
    };
  if (!isUnusable) return undefined;
  const message = `${need}, but the host has ${installed}.`;
  // Only the records on the node, which need root to read, show who installed containerd.
  if (cluster.installed)
    return {
      kind: 'risk',
      message,
      fix: 'An upgrade replaces containerd if kubeusher installed it and nothing else uses it. Otherwise apply stops before it drains a node, and you must replace containerd yourself.',
    };
  return {
    kind: 'fixable',
    message,
    fix: 'kubeusher does not replace a containerd that it did not install. Replace or remove it, or choose another Kubernetes version.',
    reasonToAvoidRelease: "later versions need a newer containerd than the host's",
  };
}

export const containerdVersionUnusable: Pitfall = {
  id: 'containerd-version-unusable',
  title: "The kubelet cannot use the host's containerd version, such as any 1.x from Kubernetes 1.38",
  sources: [
    'https://github.com/kubernetes/enhancements/tree/master/keps/sig-node/4033-group-driver-detection-over-cri',
    'https://github.com/kubernetes/kubeadm/issues/3229',
    'https://github.com/containerd/containerd/blob/main/RELEASES.md',
  ],
  distros: ['kubeadm'],
  predict: (cluster, distro) => predictOnEachMachine(cluster, distro, (_, node) => predictOnNode(cluster, node)),
  logSignature: {
    patterns: [
      { pattern: /This host has containerd \S{1,40}, and this Kubernetes needs containerd/, confidence: 'certain' },
      // Up to 1.37 kubeadm prints the same as a warning, and the kubelet runs.
      { pattern: /\[ERROR ContainerRuntimeVersion\]: You must update your container runtime/, confidence: 'certain' },
    ],
    cause: "The kubelet cannot use the host's release of containerd.",
    why: 'From 1.38 the kubelet asks the runtime for the cgroup driver, which containerd reports only from 2.0. From 1.26 the kubelet needs containerd 1.6, and before 1.23 it cannot use containerd 2.',
    fix: joinAdvice(
      'Install the version that the log line asks for, and restart containerd. If the host has Docker, first check that Docker supports that version.',
      '$ containerd --version',
    ),
  },
};
