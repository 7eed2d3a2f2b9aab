import type { Cursor } from './cursor.ts';
import { ManifestFile } from './manifest-file.ts';

/** YAML inside a string, such as an inline patch. */
export interface Embedded {
  file: ManifestFile;
  /** Puts the file's edits back into the string. */
  save(): void;
}

/** In place of a scalar that is no literal block. A folded block's first line may end in a comment, which stays. */
export function quotedInPlaceOf(spelled: string, text: string): string {
  return JSON.stringify(text) + (/^>\S*([ \t]+#[^\r\n]*)/.exec(spelled)?.[1] ?? '');
}

export function embeddedAt(at: Cursor, path: string): Embedded {
  const { document } = at;
  const original = at.text ?? '';
  // The blank lines give its findings the lines of the outer file.
  const padding = '\n'.repeat(at.line);
  const file = new ManifestFile({ path, text: padding + original });
  const save = (): void => {
    const text = file.render().replace(new RegExp(`^\\n{0,${padding.length}}`), '');
    if (text === original) return;
    document.splice(() => {
      const { start = 0, end = 0 } = document.find(at.path)?.node ?? {};
      const { text: outer, style } = document.page;
      const spelled = outer.slice(start, end);
      const [, header, indent = ''] = /^(\|[^\r\n]*)\s*?\n( *)\S/.exec(spelled) ?? [];
      const lines = text
        .trimEnd()
        .split('\n')
        .map((line) => (line === '' ? '' : indent + line));
      return {
        start,
        end,
        text: header === undefined ? quotedInPlaceOf(spelled, text) : [header, ...lines].join(style.eol),
      };
    });
  };
  return { file, save };
}
