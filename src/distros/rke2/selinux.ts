import type { Cluster, Node } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { asRoot } from '../../model/step.ts';
import { configured } from '../rancher/config.ts';
import { type Lookup, lookUpOnNode } from '../rancher/lookups.ts';

const PRINT_IS_LOADED = 'grep -qas rke2_service_db_t /sys/fs/selinux/policy && echo true || echo false';

/**
 * Whether the node has RKE2's policy when the service starts. With `selinux: true` the control plane's pods ask for
 * that policy's types, and the kernel refuses an unknown type even in permissive mode. `by-hand`: the step that
 * installs it is skipped, and the user may have loaded it.
 */
export function predictPolicy({ skip }: Cluster, { facts }: Node): 'present' | 'absent' | 'by-hand' {
  if (facts?.selinux.policyPackages?.includes('rke2-selinux')) return 'present';
  if (skip.includes('selinux-policy-rpm-missing')) return 'by-hand';
  const family = facts?.os.family;
  return family == null || family === 'redhat' || family === 'suse' ? 'present' : 'absent';
}

/** The value of `selinux`, where only the node can tell. */
export function lookUpSelinux(cluster: Cluster, node: Node): Lookup | undefined {
  const isWanted = mayHaveSelinux(node.facts) && !cluster.skip.includes('selinux-unused');
  return isWanted && predictPolicy(cluster, node) === 'by-hand' && configured(cluster, node, 'selinux') === undefined
    ? lookUpOnNode(node, 'selinux', asRoot('sh', '-c', PRINT_IS_LOADED))
    : undefined;
}
