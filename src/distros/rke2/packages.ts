import type { Release } from '../../model/cluster.ts';
import { isReleaseSince } from '../common/releases.ts';

/**
 * Lists the repositories below rpm.rancher.io/rke2/latest/<minor>/ that have this release, such as `centos/9/x86_64`,
 * according to the tags of rancher/rke2-packaging. openSUSE's is left out, since the installer does not choose it.
 */
export function listRpmRepositories(release: Release): string[] {
  const hasEl9 = isReleaseSince(release, 'v1.24.14', 'v1.25.10', 'v1.26.5', 'v1.27.2');
  // Enterprise Linux 7 was dropped on the day that 10 was added.
  const hasEl10 = isReleaseSince(release, 'v1.32.11', 'v1.33.7', 'v1.34.3');
  const hasArm = isReleaseSince(release, 'v1.28.14', 'v1.29.9', 'v1.30.5', 'v1.31.1');
  const systems = ['centos/8', hasEl10 ? 'centos/10' : 'centos/7', ...(hasEl9 ? ['centos/9', 'slemicro'] : [])];
  return systems.flatMap((system) => [`${system}/x86_64`, ...(hasArm ? [`${system}/aarch64`] : [])]);
}
