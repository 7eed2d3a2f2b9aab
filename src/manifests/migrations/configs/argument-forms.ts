import type { Cursor } from '../../edit/cursor.ts';
import { columnOf } from '../../edit/layout.ts';
import { scalarText } from '../../edit/render.ts';
import { type Page, replaceNode } from '../../edit/splices.ts';
import { type MapNode, type Pair, resolved, skipBlanks } from '../../edit/tree.ts';

/** kubeadm refuses a number or a boolean here. Returns the values that it quoted. */
export function quoteValues(holder: Cursor): Cursor[] {
  const values = [...holder.keys().map((key) => holder.at(key)), ...holder.items().map((item) => item.at('value'))];
  const unquoted = values.filter(({ value }) => typeof value === 'number' || typeof value === 'boolean');
  for (const value of unquoted) value.quote();
  return unquoted;
}

function mapAt({ document, path }: Cursor): MapNode | undefined {
  const spot = document.find(path, Number.POSITIVE_INFINITY);
  const node = spot && resolved(spot.node);
  return node?.type === 'map' ? node : undefined;
}

/** Only the last of them counted, and in a list both would. */
const hasDoubleKey = ({ pairs }: MapNode): boolean => new Set(pairs.map(({ name }) => name)).size < pairs.length;
const hasMergeKey = (map: MapNode | undefined): boolean => map?.pairs.some(({ name }) => name === '<<') ?? false;

function itemText({ text, style }: Page, map: MapNode, { key, value }: Pair): string {
  const name = text.slice(key.lead, key.end);
  const isEmpty = value.type === 'scalar' && (value.value === null || value.start === value.end);
  const spelled = isEmpty ? ' ""' : text.slice(skipBlanks(text, key.end) + 1, value.end);
  if (map.isFlow) return `{${scalarText('name', style)}: ${name}, ${scalarText('value', style)}:${spelled}}`;
  const indent = ' '.repeat(columnOf(text, key.lead) + 2);
  return `- name: ${name}${style.eol}${indent}value:${spelled.replace(/\n(?=[^\r\n])/g, '\n  ')}`;
}

/** Rewrites pair by pair, so that what lies between the pairs, and the map's anchor, stay. */
function listText(page: Page, map: MapNode): string {
  let [text, at] = ['', map.start];
  for (const pair of map.pairs) {
    text += page.text.slice(at, pair.key.lead) + itemText(page, map, pair);
    at = pair.value.end;
  }
  text += page.text.slice(at, map.end);
  return map.isFlow ? `[${text.slice(1, -1)}]` : text;
}

/** Turns maps of arguments into v1beta4's lists of names and values. */
export function mapsToLists(holders: readonly Cursor[]): void {
  // A list cannot be merged, so a map with `<<` is written out before the one that it draws on changes.
  const merging = holders.filter((holder) => hasMergeKey(mapAt(holder))).sort((a, b) => b.line - a.line);
  for (const holder of [...merging, ...holders]) {
    const { document } = holder;
    if (!hasMergeKey(mapAt(holder))) quoteValues(holder);
    const items = holder.keys().map((name) => ({ name, value: holder.at(name).text ?? '' }));
    document.splice(() => {
      const map = mapAt(holder);
      if (map === undefined) return undefined;
      if (hasMergeKey(map) || hasDoubleKey(map)) return replaceNode(document.page, map, items);
      return { start: map.start, end: map.end, text: listText(document.page, map) };
    });
  }
}

/** The other way. It fails where a name is repeated. */
export function listToMap(holder: Cursor): boolean {
  const entries = holder.items().map((item) => [item.at('name').text ?? '', item.at('value').text ?? '']);
  const map = Object.fromEntries(entries);
  if (Object.keys(map).length < entries.length) return false;
  holder.set(map);
  return true;
}
