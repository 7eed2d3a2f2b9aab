import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import type { ClusterContext } from '../context.ts';

/** Returns the kubectl command line that the steps use, but with the user's kubeconfig instead of the folder's. */
export function buildUserKubectl(cluster: Cluster, { journal, kubeconfigs }: ClusterContext): readonly string[] {
  const { kubectl } = DISTROS[cluster.distro].addons.getContext(cluster).access;
  if (!kubectl.includes(FOLDER_KUBECONFIG)) return kubectl;
  const binary = kubectl.slice(0, -2);
  // k3s's kubectl reads root's kubeconfig unless --kubeconfig is passed.
  const file = binary[0] === 'kubectl' ? [] : ['--kubeconfig', kubeconfigs[0] ?? ''];
  return [...binary, ...file, '--context', journal.context ?? cluster.name];
}
