import type { PodSecurityLevel } from '../../model/spec.ts';
import * as baseline from './baseline.ts';
import { type PodCheck, readPod, type Violation } from './check.ts';
import * as restricted from './restricted.ts';

/** Both lists are in the order in which the API server reports violations. */
const BASELINE: readonly PodCheck[] = [
  baseline.checkAppArmor,
  baseline.checkDefaultCapabilities,
  baseline.checkHostNamespaces,
  baseline.checkHostPaths,
  baseline.checkHostPorts,
  baseline.checkProbeHosts,
  baseline.checkPrivileged,
  baseline.checkProcMount,
  baseline.checkSeLinuxOptions,
  baseline.checkSeccomp,
  baseline.checkSysctls,
  baseline.checkHostProcess,
];

const RESTRICTED: readonly { check: PodCheck; since?: number; replaces?: PodCheck }[] = [
  { check: restricted.checkPrivilegeEscalation },
  { check: restricted.checkDroppedCapabilities, since: 22, replaces: baseline.checkDefaultCapabilities },
  { check: baseline.checkDefaultProcMount, since: 35, replaces: baseline.checkProcMount },
  { check: restricted.checkVolumeTypes, replaces: baseline.checkHostPaths },
  { check: restricted.checkRunAsNonRoot },
  { check: restricted.checkRunAsUser },
  { check: restricted.checkRequiredSeccomp, since: 19, replaces: baseline.checkSeccomp },
];

function listChecks(level: PodSecurityLevel, minor: number): readonly PodCheck[] {
  if (level !== 'restricted') return level === 'baseline' ? BASELINE : [];
  const added = RESTRICTED.filter(({ since = 0 }) => since <= minor);
  const kept = BASELINE.filter((check) => !added.some(({ replaces }) => replaces === check));
  return [...kept, ...added.map(({ check }) => check)];
}

/**
 * Returns why Pod Security admission rejects a pod or pod template. Without `minor`, the policy version is `latest`.
 */
export function findViolations(value: unknown, level: PodSecurityLevel, minor = Number.POSITIVE_INFINITY): Violation[] {
  const pod = readPod(value);
  return listChecks(level, minor).flatMap((check) => check(pod, minor) ?? []);
}

/** Formats the violations exactly as the API server does. */
export function formatViolations(
  violations: readonly Violation[],
  level: PodSecurityLevel,
  minor: number | undefined,
): string {
  const reasons = violations.map(({ reason, detail }) => `${reason} (${detail})`).join(', ');
  return `violates PodSecurity "${level}:${minor === undefined ? 'latest' : `v1.${minor}`}": ${reasons}`;
}
