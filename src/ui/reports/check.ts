import type { TestedPath } from '../../check/port-findings.ts';
import { CELLS, type Cell, type CheckRow } from '../../check/table.ts';
import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { type Finding, groupAcrossHosts, hasErrors } from '../../model/finding.ts';
import type { CheckResult } from '../../operations/check.ts';
import { joinWords, pluralize } from '../../util/text.ts';
import { fitToWidth, measureWidest } from '../columns.ts';
import { type Line, paragraphs, type Tone } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { formatFindings } from './finding.ts';

const WIDTH = 80;

const MARKS: Record<Cell, { mark: string; meaning: string; tone?: Tone }> = {
  error: { mark: '✖', meaning: 'error', tone: 'error' },
  warning: { mark: '!', meaning: 'warning', tone: 'warning' },
  'not-tested': { mark: '?', meaning: 'not tested' },
  mended: { mark: '+', meaning: 'fixed by apply' },
  ok: { mark: '✔', meaning: 'ok' },
  none: { mark: '-', meaning: 'nothing to check' },
};

function formatCheckTable(rows: readonly CheckRow[]): Line[] {
  const columns = Object.keys(rows[0]?.checks ?? {});
  const longest = measureWidest(rows.map(({ host }) => host));
  const gap = longest + columns.join('  ').length + 2 < WIDTH ? '  ' : ' ';
  const labelWidth = Math.min(longest, WIDTH - 1 - gap.length - columns.join(gap).length);
  const formatRow = (label: string, cells: readonly string[]): string =>
    [fitToWidth(label, labelWidth), ...cells].join(gap).trimEnd();
  const shown = CELLS.filter((cell) => rows.some(({ checks }) => Object.values(checks).includes(cell)));
  return [
    { text: formatRow('', columns), tone: 'heading', isUnbreakable: true },
    ...rows.map(({ host, checks }): Line => {
      const cells = Object.entries(checks).map(([column, cell]) =>
        MARKS[cell].mark.padStart(Math.ceil(column.length / 2)).padEnd(column.length),
      );
      const mostSevere = CELLS.find((cell) => Object.values(checks).includes(cell)) ?? 'ok';
      return { text: formatRow(host, cells), tone: MARKS[mostSevere].tone, isUnbreakable: true };
    }),
    { text: shown.map((cell) => `${MARKS[cell].mark} ${MARKS[cell].meaning}`).join('  '), tone: 'dim' },
  ];
}

function formatPortSummary(paths: readonly TestedPath[]): Line[] {
  if (paths.length === 0) return [];
  const count = (...states: TestedPath['state'][]): number =>
    paths.filter(({ state }) => states.includes(state)).length;
  const [blocked, untested] = [count('blocked'), count('held', 'not-tested')];
  const parts = [
    `${count('passes')} open`,
    blocked > 0 && `${blocked} blocked`,
    untested > 0 && `${untested} not tested`,
  ];
  const portsInUse = [...new Set(paths.filter(({ state }) => state === 'held').map(({ port }) => port))];
  const inUseNote = portsInUse.length > 0 ? ` In use, so not tested: ${joinWords(portsInUse)}.` : '';
  return [{ text: `Ports from node to node: ${parts.filter(Boolean).join(', ')}.${inUseNote}` }];
}

/** Counts the findings as they are printed, so the same finding on several hosts counts once. */
function formatSummary(findings: readonly Finding[], applyCommand: string): Line {
  const count = (severity: Finding['severity']): number =>
    groupAcrossHosts(findings).filter((finding) => finding.severity === severity).length;
  const [errors, warnings] = [count('error'), count('warning')];
  const warningNote = warnings > 0 ? ` and ${pluralize(warnings, 'warning')}` : '';
  if (errors > 0)
    return {
      text: `${pluralize(errors, 'error')}${warningNote}. Fix what is marked ${MARKS.error.mark}, then run check again.`,
      tone: 'error',
    };
  return { text: `No errors${warningNote}. Next: ${applyCommand}`, tone: 'good' };
}

export function formatCheck(
  rows: readonly CheckRow[],
  paths: readonly TestedPath[],
  findings: readonly Finding[],
  applyCommand: string,
): Line[] {
  const fixedByApply = formatFindings(findings.filter(({ severity }) => severity === 'info')).map((row) => ({
    ...row,
    text: row.text.replace(/^\S/, MARKS.mended.mark),
  }));
  return paragraphs(
    rows.length > 0 ? formatCheckTable(rows) : [],
    formatPortSummary(paths),
    fixedByApply.length > 0 ? [{ text: 'apply will fix these', tone: 'heading' }, ...fixedByApply] : [],
    // Errors and warnings come last, so that they do not scroll off the screen.
    formatFindings(findings.filter(({ severity }) => severity !== 'info')),
    [formatSummary(findings, applyCommand)],
  );
}

export function reportCheck({ folder, findings, rows, paths }: CheckResult): Report {
  const ports = paths.map(({ from, to, port, ...result }) => {
    const [number, protocol] = port.split('/');
    return { from: from.name, to: to.name, port: Number(number), protocol, ...result };
  });
  return {
    exitCode: hasErrors(findings) ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: { findings, hosts: rows, ports },
    lines: formatCheck(rows, paths, findings, formatOwnCommand('apply', ...formatSpecFlag(folder))),
  };
}
