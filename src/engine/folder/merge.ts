import { diff3Merge, diffIndices } from 'node-diff3';
import { parseAllDocuments } from 'yaml';
import { updateComments } from './comment-changes.ts';

export interface MergeConflict {
  /** The line number in the user's file. */
  line: number;
  yours: string[];
  generated: string[];
}

export interface MergeResult {
  /** The merged text, with the user's side of each conflict. */
  text: string;
  conflicts: MergeConflict[];
}

/**
 * diff3 treats edits of adjacent lines as a conflict. They can be merged if the generated lines only change in place.
 */
function mergeAdjacentEdits(base: string[], yours: string[], generated: string[]): string[] | undefined {
  if (base.length !== generated.length) return undefined;
  const result = [...generated];
  for (const { buffer1, buffer2Content } of diffIndices(base, yours).reverse()) {
    const [start, length] = buffer1;
    if (base.slice(start, start + length).some((line, index) => line !== generated[start + index])) return undefined;
    result.splice(start, length, ...buffer2Content);
  }
  return result;
}

/**
 * Merges lines that both sides changed. If the generated changes can be reverted in the user's lines, those already
 * include them.
 */
function mergeChangedLines(base: string[], yours: string[], generated: string[]): string[] | undefined {
  return mergeAdjacentEdits(base, yours, generated) ?? (mergeAdjacentEdits(generated, yours, base) && yours);
}

/** Merges lines that both sides added. The more deeply indented lines continue the block above, so they come first. */
function mergeAddedLines(yours: string[], generated: string[]): string[] {
  // The user's file may already have the generated lines, after a run that was killed before it stored the merge bases.
  if (`\n${yours.join('\n')}\n`.includes(`\n${generated.join('\n')}\n`)) return yours;
  const getDepth = (lines: string[]): number => {
    const first = lines.find((line) => /^\s*[^\s#]/.test(line)) ?? '';
    return first.search(/\S|$/) + (/^\s*- /.test(first) ? 0.5 : 0);
  };
  return getDepth(generated) > getDepth(yours) ? [...generated, ...yours] : [...yours, ...generated];
}

/** Keeps the user's whole text, and reports a single conflict at the first difference. */
export function toWholeFileConflict(yours: string, generated: string): MergeResult {
  const [first] = diffIndices(yours.split('\n'), generated.split('\n'));
  const conflict = {
    line: (first?.buffer1[0] ?? 0) + 1,
    yours: first?.buffer1Content ?? [],
    generated: first?.buffer2Content ?? [],
  };
  return { text: yours, conflicts: [conflict] };
}

function isValidYaml(text: string): boolean {
  return parseAllDocuments(text, { logLevel: 'silent' }).every(({ errors }) => errors.length === 0);
}

/** Once a remedy is skipped, its lines belong to the user, so an edit of them is kept, without the remedy's comment. */
function keepSkippedRemedy(
  base: string[],
  yours: string[],
  generated: string[],
  skip: readonly string[],
): string[] | undefined {
  const isRemedyComment = (line: string): boolean => /^\s*#/.test(line) && skip.some((id) => line.endsWith(`(${id})`));
  return generated.length === 0 && base.some(isRemedyComment)
    ? yours.filter((line) => !isRemedyComment(line))
    : undefined;
}

/** Merges the user's edits with the newly generated text. `skip` is the spec's list of skipped finding ids. */
export function mergeThreeWays(
  path: string,
  base: string,
  yours: string,
  generated: string,
  skip: readonly string[] = [],
): MergeResult {
  if (yours === base || yours === generated) return { text: generated, conflicts: [] };
  if (generated === base) return { text: yours, conflicts: [] };
  const conflicts: MergeConflict[] = [];
  const isYaml = /\.ya?ml$/.test(path);
  const updated = updateComments(path, base.split('\n'), yours.split('\n'), generated.split('\n'));
  const findLine = (index: number): number => findLineBeforeMerge(yours, updated.yours.join('\n'), index + 1);
  const lines = diff3Merge(updated.yours, updated.base, generated.split('\n')).flatMap(({ ok, conflict }) => {
    if (conflict === undefined) return ok;
    const isAdded = isYaml && conflict.o.length === 0;
    const resolved = isAdded
      ? mergeAddedLines(conflict.a, conflict.b)
      : (mergeChangedLines(conflict.o, conflict.a, conflict.b) ??
        keepSkippedRemedy(conflict.o, conflict.a, conflict.b, skip));
    if (resolved === undefined)
      conflicts.push({ line: findLine(conflict.aIndex), yours: conflict.a, generated: conflict.b });
    return resolved ?? conflict.a;
  });
  const text = lines.join('\n');
  // Edits that are far apart can still conflict: both sides may add the same key.
  const isBroken = isYaml && !isValidYaml(text) && isValidYaml(yours);
  return isBroken ? toWholeFileConflict(yours, text) : { text, conflicts };
}

/** Finds the line of `yours` that became this line of the merged text, or else the nearest one. */
export function findLineBeforeMerge(yours: string, merged: string, line: number): number {
  let shift = 0;
  for (const { buffer1, buffer2 } of diffIndices(merged.split('\n'), yours.split('\n'))) {
    if (line <= buffer1[0]) break;
    if (line <= buffer1[0] + buffer1[1]) return buffer2[0] + Math.max(1, Math.min(line - buffer1[0], buffer2[1]));
    shift += buffer2[1] - buffer1[1];
  }
  return line + shift;
}
