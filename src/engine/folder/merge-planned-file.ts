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

/** Whether `base` has a line that the shortening removes. */
function getsShorter(base: string, text: string, fullText: string): boolean {
  const [kept, all] = [new Set(listCodeLines(text)), new Set(listCodeLines(fullText))];
  return listCodeLines(base).some((line) => all.has(line) && !kept.has(line));
}

/**
 * Merges the user's edits with a planned file. The file is not shortened if that would remove or move lines that the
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
  const direct = merge(text);
  if (fullText === text || yours === base) return direct;
  const isClean = direct.conflicts.length === 0;
  // A killed run may have shortened the file and not yet its base.
  if ((isClean && direct.text === yours) || !getsShorter(base, text, fullText))
    return isClean && needsFullText(direct, fullText) ? merge(fullText) : direct;
  const full = merge(fullText);
  if (full.conflicts.length > 0) return isClean && !needsFullText(direct, fullText) ? direct : full;
  const short = merge(text, full);
  // A merge by lines can take the `done` of a removed loop for that of another, and move an edit there.
  const keepsEdits =
    short.conflicts.length === 0 && isDeepStrictEqual(listEditsInContext(short), listEditsInContext(full));
  return keepsEdits && !needsFullText(short, fullText) ? short : full;
}
