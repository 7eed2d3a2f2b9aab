import type { LevelRequirement } from '../../manifests/pod-security/audit.ts';
import { hasErrors } from '../../model/finding.ts';
import { hideFindingSecrets } from '../../model/secrets/findings.ts';
import type { PodSecurityLevel } from '../../model/spec.ts';
import type { AuditResult } from '../../operations/audit.ts';
import type { Line } from '../lines.ts';
import { paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { formatFindings } from './finding.ts';
import { writeSarif } from './write-sarif.ts';

function formatRequirement([namespace, { level, obstacles }]: [string, LevelRequirement]): Line[] {
  return [
    { text: `${namespace}: ${level}`, tone: 'heading' },
    ...hideFindingSecrets(obstacles).map(({ file, line, message }) => ({
      text: `  ${file}:${line}: ${message}`,
      hangingIndent: 4,
    })),
  ];
}

function formatCounts(count: number, refused: number, level: PodSecurityLevel): Line {
  const workloads = count === 1 ? '1 workload' : `${count} workloads`;
  return refused > 0
    ? { text: `Level ${level} refuses ${refused} of ${workloads}.`, tone: 'error' }
    : { text: `Level ${level} admits ${workloads}, and refuses none.`, tone: 'good' };
}

export function reportAudit(
  { findings, level, needs, workloadCount, refusedCount }: AuditResult,
  sarifFile?: string,
): Report {
  if (sarifFile !== undefined) writeSarif(sarifFile, findings);
  const namespaces = Object.fromEntries(needs.map(([name, need]) => [name, need.level]));
  const summary = level === undefined ? [] : [formatCounts(workloadCount, refusedCount, level)];
  const closing = workloadCount > 0 ? summary : [{ text: 'Found no pods and no pod templates.' }];
  return {
    exitCode: hasErrors(findings) ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: level === undefined ? { namespaces, findings } : { findings },
    lines: paragraphs(...needs.map(formatRequirement), formatFindings(findings), closing),
  };
}
