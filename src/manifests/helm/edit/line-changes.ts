import { diffArrays } from 'diff';
import { type DocumentLine, findIndent, locateLines, type RenderedDocument } from '../render/documents.ts';

/** `lines` take the place of a line of the document, or are added after it. */
export interface LineChange {
  type: 'replace' | 'insert';
  at: DocumentLine;
  lines: DocumentLine[];
}

/** A converted line keeps its value and may get another key. A line without a value only keeps its key. */
function identify({ text, key }: DocumentLine): string {
  if (key === 'apiVersion') return key;
  return /:\s+["']?([^#]*?)["']?\s*(#.*)?$/.exec(text)?.[1] || (key ?? text.trim());
}

/** Takes the first line out of the list, with the lines after it that are indented beyond `column`. */
function takeEntry(lines: DocumentLine[], column: number): DocumentLine[] {
  // The dashes of a list may be in the column of its key.
  const mayHaveList = lines[0]?.key !== undefined && lines[0].column === column;
  const isBelow = (line: DocumentLine): boolean =>
    findIndent(line) + Number(mayHaveList && line.column > findIndent(line)) > column;
  const end = lines.findIndex((line, index) => index > 0 && !isBelow(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

/** Gives each new line to the old line that it comes from, since actions may stand between the old lines. */
function pairLines(before: DocumentLine | undefined, old: DocumentLine[], added: DocumentLine[]): LineChange[] {
  const changes: LineChange[] = [];
  const [unpairedOld, unpairedNew]: [DocumentLine[], DocumentLine[]] = [[], []];
  /** The new parents of the `next` paired line stay, and go with that line. */
  const placeUnpaired = (next?: DocumentLine): void => {
    for (const at of unpairedOld.splice(0))
      changes.push({
        type: 'replace',
        at,
        lines: takeEntry(unpairedNew, unpairedNew[0]?.column ?? 0),
      });
    const at = changes.at(-1)?.at ?? before;
    const firstParent = unpairedNew.findIndex((line) => next !== undefined && findIndent(line) < findIndent(next));
    const siblings = unpairedNew.splice(0, firstParent < 0 ? unpairedNew.length : firstParent);
    while (at !== undefined && siblings[0] !== undefined)
      changes.push({
        type: 'insert',
        at,
        lines: takeEntry(siblings, findIndent(siblings[0])),
      });
  };
  for (const part of diffArrays(old.map(identify), added.map(identify))) {
    if (part.removed) unpairedOld.push(...old.splice(0, part.count));
    else if (part.added) unpairedNew.push(...added.splice(0, part.count));
    else {
      placeUnpaired(added[0]);
      for (const at of old.splice(0, part.count))
        changes.push({ type: 'replace', at, lines: [...unpairedNew.splice(0), ...added.splice(0, 1)] });
    }
  }
  placeUnpaired();
  return changes;
}

/** Lists the changes that turn a document into its upgraded text. */
export function listLineChanges(document: RenderedDocument, upgraded: string): LineChange[] {
  const old = [...document.lines];
  const texts = upgraded.split('\n').filter((text) => text.trim() !== '');
  const added = locateLines(texts.map((text) => ({ text, line: -1, origins: [] })));
  const changes: LineChange[] = [];
  let [before, hunk]: [DocumentLine | undefined, [DocumentLine[], DocumentLine[]]] = [undefined, [[], []]];
  // A line that only moves to another column is still the same line.
  const [oldTexts, newTexts] = [old, added].map((lines) => lines.map(({ text }) => text.trim()));
  for (const part of diffArrays(oldTexts ?? [], newTexts ?? [])) {
    if (part.removed) hunk[0].push(...old.splice(0, part.count));
    else if (part.added) hunk[1].push(...added.splice(0, part.count));
    else {
      changes.push(...pairLines(before, ...hunk));
      hunk = [[], []];
      for (const at of old.splice(0, part.count)) {
        const lines = added.splice(0, 1);
        if (lines[0]?.text !== at.text) changes.push({ type: 'replace', at, lines });
        before = at;
      }
    }
  }
  return [...changes, ...pairLines(before, ...hunk)];
}
