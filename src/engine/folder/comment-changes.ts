import { diffIndices } from 'node-diff3';

/** The lines of the base from `start` up to `end` become `lines`. */
interface Replacement {
  start: number;
  end: number;
  lines: string[];
}

function listReplacements(base: string[], changed: string[]): (Replacement & { changedStart: number })[] {
  return diffIndices(base, changed).map(({ buffer1: [start, length], buffer2: [changedStart], buffer2Content }) => ({
    start,
    end: start + length,
    lines: buffer2Content,
    changedStart,
  }));
}

/** Returns for each line whether it is a comment. In Markdown, everything except code and tables counts as one. */
function markComments(path: string, lines: readonly string[]): boolean[] {
  let isCode = !path.endsWith('.md');
  return lines.map((line) => {
    if (path.endsWith('.md') && line.startsWith('```')) isCode = !isCode;
    return isCode ? /^\s*#( |$)/.test(line) : !/^(\||```)/.test(line);
  });
}

/** Returns the start and end of each run of comment lines in a part of a file. */
function findRuns(isComment: readonly boolean[], start: number, end: number): [number, number][] {
  const runs: [number, number][] = [];
  for (let index = start; index < end; index++) {
    if (!isComment[index]) continue;
    const last = runs.at(-1);
    if (last?.[1] === index) last[1]++;
    else runs.push([index, index + 1]);
  }
  return runs;
}

/**
 * Lists the changed comments. One that is added or removed together with its lines is left to the merge of those lines.
 */
function listCommentChanges(path: string, base: string[], generated: string[]): Replacement[] {
  const [inBase, inGenerated] = [markComments(path, base), markComments(path, generated)];
  return listReplacements(base, generated).flatMap(({ start, end, lines, changedStart }) => {
    const changedEnd = changedStart + lines.length;
    if ([...inBase.slice(start, end), ...inGenerated.slice(changedStart, changedEnd)].every(Boolean))
      return [{ start, end, lines }];
    const [before, after] = [findRuns(inBase, start, end), findRuns(inGenerated, changedStart, changedEnd)];
    const toReplacement = ([from, to]: [number, number], run: [number, number] | undefined): Replacement => ({
      start: from,
      end: to,
      lines: run === undefined ? [] : generated.slice(...run),
    });
    if (before.length === after.length) return before.map((run, index) => toReplacement(run, after[index]));
    // The comments at the end of the change explain the same unchanged line, whatever was added or removed above them.
    const [lastBefore, lastAfter] = [before.at(-1), after.at(-1)];
    return lastBefore?.[1] === end && lastAfter?.[1] === changedEnd ? [toReplacement(lastBefore, lastAfter)] : [];
  });
}

function replaceLines(base: readonly string[], replacements: readonly Replacement[]): string[] {
  const result = [...base];
  for (const { start, end, lines } of replacements.toSorted((a, b) => a.start - b.start || a.end - b.end).reverse())
    result.splice(start, end - start, ...lines);
  return result;
}

/**
 * Applies the generated comment changes to the base and to the user's file before they are merged, so that a reworded
 * comment never conflicts with an edit. A comment that the user has changed or removed stays as the user left it.
 */
export function updateComments(
  path: string,
  base: string[],
  yours: string[],
  generated: string[],
): { base: string[]; yours: string[] } {
  const changes = listCommentChanges(path, base, generated);
  const edits = listReplacements(base, yours);
  const untouched = changes.filter(({ start, end }) => !edits.some((edit) => edit.start < end && start < edit.end));
  // After a run that was killed before it stored the new base, the user's file has a new comment already.
  const missing = untouched.filter(
    ({ start, end, lines }) =>
      start < end ||
      !edits.some((edit) => edit.start <= start && start <= edit.end && edit.lines.includes(lines[0] ?? '')),
  );
  return { base: replaceLines(base, changes), yours: replaceLines(base, [...edits, ...missing]) };
}
