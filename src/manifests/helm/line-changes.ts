import { diffArrays } from 'diff';
import { type DocumentLine, locateLines, type RenderedDocument } from './documents.ts';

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

/** Splits added lines into one change for each key or list item. */
function listInsertions(at: DocumentLine, added: readonly DocumentLine[]): LineChange[] {
  const changes: LineChange[] = [];
  for (const line of added) {
    const last = changes.at(-1);
    if (last !== undefined && line.text.search(/\S/) > (last.lines[0]?.text.search(/\S/) ?? 0)) last.lines.push(line);
    else changes.push({ type: 'insert', at, lines: [line] });
  }
  return changes;
}

/** Gives each new line to the old line that it comes from, since actions may stand between the old lines. */
function pairLines(before: DocumentLine | undefined, old: DocumentLine[], added: DocumentLine[]): LineChange[] {
  const changes: LineChange[] = [];
  let [previous, unpairedOld, unpairedNew] = [before, [] as DocumentLine[], [] as DocumentLine[]];
  const replaceUnpaired = (): void => {
    for (const at of unpairedOld) {
      changes.push({ type: 'replace', at, lines: unpairedNew });
      [previous, unpairedNew] = [at, []];
    }
    unpairedOld = [];
  };
  for (const part of diffArrays(old.map(identify), added.map(identify))) {
    if (part.removed) unpairedOld.push(...old.splice(0, part.count));
    else if (part.added) unpairedNew.push(...added.splice(0, part.count));
    else {
      replaceUnpaired();
      for (const at of old.splice(0, part.count)) {
        changes.push({ type: 'replace', at, lines: [...unpairedNew, ...added.splice(0, 1)] });
        [previous, unpairedNew] = [at, []];
      }
    }
  }
  replaceUnpaired();
  return previous === undefined ? changes : [...changes, ...listInsertions(previous, unpairedNew)];
}

/** Lists the changes that turn a document into its upgraded text. */
export function listLineChanges(document: RenderedDocument, upgraded: string): LineChange[] {
  const old = [...document.lines];
  const texts = upgraded.split('\n').filter((text) => text.trim() !== '');
  const added = locateLines(texts.map((text) => ({ text, line: -1, origins: [] })));
  const changes: LineChange[] = [];
  let [before, hunk]: [DocumentLine | undefined, [DocumentLine[], DocumentLine[]]] = [undefined, [[], []]];
  const parts = diffArrays(
    old.map(({ text }) => text),
    texts,
  );
  for (const part of parts) {
    if (part.removed) hunk[0].push(...old.splice(0, part.count));
    else if (part.added) hunk[1].push(...added.splice(0, part.count));
    else {
      changes.push(...pairLines(before, ...hunk));
      added.splice(0, part.count);
      [before, hunk] = [old.splice(0, part.count).at(-1), [[], []]];
    }
  }
  return [...changes, ...pairLines(before, ...hunk)];
}
