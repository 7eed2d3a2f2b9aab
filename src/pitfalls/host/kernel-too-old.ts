import { listChosenAddons } from '../../addons/chosen.ts';
import { atLeast } from '../../catalog/versions.ts';
import type { Distro } from '../../distros/distro.ts';
import { ignorePreflightCheck } from '../../distros/kubeadm/config.ts';
import { findKernel, refusesKernel, SYSTEM_VERIFICATION } from '../../distros/kubeadm/preflight.ts';
import { type Cluster, minorName } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import { onKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

interface KernelDemand {
  who: string;
  least: string;
  /** The change of answers that would drop the demand. */
  instead: string;
}

function findUnmetDemand(cluster: Cluster, distro: Distro, kernel: string, { os }: Facts): KernelDemand | undefined {
  const ofAddons = listChosenAddons(cluster).flatMap(({ label, slot, version, hosts }) => {
    const least = version && hosts?.getMinKernel?.(version, kernel, os);
    return least ? { who: `${label} ${version}`, least, instead: `${slot}: default` } : [];
  });
  // Until 1.31 kubeadm takes any kernel from 3.10, and `refusesKernel` covers the next two minors.
  const least = distro.id !== 'kubeadm' || cluster.release.minor >= 34 ? distro.requirements.minKernel : undefined;
  const own = least ? [{ who: distro.label, least, instead: 'another distribution' }] : [];
  return [...own, ...ofAddons].find((demand) => !atLeast(kernel, demand.least));
}

export const kernelTooOld: Pitfall = {
  id: 'kernel-too-old',
  title: "The host's kernel is older than the distribution or the CNI asks for",
  sources: [
    'https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/known-issues.md',
    'https://github.com/kubernetes/system-validators/blob/main/validators/kernel_validator.go',
  ],
  predict: (cluster, distro) =>
    onKnownMachines(cluster, distro, (facts, node) => {
      const kernel = findKernel(facts);
      if (distro.id === 'kubeadm' && refusesKernel(cluster, node))
        return {
          outlook: 'risk',
          message: `kubeadm ${minorName(cluster.release.minor)} refuses a kernel before Linux 4.19, and the host has ${kernel}.`,
          fix: 'It is told to go on, as 1.34 and later do by themselves. For the long run, use a newer system.',
          remedy: {
            reason: "The host's kernel is older than 4.19.",
            changes: () => [ignorePreflightCheck(node, SYSTEM_VERIFICATION)],
          },
        };
      const demand = kernel === null ? undefined : findUnmetDemand(cluster, distro, kernel, facts);
      if (demand === undefined) return undefined;
      return {
        outlook: 'risk',
        message: `${demand.who} asks for Linux ${demand.least} or later, and the host has ${kernel}.`,
        fix: `Use a newer system, or ${demand.instead}.`,
      };
    }),
  signs: {
    patterns: [
      /kernel does not support cgroup namespaces/,
      { pattern: /unsupported kernel release|kernel release \S{1,80} is unsupported/, unless: /\[WARNING /, within: 0 },
    ],
    cause: "The host's kernel is too old.",
    why: 'kind needs cgroup namespaces, which Enterprise Linux 7 lacks, and kubeadm 1.32 and 1.33 refuse a kernel before 4.19.',
    fix: 'Use a newer system, or a virtual machine with one. The running kernel is:\n$ uname -r',
    follows: ['cgroup-v1-refused'],
  },
};
