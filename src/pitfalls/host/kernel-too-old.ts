import { ADDONS } from '../../addons/addons.ts';
import { atLeast } from '../../catalog/versions.ts';
import type { Distro } from '../../distros/distro.ts';
import { ignorePreflightCheck } from '../../distros/kubeadm/config.ts';
import { findKernel, refusesKernel, SYSTEM_VERIFICATION } from '../../distros/kubeadm/preflight.ts';
import { type Cluster, minorName } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import { onKnownMachines } from '../hosts.ts';
import type { Pitfall } from '../pitfall.ts';

/** The first release of each that asks for Linux 5.10. */
const NEEDS_5_10: Record<string, string> = { cilium: '1.18', calico: 'v3.29', canal: 'v3.29' };

/** The systems with an older kernel that Calico's requirements list as having what it needs. */
function isListedByCalico({ id, versionId }: Facts['os']): boolean {
  return (id === 'ubuntu' && atLeast(versionId ?? '', '20.04')) || (id === 'debian' && atLeast(versionId ?? '', '10'));
}

function demandOf(
  { cni, release }: Cluster,
  distro: Distro,
  kernel: string,
  { os }: Facts,
): { who: string; least: string } | undefined {
  const first = cni?.version === undefined ? undefined : NEEDS_5_10[cni.name];
  // Red Hat's 4.18 has what both need.
  const isBackported = kernel.includes('.el8') || (cni?.name !== 'cilium' && isListedByCalico(os));
  const ofCni = cni?.version &&
    first &&
    atLeast(cni.version, first) &&
    !isBackported && { who: `${ADDONS[cni.name].label} ${cni.version}`, least: '5.10' };
  // Until 1.31 kubeadm takes any kernel from 3.10, and `refusesKernel` covers the next two minors.
  const asks = distro.id !== 'kubeadm' || release.minor >= 34;
  const own = asks &&
    distro.requirements.minKernel !== undefined && { who: distro.label, least: distro.requirements.minKernel };
  return [own, ofCni].flatMap((demand) => demand || []).find(({ least }) => !atLeast(kernel, least));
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
      const demand = kernel === null ? undefined : demandOf(cluster, distro, kernel, facts);
      if (demand === undefined) return undefined;
      const other = demand.who === distro.label ? 'another distribution' : 'cni: default';
      return {
        outlook: 'risk',
        message: `${demand.who} asks for Linux ${demand.least} or later, and the host has ${kernel}.`,
        fix: `Use a newer system, or ${other}.`,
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
