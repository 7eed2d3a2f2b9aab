import type { Splice } from '../../edit/splices.ts';
import { type Chart, listCalledHelpers } from '../chart.ts';
import type { DocumentLine } from '../render/documents.ts';
import type { Origin } from '../render/evaluate.ts';
import type { SourceLines } from '../render/source-lines.ts';
import { EditRefusal } from './refusal.ts';

export interface FileSplice extends Splice {
  path: string;
}

const readValue = ({ text }: DocumentLine): string => /:\s*["']?([^\s"']*)/.exec(text)?.[1] ?? '';

interface WrittenText {
  path: string;
  start: number;
  text: string;
  /** Whether something depends on it that the check of this chart's variants does not see. */
  isShared: boolean;
}

/** A subchart gets the global values, and a comparison would still expect the old version. */
function isSharedValue({ templates }: Chart, keys: readonly string[]): boolean {
  const isCompared = (line: string): boolean =>
    line.includes(`.${keys.at(-1)}`) && /\b(eq|ne|contains|has\w+|regex\w+)\s|:?= /.test(line);
  return keys[0] === 'global' || templates.some(({ text }) => text.split('\n').some(isCompared));
}

function findWrittenText(chart: Chart, origin: Origin): WrittenText | undefined {
  if ('path' in origin) {
    const template = chart.templates.find(({ path }) => path === origin.path);
    const called = chart.templates.flatMap(({ path, text }) => (chart.owns(path) ? [] : listCalledHelpers(text)));
    const isShared = called.some((name) => template?.helpers.has(name));
    return { ...origin, text: template?.text.slice(origin.start, origin.end) ?? '', isShared };
  }
  const { values, valuesFile } = chart;
  const node = values?.document.find(origin.valuesKey)?.node;
  if (values === undefined || valuesFile === undefined || node?.type !== 'scalar') return undefined;
  const start = valuesFile.text.indexOf(values.document.original) + node.start;
  return {
    path: valuesFile.path,
    start,
    text: valuesFile.text.slice(start, start + node.end - node.start),
    isShared: isSharedValue(chart, origin.valuesKey),
  };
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
    if (place.path !== source.template.path && (place.isShared || !mayEdit(place.path))) break;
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
