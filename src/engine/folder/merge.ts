import { diff3Merge, diffIndices } from 'node-diff3';
import { parseAllDocuments } from 'yaml';
import { updateComments } from './comment-changes.ts';

export interface Clash {
  /** In the user's file. */
  line: number;
  yours: string[];
  generated: string[];
}

export interface Merged {
  /** With the user's side wherever the two clash. */
  text: string;
  clashes: Clash[];
}

/** diff3 calls edits of neighbouring lines a conflict. They are none where generated lines only change in place. */
function sideBySide(base: string[], yours: string[], generated: string[]): string[] | undefined {
  if (base.length !== generated.length) return undefined;
  const result = [...generated];
  for (const { buffer1, buffer2Content } of diffIndices(base, yours).reverse()) {
    const [start, length] = buffer1;
    if (base.slice(start, start + length).some((line, index) => line !== generated[start + index])) return undefined;
    result.splice(start, length, ...buffer2Content);
  }
  return result;
}

/** If the generated changes can be taken back out of the user's lines, those have them already. */
function bothChanged(base: string[], yours: string[], generated: string[]): string[] | undefined {
  return sideBySide(base, yours, generated) ?? (sideBySide(generated, yours, base) && yours);
}

/** Where both only add lines, the deeper-indented ones continue what stands above, and so come first. */
function bothAdded(yours: string[], generated: string[]): string[] {
  // As after a run that was killed before it had stored its copies for merging.
  if (`\n${yours.join('\n')}\n`.includes(`\n${generated.join('\n')}\n`)) return yours;
  const depth = (lines: string[]): number => {
    const first = lines.find((line) => /^\s*[^\s#]/.test(line)) ?? '';
    return first.search(/\S|$/) + (/^\s*- /.test(first) ? 0.5 : 0);
  };
  return depth(generated) > depth(yours) ? [...generated, ...yours] : [...yours, ...generated];
}

/** The whole difference between two texts, as one clash. */
export function clashOf(yours: string, generated: string): Merged {
  const [first] = diffIndices(yours.split('\n'), generated.split('\n'));
  const clash = {
    line: (first?.buffer1[0] ?? 0) + 1,
    yours: first?.buffer1Content ?? [],
    generated: first?.buffer2Content ?? [],
  };
  return { text: yours, clashes: [clash] };
}

function isValidYaml(text: string): boolean {
  return parseAllDocuments(text, { logLevel: 'silent' }).every(({ errors }) => errors.length === 0);
}

/** The lines of a remedy that is now skipped are the user's own, so an edit of them stays, without the remedy's comment. */
function keepDeclined(
  base: string[],
  yours: string[],
  generated: string[],
  skip: readonly string[],
): string[] | undefined {
  const isReason = (line: string): boolean => /^\s*#/.test(line) && skip.some((id) => line.endsWith(`(${id})`));
  return generated.length === 0 && base.some(isReason) ? yours.filter((line) => !isReason(line)) : undefined;
}

/** `skip` is the spec's. */
export function mergeThreeWays(
  path: string,
  base: string,
  yours: string,
  generated: string,
  skip: readonly string[] = [],
): Merged {
  if (yours === base || yours === generated) return { text: generated, clashes: [] };
  if (generated === base) return { text: yours, clashes: [] };
  const clashes: Clash[] = [];
  const isYaml = /\.ya?ml$/.test(path);
  const updated = updateComments(path, base.split('\n'), yours.split('\n'), generated.split('\n'));
  const findLine = (index: number): number => findLineBeforeMerge(yours, updated.yours.join('\n'), index + 1);
  const lines = diff3Merge(updated.yours, updated.base, generated.split('\n')).flatMap(({ ok, conflict }) => {
    if (conflict === undefined) return ok;
    const isAdded = isYaml && conflict.o.length === 0;
    const both = isAdded
      ? bothAdded(conflict.a, conflict.b)
      : (bothChanged(conflict.o, conflict.a, conflict.b) ?? keepDeclined(conflict.o, conflict.a, conflict.b, skip));
    if (both === undefined) clashes.push({ line: findLine(conflict.aIndex), yours: conflict.a, generated: conflict.b });
    return both ?? conflict.a;
  });
  const text = lines.join('\n');
  // Edits far apart can still clash: both sides may add the same key.
  const isBroken = isYaml && !isValidYaml(text) && isValidYaml(yours);
  return isBroken ? clashOf(yours, text) : { text, clashes };
}

/** The line of `yours` that became this line of the merged text, or else the nearest one. */
export function findLineBeforeMerge(yours: string, merged: string, line: number): number {
  let shift = 0;
  for (const { buffer1, buffer2 } of diffIndices(merged.split('\n'), yours.split('\n'))) {
    if (line <= buffer1[0]) break;
    if (line <= buffer1[0] + buffer1[1]) return buffer2[0] + Math.max(1, Math.min(line - buffer1[0], buffer2[1]));
    shift += buffer2[1] - buffer1[1];
  }
  return line + shift;
}
