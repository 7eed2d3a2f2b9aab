import type { Place } from './errors.ts';

/** `info` is for a problem that kubeusher takes care of, and is shown with a ✔. */
export type Severity = 'error' | 'warning' | 'info';

export interface Finding extends Place {
  /** The id must not change, because scripts and the spec's `skip` refer to it. */
  id: string;
  severity: Severity;
  message: string;
  fix: string;
  host?: string;
  /** `Kind/name`. */
  object?: string;
  namespace?: string;
  /** The log line that shows the problem. */
  evidence?: string;
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some((finding) => finding.severity === 'error');
}

/** A warning, and whether it applies. */
export type PossibleWarning = readonly [applies: boolean, id: string, message: string, fix: string];

export function listWarnings(candidates: readonly PossibleWarning[]): Finding[] {
  return candidates.flatMap(([applies, id, message, fix]) =>
    applies ? { id, severity: 'warning', message, fix } : [],
  );
}

const RANK: Record<Severity, number> = { error: 0, warning: 1, info: 2 };

export function sortBySeverity(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => RANK[a.severity] - RANK[b.severity]);
}

/** Merges findings that differ only in their host. */
export function groupAcrossHosts(findings: readonly Finding[]): Finding[] {
  const groups = new Map<string, { finding: Finding; hosts: string[] }>();
  for (const { host, ...finding } of findings) {
    const key = JSON.stringify(finding);
    const group = groups.get(key) ?? { finding, hosts: [] as string[] };
    if (host !== undefined) group.hosts.push(host);
    groups.set(key, group);
  }
  return [...groups.values()].map(({ finding, hosts }) => {
    const host = hosts.length > 2 ? `${hosts[0]} and ${hosts.length - 1} more` : hosts.join(', ');
    return host === '' ? finding : { ...finding, host };
  });
}
