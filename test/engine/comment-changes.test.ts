import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type MergeResult, mergeThreeWays } from '../../src/engine/folder/merge.ts';

const text = (...lines: string[]) => `${lines.join('\n')}\n`;
const BASE = text('# Old heading', 'a: 1', '# Old reason', 'b: 2', 'c: 3');
const REWORDED = text('a: 1', '# A new reason', '# on two lines', 'b: 2', '# A new note', 'c: 3');

test.for([
  ['a value under it', BASE.replace('b: 2', 'b: 9'), REWORDED.replace('b: 2', 'b: 9')],
  ['a value under a comment that is removed', BASE.replace('a: 1', 'a: 9'), REWORDED.replace('a: 1', 'a: 9')],
  ['a value under a new comment', BASE.replace('c: 3', 'c: 9'), REWORDED.replace('c: 3', 'c: 9')],
  ['a new key above it', BASE.replace('a: 1', 'a: 1\nmine: 1'), REWORDED.replace('a: 1', 'a: 1\nmine: 1')],
  [
    'a new key where a comment is added',
    BASE.replace('b: 2', 'b: 2\nmine: 1'),
    REWORDED.replace('b: 2', 'b: 2\nmine: 1'),
  ],
  ['the comment itself', BASE.replace('Old reason', 'Mine'), text('a: 1', '# Mine', 'b: 2', '# A new note', 'c: 3')],
  ['the comment removed with its key', BASE.replace('# Old reason\nb: 2\n', ''), text('a: 1', '# A new note', 'c: 3')],
  ['a file that has the new comments already', `${REWORDED}mine: 1\n`, `${REWORDED}mine: 1\n`],
])('a reworded comment does not conflict with an edit: %s', ([, yours, merged]) => {
  expect(mergeThreeWays('config.yaml', BASE, yours, REWORDED)).toEqual<MergeResult>({ text: merged, conflicts: [] });
});

test('a reworded comment does not conflict with an edit below it when a commented line is added above it', () => {
  const generated = text('# Old heading', 'a: 1', '# Why', 'new: 1', '# A new reason', 'b: 2', 'c: 3');
  const edit = (file: string) => file.replace('b: 2', 'mine: 1\nb: 9');
  expect(mergeThreeWays('start.sh', BASE, edit(BASE), generated)).toEqual({ text: edit(generated), conflicts: [] });
});

test("a value that both sides change still conflicts, at its line in the user's file", () => {
  const generated = text('# One', '# Two', '# Three', 'a: 1', '# A new reason', 'b: 5', 'c: 3');
  expect(mergeThreeWays('config.yaml', BASE, BASE.replace('b: 2', 'b: 9'), generated).conflicts).toEqual([
    { line: 4, yours: ['b: 9'], generated: ['b: 5'] },
  ]);
});

test("in the README, the user's sentence wins over a reworded one, and a command that both change conflicts", () => {
  const readme = (sentence: string, command: string) => text('# lab', '', sentence, '', '```sh', command, '```');
  const base = readme('Old.', 'kind create');
  expect(
    mergeThreeWays('README.md', base, readme('Mine.', 'kind create'), readme('New.', 'kind make')),
  ).toEqual<MergeResult>({
    text: readme('Mine.', 'kind make'),
    conflicts: [],
  });
  const { conflicts } = mergeThreeWays('README.md', base, readme('Old.', 'kind mine'), readme('New.', 'kind make'));
  expect(conflicts).toEqual([{ line: 6, yours: ['kind mine'], generated: ['kind make'] }]);
});

test("whatever happens to the generated comments, the user's values and comments are kept without a conflict", () => {
  const count = fc.integer({ min: 0, max: 2 });
  const edit = fc.constantFrom('none', 'none', 'change', 'remove', 'add', 'comment');
  const makeComments = (word: string, key: number, length: number) =>
    Array.from({ length }, (_, line) => `# ${word} ${key}.${line}`);
  const keys = fc.array(fc.record({ before: count, after: count, edit }), { minLength: 1, maxLength: 8 });
  const property = fc.property(keys, (entries) => {
    const base = entries.flatMap(({ before }, key) => [...makeComments('old', key, before), `k${key}: 1`]);
    const generated = entries.flatMap(({ after }, key) => [...makeComments('new', key, after), `k${key}: 1`]);
    const yours = entries.flatMap(({ before, edit }, key) => [
      ...(edit === 'comment' ? [`# mine ${key}`] : makeComments('old', key, before)),
      ...(edit === 'remove' ? [] : [`k${key}: ${edit === 'change' ? 2 : 1}`]),
      ...(edit === 'add' ? [`mine${key}: 1`] : []),
    ]);
    const merged = mergeThreeWays('config.yaml', text(...base), text(...yours), text(...generated));
    const dropGenerated = (lines: string[]) => lines.filter((line) => !/^(# old|# new|$)/.test(line));
    expect(merged.conflicts).toEqual([]);
    expect(dropGenerated(merged.text.split('\n'))).toEqual(dropGenerated(yours));
  });
  fc.assert(property, { seed: 20270101, numRuns: 500 });
});
