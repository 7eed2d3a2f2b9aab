import type { PlannedFile } from '../../model/plan.ts';
import { type MergeResult, mergeThreeWays } from './merge.ts';

export interface PlannedFileMerge extends MergeResult {
  /** The generated text that the edits were merged with. It is the next merge base. */
  generated: string;
}

const DEFINED_NAMES = /\b[a-z_]+(?=\(\) [{(]|=)/g;

/** Whether the merged script mentions a function or a variable that only the full script defines. */
function needsFullText(merged: string, { text, fullText = text }: PlannedFile): boolean {
  const listWords = (script: string): Set<string> => new Set(script.replace(/^\s*#.*/gm, '').match(/[\w-]+/g));
  const [used, kept, defined] = [listWords(merged), listWords(text), new Set(merged.match(DEFINED_NAMES))];
  return [...(fullText.match(DEFINED_NAMES) ?? [])].some(
    (name) => used.has(name) && !kept.has(name) && !defined.has(name),
  );
}

const countConflictLines = ({ conflicts }: MergeResult): number =>
  conflicts.reduce((sum, { yours, generated }) => sum + yours.length + generated.length, 0);

/**
 * Merges the user's edits with a planned file. A script is not shortened if that would remove lines that the user has
 * edited, or a function that the user's lines call.
 */
export function mergePlannedFile(
  file: PlannedFile,
  base: string,
  yours: string,
  skip: readonly string[] | undefined,
): PlannedFileMerge {
  const mergeWith = (generated: string): PlannedFileMerge => ({
    ...mergeThreeWays(file.path, base, yours, generated, skip),
    generated,
  });
  const short = mergeWith(file.text);
  if (file.fullText === undefined) return short;
  if (short.conflicts.length === 0 && !needsFullText(short.text, file)) return short;
  const full = mergeWith(file.fullText);
  return short.conflicts.length > 0 && countConflictLines(short) <= countConflictLines(full) ? short : full;
}
