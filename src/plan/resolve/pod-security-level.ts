import { inferPodSecurityLevel } from '../../distros/common/config-pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { PodSecurityLevel } from '../../model/spec.ts';
import type { PlanInput } from '../input.ts';

function findFolderLevel({ spec, lock, earlierLevel }: PlanInput): PodSecurityLevel | undefined {
  if (lock === undefined) return earlierLevel;
  // A different distribution means a new cluster. A lock without a level was written when the default was privileged.
  return lock.distro === spec.distro ? (lock.podSecurity ?? earlierLevel ?? 'privileged') : undefined;
}

/** Returns the spec's Pod Security level, or else the folder's earlier level, or else the default for a new cluster. */
export function resolvePodSecurityLevel(input: PlanInput): PodSecurityLevel {
  const { spec } = input;
  // A cluster that is in use may run pods that a new limit would stop.
  if (DISTROS[spec.distro].provider === 'existing') return spec.podSecurity ?? 'privileged';
  return spec.podSecurity ?? findFolderLevel(input) ?? inferPodSecurityLevel(spec) ?? 'baseline';
}
