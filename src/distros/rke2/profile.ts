import type { Cluster, Node, Release } from '../../model/cluster.ts';
import { isReleaseSince } from '../common/releases.ts';

/** Returns the `profile` that the user's `config` sets for this node. */
export function findHardeningProfile({ config }: Cluster, node: Node): string | undefined {
  const profile = node.config?.profile ?? config.profile;
  return typeof profile === 'string' && profile !== '' ? profile : undefined;
}

/** Lists the profiles that this release accepts, the preferred one first. RKE2 does not start with any other. */
export function listHardeningProfiles(release: Release): string[] {
  if (release.minor <= 24) return isReleaseSince(release, 'v1.20.5') ? ['cis-1.6', 'cis-1.5'] : ['cis-1.5'];
  if (isReleaseSince(release, 'v1.30.14', 'v1.31.10', 'v1.32.6', 'v1.33.2')) return ['cis', 'etcd'];
  return isReleaseSince(release, 'v1.25.15', 'v1.26.10', 'v1.27.7', 'v1.28.2') ? ['cis', 'cis-1.23'] : ['cis-1.23'];
}
