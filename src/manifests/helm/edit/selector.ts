import type { Chart } from '../chart.ts';
import { type DocumentLine, joinPath, type RenderedDocument } from '../render/documents.ts';
import type { Placeholders } from '../render/placeholders.ts';
import type { SourceLine, SourceLines } from '../render/source-lines.ts';
import { EditRefusal } from './refusal.ts';

const CHANGES_EACH_TIME = /\{\{[^}]*(?<![\w.$"-])(rand[A-Z]\w*|now|uuidv4)\b/;
const CHANGES_WITH_CHART = /\.Chart\.(App)?Version|\.Release\.Revision/;

const usesAny = (chart: Chart, source: string, pattern: RegExp): boolean =>
  [source, ...chart.expandHelpers(source)].some((text) => pattern.test(text ?? ''));

function outdent({ text, hasText, indent }: SourceLine, columns: number): string {
  const moved = text.replace(/\b(n?indent +)(\d+)/g, (_, name, spaces) => `${name}${Number(spaces) - columns}`);
  const printsLeadingSpaces = !hasText && indent !== undefined && /^\s*\{\{\s.*\bindent /.test(text);
  return printsLeadingSpaces ? moved : moved.replace(new RegExp(`^ {0,${columns}}`), '');
}

/**
 * Builds a workload's selector from the source lines of its pod labels, so that it follows them under any values.
 * Returns the lines, and the line of the template that they go before.
 */
export function copyLabelsToSelector(
  chart: Chart,
  source: SourceLines,
  { lines }: RenderedDocument,
): { before: number; lines: string[] } {
  const findKey = (path: string): DocumentLine | undefined =>
    lines.find(({ parent, key }) => key !== undefined && joinPath(parent.path, key) === path);
  const [template, metadata, labels] = ['', '.metadata', '.metadata.labels'].map((path) =>
    findKey(`spec.template${path}`),
  );
  if (template === undefined || metadata === undefined || labels === undefined)
    throw new EditRefusal('its pod labels, which the selector must repeat, are not written on lines of their own');
  const copied = source.lines.slice(labels.line, source.findLastChild(labels.line, labels.column) + 1);
  const declared = source.lines
    .slice(template.line, labels.line)
    .flatMap(({ text }) => text.match(/(?<=\{\{-?\s*)\$\w+(?=\s*:?=)/g) ?? []);
  const setsVariable = copied.some(({ text }) => text.match(/\$\w+/g)?.some((name) => declared.includes(name)));
  if (setsVariable || !source.isSameBranch(template.line, labels.line))
    throw new EditRefusal(
      'its pod labels, which the selector must repeat, depend on a block or a variable in the pod template',
    );
  if (copied.some(({ text }) => usesAny(chart, text, CHANGES_EACH_TIME)))
    throw new EditRefusal('one of its pod labels is random or has the time in it, so no selector can repeat it');
  // A helper that indents its own lines only fits in the column that it was written for.
  const step = labels.column - metadata.column;
  const isFixed = ({ indent, text }: SourceLine): boolean =>
    indent === Number.POSITIVE_INFINITY || Number(/indent +(\d+)/.exec(text)?.[1]) < step;
  const columns = copied.some(isFixed) ? 0 : step;
  const [first = '', ...others] = copied.map((line) => outdent(line, columns));
  return {
    before: template.line,
    lines: [`${' '.repeat(template.column)}selector:`, first.replace('labels', 'matchLabels'), ...others],
  };
}

/** If the upgrade adds a selector, returns the line of a pod label that is different in each version of the chart. */
export function findChangingLabel(
  chart: Chart,
  placeholders: Placeholders,
  { lines, inclusions, text }: RenderedDocument,
  upgraded: string,
): number | undefined {
  if (upgraded.split('matchLabels:').length === text.split('matchLabels:').length) return undefined;
  return [...lines, ...inclusions].find(
    (line) =>
      line.parent.path === 'spec.template.metadata.labels' &&
      usesAny(chart, line.inclusion?.source ?? placeholders.restore(line.text), CHANGES_WITH_CHART),
  )?.line;
}
