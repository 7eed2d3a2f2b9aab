import { isDeepStrictEqual } from 'node:util';
import { diffIndices } from 'node-diff3';
import type { PlannedFile } from '../../model/plan.ts';
import { listStatements } from '../../plan/edits/text-edits.ts';
import { type MergeResult, mergeThreeWays } from './merge.ts';

export interface PlannedFileMerge extends MergeResult {
  /** The generated text that the edits were merged with. It is the next merge base. */
  generated: string;
}

const DEFINED_NAMES = /\b[a-z_]+(?=\(\) [{(]|=)/g;

const listCodeLines = (script: string): string[] => listStatements(script).map(({ text }) => text);

/** Whether the merged script mentions a function or a variable that only the full script defines. */
function needsFullText({ text, generated }: PlannedFileMerge, fullText: string): boolean {
  const listWords = (script: string): Set<string> =>
    new Set(
      listCodeLines(script)
        .join('\n')
        .match(/[\w-]+/g),
    );
  const [used, kept, defined] = [listWords(text), listWords(generated), new Set(text.match(DEFINED_NAMES))];
  return [...(fullText.match(DEFINED_NAMES) ?? [])].some(
    (name) => used.has(name) && !kept.has(name) && !defined.has(name),
  );
}

/** Lists each edit of a script's code, with the lines before and after it. */
function listEditsInContext({ text, generated }: PlannedFileMerge): (string | undefined)[][] {
  const lines = listCodeLines(generated);
  return diffIndices(lines, listCodeLines(text)).map(({ buffer1: [start, length], buffer2Content }) => [
    lines[start - 1],
    ...buffer2Content,
    lines[start + length],
  ]);
}

function countDifferingLines(first: string, second: string): number {
  const differences = diffIndices(first.split('\n'), second.split('\n'));
  return differences.reduce((sum, { buffer1, buffer2 }) => sum + buffer1[1] + buffer2[1], 0);
}

/**
 * Merges the user's edits with a planned file. A script is not shortened if that would remove or move lines that the
 * user has edited, or remove a function that the user's lines call.
 */
export function mergePlannedFile(
  { path, text, fullText = text }: PlannedFile,
  base: string,
  yours: string,
  skip: readonly string[] | undefined,
): PlannedFileMerge {
  const merge = (generated: string, from = { generated: base, text: yours }): PlannedFileMerge => ({
    ...mergeThreeWays(path, from.generated, from.text, generated, skip),
    generated,
  });
  if (fullText === text || yours === base) return merge(text);
  const isShortAlready = countDifferingLines(yours, text) <= countDifferingLines(yours, fullText);
  if (isShortAlready) {
    const short = merge(text);
    return short.conflicts.length === 0 && needsFullText(short, fullText) ? merge(fullText) : short;
  }
  const full = merge(fullText);
  if (full.conflicts.length > 0) return full;
  const short = merge(text, full);
  // A merge by lines can take the `done` of a removed loop for that of another, and move an edit there.
  const keepsEdits =
    short.conflicts.length === 0 && isDeepStrictEqual(listEditsInContext(short), listEditsInContext(full));
  return keepsEdits && !needsFullText(short, fullText) ? short : full;
}
