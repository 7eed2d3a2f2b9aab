import type { Cluster, Node } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { asRoot } from '../../model/step.ts';
import { getProbedFacts } from '../common/address.ts';
import { getRancherSetting } from '../rancher/config.ts';
import { lookUpOnNode, type NodeLookup } from '../rancher/lookups.ts';

/** Fails if the policy cannot be read, because printing `false` would turn confinement off on a running node. */
const PRINT_IS_LOADED =
  '[ -e /sys/fs/selinux/policy ] && grep -qa rke2_service_db_t /sys/fs/selinux/policy; case $? in 0) echo true ;; 1) echo false ;; *) exit 1 ;; esac';

/**
 * Whether the node is sure to have RKE2's policy when the service starts. With `selinux: true` the control plane's pods
 * ask for that policy's types, and the kernel refuses an unknown type even in permissive mode.
 */
export function willHavePolicy({ skip }: Cluster, { facts }: Node): boolean {
  if (facts?.selinux.policyPackages?.includes('rke2-selinux')) return true;
  const family = facts?.os.family;
  return !skip.includes('selinux-policy-rpm-missing') && (family == null || family === 'redhat' || family === 'suse');
}

/** Looks up the value of `selinux` on the node, if no step installs the policy but the user may have loaded it. */
export function lookUpSelinux(cluster: Cluster, node: Node): NodeLookup | undefined {
  // With assumed facts, the config should work as generated, with no placeholder to fill in.
  const mayBeLoaded = getProbedFacts(node) !== null || cluster.skip.includes('selinux-policy-rpm-missing');
  const isWanted = mayBeLoaded && mayHaveSelinux(node.facts) && !cluster.skip.includes('selinux-unused');
  return isWanted && !willHavePolicy(cluster, node) && getRancherSetting(cluster, node, 'selinux') === undefined
    ? lookUpOnNode(node, 'selinux', asRoot('sh', '-c', PRINT_IS_LOADED))
    : undefined;
}
