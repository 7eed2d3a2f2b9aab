import type { Tried } from '../../check/port-findings.ts';
import { CELLS, type Cell, type Row } from '../../check/table.ts';
import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { type Finding, groupAcrossHosts, hasErrors } from '../../model/finding.ts';
import type { CheckResult } from '../../operations/check.ts';
import { joinWords, pluralize } from '../../util/text.ts';
import { fitToWidth, measureWidest } from '../columns.ts';
import { type Line, paragraphs, type Tone } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT } from '../terminal.ts';
import { findingLines } from './finding.ts';

const WIDTH = 80;

const MARKS: Record<Cell, { mark: string; meaning: string; tone?: Tone }> = {
  error: { mark: '✖', meaning: 'error', tone: 'error' },
  warning: { mark: '!', meaning: 'warning', tone: 'warning' },
  'not-tested': { mark: '?', meaning: 'not tested' },
  mended: { mark: '+', meaning: 'apply sees to it' },
  ok: { mark: '✔', meaning: 'ok' },
  none: { mark: '-', meaning: 'nothing to check' },
};

function tableLines(rows: readonly Row[]): Line[] {
  const columns = Object.keys(rows[0]?.checks ?? {});
  const longest = measureWidest(rows.map(({ host }) => host));
  const gap = longest + columns.join('  ').length + 2 < WIDTH ? '  ' : ' ';
  const room = Math.min(longest, WIDTH - 1 - gap.length - columns.join(gap).length);
  const line = (label: string, cells: readonly string[]): string =>
    [fitToWidth(label, room), ...cells].join(gap).trimEnd();
  const shown = CELLS.filter((cell) => rows.some(({ checks }) => Object.values(checks).includes(cell)));
  return [
    { text: line('', columns), tone: 'heading', isUnbreakable: true },
    ...rows.map(({ host, checks }): Line => {
      const cells = Object.entries(checks).map(([column, cell]) =>
        MARKS[cell].mark.padStart(Math.ceil(column.length / 2)).padEnd(column.length),
      );
      const gravest = CELLS.find((cell) => Object.values(checks).includes(cell)) ?? 'ok';
      return { text: line(host, cells), tone: MARKS[gravest].tone, isUnbreakable: true };
    }),
    { text: shown.map((cell) => `${MARKS[cell].mark} ${MARKS[cell].meaning}`).join('  '), tone: 'dim' },
  ];
}

function pathLines(paths: readonly Tried[]): Line[] {
  if (paths.length === 0) return [];
  const count = (...states: Tried['state'][]): number => paths.filter(({ state }) => states.includes(state)).length;
  const [blocked, untested] = [count('blocked'), count('held', 'not-tested')];
  const parts = [
    `${count('passes')} open`,
    blocked > 0 && `${blocked} blocked`,
    untested > 0 && `${untested} not tested`,
  ];
  const held = [...new Set(paths.filter(({ state }) => state === 'held').map(({ port }) => port))];
  const why = held.length > 0 ? ` In use, so not tested: ${joinWords(held)}.` : '';
  return [{ text: `Ports from node to node: ${parts.filter(Boolean).join(', ')}.${why}` }];
}

/** Counts what is printed, where the same finding on many hosts is one. */
function verdictLine(findings: readonly Finding[], apply: string): Line {
  const count = (severity: Finding['severity']): number =>
    groupAcrossHosts(findings).filter((each) => each.severity === severity).length;
  const [errors, warnings] = [count('error'), count('warning')];
  const beside = warnings > 0 ? ` and ${pluralize(warnings, 'warning')}` : '';
  if (errors > 0)
    return {
      text: `${pluralize(errors, 'error')}${beside}. Mend what is marked ${MARKS.error.mark}, and check again.`,
      tone: 'error',
    };
  return { text: `No errors${beside}. Next: ${apply}`, tone: 'good' };
}

export function checkLines(
  rows: readonly Row[],
  paths: readonly Tried[],
  findings: readonly Finding[],
  apply: string,
): Line[] {
  const mended = findingLines(findings.filter(({ severity }) => severity === 'info')).map((line) => ({
    ...line,
    text: line.text.replace(/^\S/, MARKS.mended.mark),
  }));
  return paragraphs(
    rows.length > 0 ? tableLines(rows) : [],
    pathLines(paths),
    mended.length > 0 ? [{ text: 'apply sees to these', tone: 'heading' }, ...mended] : [],
    // Last, so that they are still on the screen.
    findingLines(findings.filter(({ severity }) => severity !== 'info')),
    [verdictLine(findings, apply)],
  );
}

export function reportCheck({ folder, findings, rows, paths }: CheckResult): Report {
  const ports = paths.map(({ from, to, port, ...verdict }) => {
    const [number, protocol] = port.split('/');
    return { from: from.name, to: to.name, port: Number(number), protocol, ...verdict };
  });
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: { findings, hosts: rows, ports },
    lines: checkLines(rows, paths, findings, formatOwnCommand('apply', ...formatSpecFlag(folder))),
  };
}
