import { isAtLeast } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatReleaseName } from '../../model/cluster.ts';
import type { PlanInput } from '../input.ts';

/** Finds the release that a cluster runs if it was set up from this folder before its version last changed. */
export function findUpgradeSource({ lock, earlierRelease }: PlanInput, cluster: Cluster): string | undefined {
  const { provider, label } = DISTROS[cluster.distro];
  if (provider === 'existing') return undefined;
  const ownLock = lock?.distro === cluster.distro ? lock : undefined;
  const current = formatReleaseName(cluster.release);
  // The README is asked first, because the user may have deleted or edited the lock to get a newer patch release.
  const generated = earlierRelease?.distroLabel === label ? earlierRelease.name : undefined;
  const previous = generated ?? (ownLock && formatReleaseName(ownLock.release));
  // If the version has stayed or gone back, the stored one still applies. No release is an upgrade from a newer one.
  return [previous, ownLock?.upgradeFrom].find((release) => release !== undefined && !isAtLeast(release, current));
}
