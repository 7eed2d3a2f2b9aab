import { Cursor } from '../../edit/cursor.ts';
import { SourceDocument } from '../../edit/document.ts';
import { quotedInPlaceOf } from '../../edit/embedded.ts';
import { resolved, SyntaxFault } from '../../edit/tree.ts';
import type { Scope } from './scope.ts';

/** YAML that stands inside a string. */
export interface Embedded {
  roots: Cursor[];
  /** Writes the edits back into the string. */
  save(): void;
}

const SEPARATOR = /^(---[ \t]*(?:#.*)?\r?\n)/m;
const hasContent = (text: string): boolean => /^[ \t]*[^\s#]/m.test(text);

function commonIndent(block: string): string {
  const indents: string[] = block.match(/^ *(?=.*\S)/gm) ?? [];
  return indents.toSorted()[0] ?? '';
}

function partsOf(text: string, firstLine: number, eol: string): (string | SourceDocument)[] {
  let line = firstLine;
  return text.split(SEPARATOR).map((part) => {
    const start = line;
    line += part.split('\n').length - 1;
    return SEPARATOR.test(part) || !hasContent(part) ? part : new SourceDocument(part, start, eol);
  });
}

/** A literal block is read from the file's own text, so that its line ends, blank lines and line numbers stay. */
export function openEmbedded(scope: Scope, at: Cursor): Embedded | undefined {
  const { document, path, text } = at;
  const spot = document.find(path);
  if (spot === undefined || text === undefined) return undefined;
  const { start, end } = resolved(spot.node);
  const spelled = document.page.text.slice(start, end);
  const header = /^\|.*\r?\n/.exec(spelled)?.[0];
  const block = spelled.slice(header?.length);
  const indent = commonIndent(block);
  const body = header === undefined ? text : block.replace(new RegExp(`^${indent}(?=.*\\S)`, 'gm'), '');
  let parts: (string | SourceDocument)[];
  try {
    parts = header === undefined ? partsOf(body, at.line, '\n') : partsOf(body, at.line + 1, document.page.style.eol);
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error;
    const message = `This patch is not valid YAML, so it is not upgraded: ${error.message}.`;
    scope.report('error', 'config-unreadable', at, message, 'Correct it, and upgrade the file again.');
    return undefined;
  }
  const save = (): void => {
    const edited = parts.join('');
    if (edited === body) return;
    const respelled =
      header === undefined ? quotedInPlaceOf(spelled, edited) : header + edited.replace(/^(?=.*\S)/gm, indent);
    document.splice(() => {
      const current = document.find(path);
      if (current === undefined) return undefined;
      const node = resolved(current.node);
      return { start: node.start, end: node.end, text: respelled };
    });
  };
  return { roots: parts.filter((part) => typeof part !== 'string').map((part) => new Cursor(part)), save };
}
