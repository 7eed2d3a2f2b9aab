import { isAtLeast } from '../../catalog/versions.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import { getListAt } from '../../model/spec.ts';
import { findNodeKind } from './paths.ts';

export const SYSTEM_VERIFICATION = 'SystemVerification';
export const FIRST_TO_REFUSE_CGROUP_V1 = 35;

/** Each Enterprise Linux release keeps one kernel version, so the kernel can be inferred if it was not probed. */
const ENTERPRISE_KERNELS: Record<string, string> = { 7: '3.10', 8: '4.18.el8' };

export function findKernel({ kernel, os }: Facts): string | null {
  return kernel ?? (os.family === 'redhat' ? (ENTERPRISE_KERNELS[os.versionId?.split('.')[0] ?? ''] ?? null) : null);
}

export function needsCgroupV1({ release }: Cluster, { facts }: Node): boolean {
  return facts?.cgroups.version === 1 && release.minor >= FIRST_TO_REFUSE_CGROUP_V1;
}

/** kubeadm 1.32 and 1.33 have system-validators 1.9, for which a kernel before 4.19 is an error. Later ones only warn. */
export function refusesKernel({ release: { minor } }: Cluster, { facts }: Node): boolean {
  const kernel = facts && findKernel(facts);
  return (minor === 32 || minor === 33) && kernel !== null && !isAtLeast(kernel, '4.19');
}

/** An upgrade repeats this check of the host, and does not read the `ignorePreflightErrors` of `init` or `join`. */
export function ignoresSystemVerification(cluster: Cluster, node: Node): boolean {
  const ignored = [cluster, node].flatMap(({ config }) =>
    getListAt(config, findNodeKind(cluster, node), 'nodeRegistration', 'ignorePreflightErrors'),
  );
  const isIgnoredByUser = ignored.some((name) => /^(all|SystemVerification)$/i.test(String(name)));
  // Older releases do not run the check in an upgrade, and the oldest refuse the flag.
  return (
    (isIgnoredByUser && cluster.release.minor >= 32) || needsCgroupV1(cluster, node) || refusesKernel(cluster, node)
  );
}
