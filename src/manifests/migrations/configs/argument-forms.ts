import type { Cursor } from '../../edit/cursor.ts';
import { getColumn } from '../../edit/layout.ts';
import { formatScalar } from '../../edit/render.ts';
import { replaceNode, type StyledText } from '../../edit/splices.ts';
import { type MapNode, resolveAlias, skipBlanks, type YamlPair } from '../../edit/tree.ts';

/**
 * Quotes the argument values that are numbers or booleans, which kubeadm rejects. Returns the values that it quoted.
 */
export function quoteValues(args: Cursor): Cursor[] {
  const values = [...args.keys().map((key) => args.at(key)), ...args.items().map((item) => item.at('value'))];
  const unquoted = values.filter(({ value }) => typeof value === 'number' || typeof value === 'boolean');
  for (const value of unquoted) value.quote();
  return unquoted;
}

function findMap({ document, path }: Cursor): MapNode | undefined {
  const match = document.find(path, Number.POSITIVE_INFINITY);
  const node = match && resolveAlias(match.node);
  return node?.type === 'map' ? node : undefined;
}

/** In a map, only the last of two duplicate keys counts, but in a list both would. */
const hasDuplicateKey = ({ pairs }: MapNode): boolean => new Set(pairs.map(({ name }) => name)).size < pairs.length;
const hasMergeKey = (map: MapNode | undefined): boolean => map?.pairs.some(({ name }) => name === '<<') ?? false;

function formatArgumentItem({ text, style }: StyledText, map: MapNode, { key, value }: YamlPair): string {
  const name = text.slice(key.lead, key.end);
  const isEmpty = value.type === 'scalar' && (value.value === null || value.start === value.end);
  const valueText = isEmpty ? ' ""' : text.slice(skipBlanks(text, key.end) + 1, value.end);
  if (map.isFlow) return `{${formatScalar('name', style)}: ${name}, ${formatScalar('value', style)}:${valueText}}`;
  const indent = ' '.repeat(getColumn(text, key.lead) + 2);
  return `- name: ${name}${style.eol}${indent}value:${valueText.replace(/\n(?=[^\r\n])/g, '\n  ')}`;
}

/** Rewrites the map pair by pair, so that its anchor and the comments between the pairs are kept. */
function formatArgumentList(source: StyledText, map: MapNode): string {
  let [text, at] = ['', map.start];
  for (const pair of map.pairs) {
    text += source.text.slice(at, pair.key.lead) + formatArgumentItem(source, map, pair);
    at = pair.value.end;
  }
  text += source.text.slice(at, map.end);
  return map.isFlow ? `[${text.slice(1, -1)}]` : text;
}

/** Turns maps of arguments into v1beta4's lists of names and values. */
export function convertMapsToLists(argumentMaps: readonly Cursor[]): void {
  // A list cannot be merged, so a map with `<<` is expanded before the map that it merges is converted.
  const merging = argumentMaps.filter((args) => hasMergeKey(findMap(args))).sort((a, b) => b.line - a.line);
  for (const args of [...merging, ...argumentMaps]) {
    const { document } = args;
    if (!hasMergeKey(findMap(args))) quoteValues(args);
    const items = args.keys().map((name) => ({ name, value: args.at(name).text ?? '' }));
    document.splice(() => {
      const map = findMap(args);
      if (map === undefined) return undefined;
      if (hasMergeKey(map) || hasDuplicateKey(map)) return replaceNode(document.source, map, items);
      return { start: map.start, end: map.end, text: formatArgumentList(document.source, map) };
    });
  }
}

/** Turns a list of names and values into a map. Returns false, and changes nothing, if a name is repeated. */
export function convertListToMap(args: Cursor): boolean {
  const entries = args.items().map((item) => [item.at('name').text ?? '', item.at('value').text ?? '']);
  const map = Object.fromEntries(entries);
  if (Object.keys(map).length < entries.length) return false;
  args.set(map);
  return true;
}
