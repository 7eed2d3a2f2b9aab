import { Cursor } from './cursor.ts';
import { SourceDocument } from './document.ts';
import { findLineEnd, getColumn } from './layout.ts';
import type { YamlNode } from './tree.ts';

/** An item of a `List` as a separate document, so that an edit causes only that item to be parsed again. */
export interface ListItem {
  /** The item's position in the list's document. */
  place: Cursor;
  root: Cursor;
}

function getSpan(text: string, node: YamlNode): { start: number; end: number } {
  // The comment at the end of a block's last line belongs to the block.
  return { start: node.start, end: 'isFlow' in node && node.isFlow ? node.end : findLineEnd(text, node.end) };
}

export function splitItems(list: Cursor): ListItem[] {
  const { document } = list;
  const { text, style } = document.source;
  let [line, counted] = [document.firstLine, 0];
  return list.items().map((place) => {
    const node = document.find(place.path)?.node;
    // An alias may refer to another item, so the items of a document with aliases are not split off.
    if (node?.type !== 'map' || document.hasAliases) return { place, root: place };
    const { start, end } = getSpan(text, node);
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    const padding = node.isFlow ? '' : ' '.repeat(getColumn(text, start));
    return { place, root: new Cursor(new SourceDocument(padding + text.slice(start, end), line, style.eol, style)) };
  });
}

/** Writes the edited items back into their list. They must all belong to the same list. */
export function joinItems(items: readonly ListItem[]): void {
  const edited = items.filter(
    ({ place, root }) => root !== place && root.document.toString() !== root.document.original,
  );
  const document = edited[0]?.place.document;
  if (document === undefined) return;
  document.toString();
  const splices = edited.map(({ place, root }) => ({
    path: place.path,
    splice: {
      ...getSpan(document.source.text, document.find(place.path)?.node as YamlNode),
      text: root.document.toString().trimStart(),
    },
  }));
  for (const { path, splice } of splices) document.queue(path, splice);
}
