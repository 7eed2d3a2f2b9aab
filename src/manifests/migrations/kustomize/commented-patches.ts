import { dirname, resolve } from 'node:path';
import type { Cursor } from '../../edit/cursor.ts';
import { ManifestFile } from '../../edit/manifest-file.ts';

/** Returns the text below each `patches` key, commented out or not, with the offset at which it starts. */
function listPatchBlocks(text: string): { block: string; offset: number }[] {
  const starts = [...text.matchAll(/^(?:# ?)?(\w+):/gm)];
  return starts.flatMap(({ 1: key = '', index: offset }, position) =>
    key.startsWith('patches') ? { block: text.slice(offset, starts[position + 1]?.index), offset } : [],
  );
}

/** Lists the absolute paths that are commented out below one of a kustomization's `patches` keys. */
export function listCommentedPatches({ path, text }: ManifestFile): string[] {
  return listPatchBlocks(text)
    .flatMap(({ block }) => [...block.matchAll(/^[ \t]*#[ \t-]*(?:path: *)?["']?([^\s"']+\.(?:ya?ml|json))/gm)])
    .map(([, name = '']) => resolve(dirname(path), name));
}

/** A commented-out list item, with the comment lines after it that are indented further. */
const COMMENTED_ENTRY = /^([ \t]*#[ \t]*)- .*(?:\r?\n\1 {2}.*)*/gm;

/** Parses the commented-out entries of a kustomization's patches that are more than a path. */
export function listCommentedEntries({ path, text }: ManifestFile): { entry: Cursor; line: number }[] {
  return listPatchBlocks(text).flatMap(({ block, offset }) =>
    [...block.matchAll(COMMENTED_ENTRY)].flatMap(({ 0: lines, index }) => {
      const entry = new ManifestFile({ path, text: lines.replace(/^([ \t]*)#/gm, '$1 ') }).roots[0]?.at(0);
      return entry?.isMap ? { entry, line: text.slice(0, offset + index).split('\n').length } : [];
    }),
  );
}
