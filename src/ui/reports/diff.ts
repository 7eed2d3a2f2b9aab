import { diffArrays } from 'diff';
import { hideFileSecrets } from '../../engine/log.ts';
import type { Section } from '../../manifests/edit/manifest-file.ts';
import type { Line } from '../lines.ts';

const CONTEXT = 3;
const NO_NEWLINE = '\n\\ No newline at end of file\n';

/** Stands among the removed lines, so that no tool writes a hidden value's placeholder into the file. */
const NOT_APPLICABLE = '# A secret is hidden below, so this hunk does not apply as a patch.\n';

/** Lines in a row that stay, go or come. */
interface Run {
  mark: ' ' | '-' | '+';
  lines: string[];
  /** The same lines without their secrets. Most lines of a large file are never shown, so it is worked out late. */
  hide(): string[];
}

/** Changes that lie close together. Each number says how many lines come before the first of them. */
interface Hunk {
  oldStart: number;
  newStart: number;
  leading: string[];
  runs: Run[];
  trailing: string[];
}

/** Each with its line break. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A line alone does not show that it belongs to a Secret, so the detector gets the whole section. */
function hideLater(text: string, plain: string[]): () => string[] {
  let lines: string[] | undefined;
  return () => {
    if (lines !== undefined) return lines;
    const hidden = hideFileSecrets(text);
    lines = hidden === text ? plain : linesOf(hidden);
    return lines;
  };
}

/** Section by section, since the time of one diff grows with the square of its changes. */
function runsOf(section: Section): Run[] {
  const before = linesOf(section.before);
  const hideBefore = hideLater(section.before, before);
  if (section.before === section.after) return [{ mark: ' ', lines: before, hide: hideBefore }];
  const after = linesOf(section.after);
  const hideAfter = hideLater(section.after, after);
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const middle = diffArrays(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
  const parts: { value: string[]; added?: boolean; removed?: boolean }[] = [
    { value: before.slice(0, head) },
    ...middle,
    { value: before.slice(before.length - tail) },
  ];
  let [oldLines, newLines] = [0, 0];
  return parts.map(({ value: lines, added, removed }): Run => {
    const [start, hideAll] = added ? [newLines, hideAfter] : [oldLines, hideBefore];
    if (!added) oldLines += lines.length;
    if (!removed) newLines += lines.length;
    const hide = (): string[] => hideAll().slice(start, start + lines.length);
    return { mark: added ? '+' : removed ? '-' : ' ', lines, hide };
  });
}

/** Up to `limit` unchanged lines from one end of a gap between changes. They stop short of a line with a secret. */
function takeContext(gap: readonly Run[], limit: number, end: 'first' | 'last'): string[] {
  const taken: string[] = [];
  for (const { lines, hide } of end === 'first' ? gap : gap.toReversed()) {
    const count = Math.min(limit - taken.length, lines.length);
    const hidden = count === 0 ? [] : hide();
    for (let step = 0; step < count; step++) {
      const index = end === 'first' ? step : lines.length - 1 - step;
      if (hidden[index] !== lines[index]) return taken;
      if (end === 'first') taken.push(lines[index] ?? '');
      else taken.unshift(lines[index] ?? '');
    }
  }
  return taken;
}

const countLines = (runs: readonly Run[]): number => runs.reduce((sum, { lines }) => sum + lines.length, 0);

function closeHunk(hunk: Hunk, gap: readonly Run[]): Hunk {
  hunk.trailing = takeContext(gap, CONTEXT, 'first');
  // To patch, less context below than above means that the hunk ends the file.
  if (hunk.trailing.length < Math.min(CONTEXT, countLines(gap)))
    hunk.leading = hunk.leading.slice(Math.max(0, hunk.leading.length - hunk.trailing.length));
  return hunk;
}

/** One at a time, so that the lines of a large file are not all held at once. */
function* findHunks(sections: readonly Section[]): Generator<Hunk> {
  let last: Hunk | undefined;
  let [oldLines, newLines] = [0, 0];
  let gap: Run[] = [];
  for (const section of sections) {
    for (const run of runsOf(section)) {
      if (run.mark === ' ') {
        gap.push(run);
      } else {
        const size = countLines(gap);
        if (last !== undefined && size <= 2 * CONTEXT && takeContext(gap, size, 'first').length === size) {
          last.runs.push(...gap, run);
        } else {
          if (last !== undefined) yield closeHunk(last, gap);
          const leading = takeContext(gap, CONTEXT, 'last');
          last = { oldStart: oldLines, newStart: newLines, leading, runs: [run], trailing: [] };
        }
        gap = [];
      }
      if (run.mark !== '+') oldLines += run.lines.length;
      if (run.mark !== '-') newLines += run.lines.length;
    }
  }
  if (last !== undefined) yield closeHunk(last, gap);
}

function formatHunk({ oldStart, newStart, leading, runs, trailing }: Hunk): string {
  const shown = runs.map(({ mark, lines, hide }) => ({ mark, lines: lines.length === 0 ? lines : hide() }));
  const hidesSecret = shown.some(({ lines }, index) => lines.join('') !== runs[index]?.lines.join(''));
  const parts = [
    { mark: ' ', lines: leading },
    { mark: '-', lines: hidesSecret ? [NOT_APPLICABLE] : [] },
    ...shown,
    { mark: ' ', lines: trailing },
  ].filter(({ lines }) => lines.length > 0);
  const range = (start: number, skipped: string): string => {
    const count = parts.reduce((sum, { mark, lines }) => sum + (mark === skipped ? 0 : lines.length), 0);
    return `${start - leading.length + Math.min(count, 1)},${count}`;
  };
  const body = parts.map(
    ({ mark, lines }) => mark + lines.join(mark) + (lines.at(-1)?.endsWith('\n') ? '' : NO_NEWLINE),
  );
  return `@@ -${range(oldStart, '+')} +${range(newStart, '-')} @@\n${body.join('')}`;
}

/** A unified diff that `patch -p0` takes. No context line holds a secret, and in a changed line it is hidden. */
export function unifiedDiff(path: string, sections: readonly Section[]): string {
  const name = asGitNamesIt(path);
  return `--- ${name}\n+++ ${name}\n${Array.from(findHunks(sections), formatHunk).join('')}`;
}

/** A name with a control character or a quote is quoted, with those in octal. */
function asGitNamesIt(path: string): string {
  const inOctal = (text: string): string =>
    [...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return /[\p{Cc}"]/u.test(path) ? `"${path.replace(/[\p{Cc}"\\]/gu, inOctal)}"` : path;
}

export function diffLines(diff: string): Line[] {
  return linesOf(diff).flatMap((whole, index, all): Line[] => {
    const text = whole.replace(/\r?\n$/, '');
    if (text.startsWith('--- ') && all[index + 1]?.startsWith('+++ ')) return [];
    if (text.startsWith('+++ ') && all[index - 1]?.startsWith('--- '))
      return [{ text: `── ${text.slice(4)}`, tone: 'heading' }];
    return [{ text, tone: ({ '+': 'good', '-': 'error', '@': 'dim' } as const)[text[0] ?? ''], isUnbreakable: true }];
  });
}
