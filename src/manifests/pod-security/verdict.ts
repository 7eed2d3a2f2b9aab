import type { Level } from '../../model/spec.ts';
import * as baseline from './baseline.ts';
import { type Check, readPod, type Violation } from './check.ts';
import * as restricted from './restricted.ts';

/** Both lists are in the order in which the API server reports violations. */
const BASELINE: readonly Check[] = [
  baseline.appArmor,
  baseline.defaultCapabilities,
  baseline.hostNamespaces,
  baseline.hostPaths,
  baseline.hostPorts,
  baseline.probeHosts,
  baseline.privileged,
  baseline.procMount,
  baseline.seLinux,
  baseline.seccomp,
  baseline.sysctls,
  baseline.hostProcess,
];

const RESTRICTED: readonly { check: Check; since?: number; replaces?: Check }[] = [
  { check: restricted.noEscalation },
  { check: restricted.droppedCapabilities, since: 22, replaces: baseline.defaultCapabilities },
  { check: baseline.defaultProcMount, since: 35, replaces: baseline.procMount },
  { check: restricted.safeVolumes, replaces: baseline.hostPaths },
  { check: restricted.nonRoot },
  { check: restricted.nonRootUser },
  { check: restricted.requiredSeccomp, since: 19, replaces: baseline.seccomp },
];

function listChecks(level: Level, minor: number): readonly Check[] {
  if (level !== 'restricted') return level === 'baseline' ? BASELINE : [];
  const added = RESTRICTED.filter(({ since = 0 }) => since <= minor);
  const kept = BASELINE.filter((check) => !added.some(({ replaces }) => replaces === check));
  return [...kept, ...added.map(({ check }) => check)];
}

/**
 * Returns why Pod Security admission rejects a pod or pod template. Without `minor`, the policy version is `latest`.
 */
export function violationsOf(value: unknown, level: Level, minor = Number.POSITIVE_INFINITY): Violation[] {
  const pod = readPod(value);
  return listChecks(level, minor).flatMap((check) => check(pod, minor) ?? []);
}

/** Formats the violations exactly as the API server does. */
export function refusalText(violations: readonly Violation[], level: Level, minor: number | undefined): string {
  const reasons = violations.map(({ reason, detail }) => `${reason} (${detail})`).join(', ');
  return `violates PodSecurity "${level}:${minor === undefined ? 'latest' : `v1.${minor}`}": ${reasons}`;
}
