import type { Splice } from '../../edit/splices.ts';
import type { Chart } from '../chart.ts';
import type { DocumentLine } from '../render/documents.ts';
import type { Origin } from '../render/evaluate.ts';
import type { SourceLines } from '../render/source-lines.ts';
import { EditRefusal } from './refusal.ts';

export interface FileSplice extends Splice {
  path: string;
}

const readValue = ({ text }: DocumentLine): string => /:\s*["']?([^\s"']*)/.exec(text)?.[1] ?? '';

function findWrittenText(chart: Chart, origin: Origin): { path: string; start: number; text: string } | undefined {
  if ('path' in origin) {
    const text = chart.templates.find(({ path }) => path === origin.path)?.text.slice(origin.start, origin.end);
    return { ...origin, text: text ?? '' };
  }
  const { values, valuesFile } = chart;
  const node = values?.document.find(origin.valuesKey)?.node;
  if (values === undefined || valuesFile === undefined || node?.type !== 'scalar') return undefined;
  const start = valuesFile.text.indexOf(values.document.original) + node.start;
  return { path: valuesFile.path, start, text: valuesFile.text.slice(start, start + node.end - node.start) };
}

/**
 * Changes a computed `apiVersion` where it is written: in the template, or else in a helper or the default values if
 * `mayEdit` allows that file. Otherwise the new version takes the place of the action.
 */
export function spliceApiVersion(
  chart: Chart,
  source: SourceLines,
  [before, after]: readonly [DocumentLine, DocumentLine],
  mayEdit: (path: string) => boolean,
): FileSplice {
  const [old, next] = [readValue(before), readValue(after)];
  const group = old.slice(0, old.indexOf('/') + 1);
  // Some charts write the group in the template, and take only the version from elsewhere.
  const replacements = [
    [old, next],
    ...(next.startsWith(group) ? [[old, next].map((text) => text.slice(group.length))] : []),
  ];
  const written = before.origins.flatMap((origin) => findWrittenText(chart, origin) ?? []);
  for (const [from = '', text = ''] of replacements) {
    const place = written.find((candidate) => candidate.text.includes(from));
    if (place === undefined) continue;
    if (place.path !== source.template.path && !mayEdit(place.path)) break;
    const start = place.start + place.text.indexOf(from);
    return { path: place.path, start, end: start + from.length, text };
  }
  const line = source.at(before.line);
  const [, key, value] = /^([\s-]*apiVersion: +)(.*\}\}["']?)\s*(?:#.*)?$/.exec(line.text) ?? [];
  if (key === undefined || value === undefined || !source.isSameBranch(before.line - 1, before.line))
    throw new EditRefusal('its API version is put together from several parts');
  const start = line.start + key.length;
  return { path: source.template.path, start, end: start + value.length, text: next };
}
