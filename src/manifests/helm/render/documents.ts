import type { RenderedLine } from './render.ts';

/** The map or list item that a line belongs to. */
export interface Parent {
  /** The keys that lead to it, joined with dots. List items add nothing. */
  path: string;
  line: number;
  /** For a list item, the key that has the list. */
  outer?: Parent;
}

export interface DocumentLine extends RenderedLine {
  parent: Parent;
  key: string | undefined;
  /** The column of the key, after any dashes. */
  column: number;
}

/** One YAML document of a partial rendering. Line `n` of its text is `lines[n]`. */
export interface RenderedDocument {
  text: string;
  lines: DocumentLine[];
  /** The lines that an action would print, and that the text therefore lacks. */
  inclusions: DocumentLine[];
}

interface OpenNode extends Parent {
  column: number;
  /** Whether it has no value on its own line, and no key below it so far. */
  awaitsValue: boolean;
}

const ROOT: OpenNode = { path: '', line: -1, column: -1, awaitsValue: false };
const LINE = /^( *)((?:-(?: +|$))*)(?:["']?([^\s"'#{[][^\s"']*?)["']? *:(?: +|$))?(.*)$/s;

/**
 * Stands in for a map that an action prints whole, so that it is not taken for a missing one. The conversions add no
 * defaults to a strategy of this type, and any other map only has to be there.
 */
export const PRINTED_MAP = 'type: Recreate';

export const findIndent = ({ text }: RenderedLine): number => text.search(/\S/);

export const joinPath = (path: string, key: string | undefined): string => [path, key].filter(Boolean).join('.');

/** Finds each line's parent from the indentation alone, which also works for text that is not valid YAML. */
export function locateLines(lines: readonly RenderedLine[]): DocumentLine[] {
  const open: OpenNode[] = [];
  const getTop = (): OpenNode => open.at(-1) ?? ROOT;
  const closeFrom = (column: number): void => {
    while (getTop().column >= column) open.pop();
  };
  return lines.map((line): DocumentLine => {
    const [, spaces = '', dashes = '', key, value = ''] = LINE.exec(line.text) ?? [];
    if (line.inclusion !== undefined) {
      const column = line.inclusion.indent ?? getTop().column + (getTop().awaitsValue ? 2 : 0);
      closeFrom(column + 1);
      // The dashes of a list may be in the column of its key.
      if (!getTop().awaitsValue) closeFrom(Math.max(0, column));
      return { ...line, parent: getTop(), key: undefined, column };
    }
    const column = spaces.length + dashes.length;
    if (dashes === '' && key === undefined) return { ...line, parent: getTop(), key, column };
    closeFrom(spaces.length + Number(dashes !== ''));
    if (dashes !== '')
      open.push({
        path: getTop().path,
        outer: getTop(),
        line: line.line,
        column: spaces.length + 1,
        awaitsValue: false,
      });
    const parent = getTop();
    parent.awaitsValue = false;
    const awaitsValue = /^(#|$)/.test(value);
    if (key !== undefined) open.push({ path: joinPath(parent.path, key), line: line.line, column, awaitsValue });
    return { ...line, parent, key, column };
  });
}

function buildDocument(rendered: readonly RenderedLine[]): RenderedDocument {
  const located = locateLines(rendered);
  const parentsWithText = new Set(located.flatMap(({ parent, text }) => (/^\s*[^\s#]/.test(text) ? parent : [])));
  const lines = located.flatMap((line, index): DocumentLine[] => {
    if (line.inclusion === undefined) return [line];
    const [previous, next] = [located[index - 1], located.slice(index).find(({ inclusion }) => !inclusion)];
    const isOnlyChild =
      previous?.line === line.parent.line &&
      /:\s*$/.test(previous.text) &&
      line.column > previous.column &&
      !parentsWithText.has(line.parent) &&
      !(next?.parent.path === line.parent.path);
    return isOnlyChild ? [{ ...line, text: ' '.repeat(line.column) + PRINTED_MAP }] : [];
  });
  return {
    text: lines.map(({ text }) => `${text}\n`).join(''),
    lines,
    inclusions: located.filter(({ inclusion }) => inclusion !== undefined),
  };
}

/** Like Helm, this also splits at a `---` that a trim marker has joined to the next line. */
export function splitDocuments(lines: readonly RenderedLine[]): RenderedDocument[] {
  const groups: RenderedLine[][] = [[]];
  for (const line of lines) {
    if (line.text.startsWith('---')) groups.push([]);
    const text = line.text.replace(/^---\s*/, '');
    if (text !== '' || line.inclusion !== undefined) groups.at(-1)?.push({ ...line, text });
  }
  return groups.filter((group) => group.length > 0).map(buildDocument);
}
