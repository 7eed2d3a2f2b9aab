import { Cursor } from '../../edit/cursor.ts';
import { SourceDocument } from '../../edit/document.ts';
import { formatQuotedReplacement } from '../../edit/embedded.ts';
import { resolveAlias, YamlSyntaxError } from '../../edit/tree.ts';
import type { ConfigContext } from './config-context.ts';

/** YAML documents inside a string. */
export interface EmbeddedDocuments {
  roots: Cursor[];
  /** Writes the edits back into the string. */
  save(): void;
}

const SEPARATOR = /^(---[ \t]*(?:#.*)?\r?\n)/m;
const hasContent = (text: string): boolean => /^[ \t]*[^\s#]/m.test(text);

function findCommonIndent(block: string): string {
  const indents: string[] = block.match(/^ *(?=.*\S)/gm) ?? [];
  return indents.toSorted()[0] ?? '';
}

function splitDocuments(text: string, firstLine: number, eol: string): (string | SourceDocument)[] {
  let line = firstLine;
  return text.split(SEPARATOR).map((part) => {
    const start = line;
    line += part.split('\n').length - 1;
    return SEPARATOR.test(part) || !hasContent(part) ? part : new SourceDocument(part, start, eol);
  });
}

/** A literal block is read from the file's source text, to preserve its line endings, blank lines and line numbers. */
export function openEmbeddedDocuments(context: ConfigContext, at: Cursor): EmbeddedDocuments | undefined {
  const { document, path, text } = at;
  const match = document.find(path);
  if (match === undefined || text === undefined) return undefined;
  const { start, end } = resolveAlias(match.node);
  const sourceText = document.source.text.slice(start, end);
  const header = /^\|.*\r?\n/.exec(sourceText)?.[0];
  const block = sourceText.slice(header?.length);
  const indent = findCommonIndent(block);
  const body = header === undefined ? text : block.replace(new RegExp(`^${indent}(?=.*\\S)`, 'gm'), '');
  let parts: (string | SourceDocument)[];
  try {
    parts =
      header === undefined
        ? splitDocuments(body, at.line, '\n')
        : splitDocuments(body, at.line + 1, document.source.style.eol);
  } catch (error) {
    if (!(error instanceof YamlSyntaxError)) throw error;
    const message = `This patch is not valid YAML, so it is not upgraded: ${error.message}.`;
    context.report('error', 'config-unreadable', at, message, 'Correct the patch, and upgrade the file again.');
    return undefined;
  }
  const save = (): void => {
    const edited = parts.join('');
    if (edited === body) return;
    const replacement =
      header === undefined
        ? formatQuotedReplacement(sourceText, edited)
        : header + edited.replace(/^(?=.*\S)/gm, indent);
    document.splice(() => {
      const current = document.find(path);
      if (current === undefined) return undefined;
      const node = resolveAlias(current.node);
      return { start: node.start, end: node.end, text: replacement };
    });
  };
  return { roots: parts.filter((part) => typeof part !== 'string').map((part) => new Cursor(part)), save };
}
