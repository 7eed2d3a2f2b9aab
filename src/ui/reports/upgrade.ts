import type { Finding } from '../../model/finding.ts';
import { hasErrors } from '../../model/finding.ts';
import type { UpgradeOptions, UpgradeResult } from '../../operations/upgrade.ts';
import { pluralize } from '../../util/text.ts';
import type { Line } from '../lines.ts';
import { paragraphs } from '../lines.ts';
import { print } from '../print.ts';
import type { Report, Terminal } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { formatCoverage, formatNotJudged } from './coverage.ts';
import { formatUnifiedDiff, highlightDiff } from './diff.ts';
import { formatFindings } from './finding.ts';

export interface UpgradeFlags extends UpgradeOptions {
  sarif?: string;
  json?: boolean;
}

/** Lists each distinct edit once, with the number of times that it is made. */
function formatEdits(findings: readonly Finding[]): Line[] {
  const counts = new Map<string, number>();
  for (const { severity, message, fix } of findings) {
    const text = fix.startsWith('Nothing more') ? message : `${message} ${fix}`;
    if (severity === 'info') counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return [...counts].map(([text, count]) => ({ text: `✔ ${count > 1 ? `${count} × ` : ''}${text}`, hangingIndent: 2 }));
}

export function formatUpgradeFindings(findings: readonly Finding[]): Line[] {
  return paragraphs(formatEdits(findings), formatFindings(findings.filter(({ severity }) => severity !== 'info')));
}

/** Says what still stands between the files and the target, or nothing if there is no error. */
export function describeErrors(findings: readonly Finding[]): string {
  const count = findings.filter(({ severity }) => severity === 'error').length;
  return count === 0 ? '' : `${pluralize(count, 'error')} ${count === 1 ? 'needs' : 'need'} a manual fix`;
}

function formatConclusion({ findings, changed, to, isStream, answer }: UpgradeResult, flags: UpgradeFlags): Line[] {
  const enforceFlag = answer === undefined ? '' : ` --${answer ? '' : 'no-'}enforce`;
  const files = pluralize(changed.length, 'file');
  const errors = describeErrors(findings);
  const notReady: Line[] =
    errors === '' ? [] : [{ text: `Not ready for Kubernetes 1.${to}: ${errors}.`, tone: 'error' }];
  if (changed.length === 0 && errors === '')
    return [{ text: `No file ${flags.write ? 'was changed' : 'changes'} for Kubernetes 1.${to}.`, tone: 'heading' }];
  if (changed.length === 0 || (isStream && !flags.check)) return notReady;
  const headline = flags.write
    ? `Changed ${files} for Kubernetes 1.${to}.`
    : `${files} would change for Kubernetes 1.${to}. To change ${changed.length > 1 ? 'them' : 'it'}, ${flags.check ? 'use --write instead of --check' : `add --write${enforceFlag}`}.`;
  return [
    { text: headline, tone: 'heading' },
    ...(flags.write || flags.check ? changed.map((path) => ({ text: `  ${path}` })) : []),
    ...notReady,
  ];
}

/** A diff or an upgraded document goes straight to the stream, since printing it as lines would change its bytes. */
export async function reportUpgrade(result: UpgradeResult, flags: UpgradeFlags, { stream }: Terminal): Promise<Report> {
  const { findings, changed, files, coverage, isStream, piped } = result;
  if (flags.sarif !== undefined) (await import('./write-sarif.ts')).writeSarif(flags.sarif, findings);
  const exitCode = hasErrors(findings) || (flags.check && changed.length > 0) ? EXIT_CODES.failed : EXIT_CODES.fine;
  const diff =
    flags.write || flags.check || isStream
      ? ''
      : files.map(({ path, sections }) => formatUnifiedDiff(path, sections)).join('');
  if (flags.json) {
    const written = flags.write === true && !isStream;
    return {
      exitCode,
      data: { findings, changed, written, coverage, diff: diff || undefined, output: piped?.text },
      lines: [],
    };
  }
  const summary = paragraphs(
    formatUpgradeFindings(findings),
    isStream ? formatNotJudged(coverage.notJudged) : formatCoverage(coverage),
    formatConclusion(result, flags),
  );
  if (piped !== undefined) {
    stream.write(piped.encode(piped.text));
    print(process.stderr, summary);
    return { exitCode, data: {}, lines: [] };
  }
  // If the output is not a terminal, the diff is written unchanged, so that patch can apply it.
  if (!stream.isTTY && diff !== '') stream.write(`${diff}\n`);
  return { exitCode, data: {}, lines: paragraphs(stream.isTTY ? highlightDiff(diff) : [], summary) };
}
