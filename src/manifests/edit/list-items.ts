import { Cursor } from './cursor.ts';
import { SourceDocument } from './document.ts';
import { columnOf, lineEnd } from './layout.ts';
import type { Node } from './tree.ts';

/** An item of a `List` as a document of its own, so that an edit has only that item parsed again. */
export interface ListItem {
  place: Cursor;
  root: Cursor;
}

function spanOf(text: string, node: Node): { start: number; end: number } {
  // A block's last comment belongs to it.
  return { start: node.start, end: 'isFlow' in node && node.isFlow ? node.end : lineEnd(text, node.end) };
}

export function splitItems(list: Cursor): ListItem[] {
  const { document } = list;
  const { text, style } = document.page;
  let [line, counted] = [document.firstLine, 0];
  return list.items().map((place) => {
    const node = document.find(place.path)?.node;
    // An alias may lead from one item into another.
    if (node?.type !== 'map' || document.hasAliases) return { place, root: place };
    const { start, end } = spanOf(text, node);
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    const padding = node.isFlow ? '' : ' '.repeat(columnOf(text, start));
    return { place, root: new Cursor(new SourceDocument(padding + text.slice(start, end), line, style.eol, style)) };
  });
}

/** Puts the edited items back. They must all be of one list. */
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
      ...spanOf(document.page.text, document.find(place.path)?.node as Node),
      text: root.document.toString().trimStart(),
    },
  }));
  for (const { path, splice } of splices) document.queue(path, splice);
}
