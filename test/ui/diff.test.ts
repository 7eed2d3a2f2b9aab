import { applyPatch } from 'diff';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { FileSection } from '../../src/manifests/edit/manifest-file.ts';
import { formatUnifiedDiff, highlightDiff } from '../../src/ui/reports/diff.ts';
import { makeTempDir, read } from '../support/folders.ts';

const join = (sections: FileSection[], side: keyof FileSection) => sections.map((section) => section[side]).join('');
const keep = (text: string) => ({ before: text, after: text });
const SIX = 'a\nb\nc\nd\ne\nf\n';

/** Applies the diffs of all the files with one run of each program. A file without old text does not exist yet. */
async function expectToApply(files: Record<string, FileSection[]>) {
  const entries = Object.entries(files);
  const input = entries.map(([path, sections]) => formatUnifiedDiff(path, sections)).join('');
  for (const [program, ...args] of ['git apply -p0', 'patch -p0 --fuzz=0 --binary --force'].map((line) =>
    line.split(' '),
  )) {
    const old = entries.map(([path, sections]) => [path, join(sections, 'before')]).filter(([, text]) => text !== '');
    const cwd = makeTempDir(Object.fromEntries(old));
    const { stdout } = await execa(program, args, { cwd, input });
    expect(stdout).not.toContain('offset');
    for (const [path, sections] of entries) expect(read(cwd, path), path).toBe(join(sections, 'after'));
  }
}

test('patch and git apply accept the diff of any kind of file', () =>
  expectToApply({
    crlf: [keep('a\r\n'), { before: 'b\r\nc\r\n', after: 'B\r\nc\r\n' }],
    'no-newline': [{ before: 'a\nb', after: 'A\nb' }],
    'gains-newline': [keep(SIX), { before: 'g', after: 'g\nh\n' }],
    'loses-newline': [{ before: 'a\nb\n', after: 'a\nb' }],
    bom: [{ before: '\uFEFFa\nb\n', after: '\uFEFFa\nB\n' }],
    new: [{ before: '', after: SIX }],
    emptied: [{ before: SIX, after: '' }],
    documents: [keep(SIX), { before: 'x\n', after: '' }, keep(SIX), keep(SIX), { before: '', after: 'y\n' }, keep(SIX)],
    'a space': [{ before: 'a\n', after: 'b\n' }],
    'größe "1"': [{ before: 'a\n', after: 'b\n' }],
  }));

test('patch and git apply accept the diff wherever the changes are in the documents', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', '---\n'), { maxLength: 8 })
    .map((all) => all.join(''));
  const section = fc.oneof(text.map(keep), fc.record({ before: text, after: text }));
  const files = fc
    .sample(fc.array(section, { minLength: 1, maxLength: 6 }), { seed: 20270101, numRuns: 200 })
    .filter((sections) => join(sections, 'before') !== join(sections, 'after'));
  return expectToApply(Object.fromEntries(files.entries()));
});

test('context comes from the next document too, and stops at a secret', () => {
  const secret = '---\nkind: Secret\nstringData:\n  a: hunter2hunter2\n';
  expect(
    formatUnifiedDiff('f', [keep(secret), { before: '---\nb: 1\n', after: '---\nb: 2\n' }, keep(`---\n${SIX}`)]),
  ).toBe('--- f\n+++ f\n@@ -5,5 +5,5 @@\n ---\n-b: 1\n+b: 2\n ---\n a\n b\n');
});

test.each([
  ['different', (index: number) => `item-${index}`],
  ['equal', () => 'item'],
])('one document with thousands of changes in %s items gets a small and correct diff', (_, getName) => {
  const list = (extra: string) =>
    Array.from({ length: 3000 }, (_, index) => `- name: ${getName(index)}\n  a: 1\n${extra}  b: 2\n`).join('');
  const [before, after] = [list(''), list('  a: 1\n')];
  const diff = formatUnifiedDiff('f', [{ before, after }]);
  expect(applyPatch(before, diff)).toBe(after);
  expect(diff.match(/^[-+]/gm)?.length).toBeLessThan(3300);
});

test('on a terminal, a file name is shown without quotes or escapes', () => {
  const [heading] = highlightDiff(formatUnifiedDiff('größe 1.yaml', [{ before: 'a\n', after: 'b\n' }]));
  expect(heading.text).toBe('── größe 1.yaml');
});
