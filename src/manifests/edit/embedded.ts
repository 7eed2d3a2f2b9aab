import type { Cursor } from './cursor.ts';
import { ManifestFile } from './manifest-file.ts';

/** YAML inside a string, such as an inline patch. */
export interface EmbeddedFile {
  file: ManifestFile;
  /** Writes the file's edits back into the string. */
  save(): void;
}

/** Formats the text that replaces any scalar but a literal block. A comment on a folded block's first line is kept. */
export function formatQuotedReplacement(sourceText: string, text: string): string {
  return JSON.stringify(text) + (/^>\S*([ \t]+#[^\r\n]*)/.exec(sourceText)?.[1] ?? '');
}

export function openEmbeddedFile(at: Cursor, path: string): EmbeddedFile {
  const { document } = at;
  const original = at.text ?? '';
  // The blank lines make the line numbers of findings match the outer file.
  const padding = '\n'.repeat(at.line);
  const file = new ManifestFile({ path, text: padding + original });
  const save = (): void => {
    const text = file.render().replace(new RegExp(`^\\n{0,${padding.length}}`), '');
    if (text === original) return;
    const { start = 0, end = 0 } = document.find(at.path)?.node ?? {};
    const { text: outer, style } = document.source;
    const sourceText = outer.slice(start, end);
    const [, header, indent = ''] = /^(\|[^\r\n]*)\s*?\n( *)\S/.exec(sourceText) ?? [];
    const lines = text
      .trimEnd()
      .split('\n')
      .map((line) => (line === '' ? '' : indent + line));
    const replacement =
      header === undefined ? formatQuotedReplacement(sourceText, text) : [header, ...lines].join(style.eol);
    document.queue(at.path, { start, end, text: replacement });
  };
  return { file, save };
}
