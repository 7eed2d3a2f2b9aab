import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFiles } from '../../src/manifests/edit/read-files.ts';
import { parseAnyLayout } from '../../src/manifests/edit/tree.ts';
import { parseUsualLayout } from '../../src/manifests/edit/usual-layout.ts';
import { sharedPath } from '../support/shared-data.ts';

/** Says whether the short cut took the text. */
function agrees(text: string): boolean {
  const root = parseUsualLayout(text);
  if (root !== undefined) expect({ root, hasAliases: false }, JSON.stringify(text)).toEqual(parseAnyLayout(text));
  return root !== undefined;
}

const USUAL = `text|two  words|80|-1.5|0644|on|~|a:b|a#b|http://x/y?z=1|--flag=[a]|é|"a # b: c"|''|'"'|{}|[]|[a, "b,c",'']|[ 1 ]|`;
const ODD = [...' \n\r\t#:-"\'[]{},&*!|>?%@`\\\u00a0\u2028\u0085\0a', ': ', ' #', '- ', '---', '...', '\n  ', '\n- '];

const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 3 });
const trail = fc.constantFrom('', '', '  ', ' # c: d', '\n', '\n# c', '\n       # c');
const line = fc.tuple(fc.constantFrom(...USUAL.split('|')), trail).map(([value, rest]) => ` ${value}${rest}`);
const indented = (text: string, by: string) => text.replaceAll('\n', `\n${by}`);
const { block } = fc.letrec<{ block: string; map: string; list: string; value: string }>((tie) => ({
  block: fc.oneof(tie('map'), tie('list')),
  map: some(fc.tuple(fc.constantFrom('a', 'on', '1.0', 'a.b/c-d'), tie('value'))).map((pairs) =>
    pairs.map(([key, value]) => `${key}:${value}`).join('\n'),
  ),
  list: some(
    fc.oneof(
      { maxDepth: 3, depthIdentifier: 'block' },
      line,
      fc.tuple(tie('map'), fc.constantFrom(' ', '   ')).map(([map, gap]) => gap + indented(map, ` ${gap}`)),
    ),
  ).map((items) => `-${items.join('\n-')}`),
  value: fc.oneof(
    { maxDepth: 3, depthIdentifier: 'block' },
    line,
    trail,
    fc
      .tuple(trail, tie('block'), fc.constantFrom('', ' ', '    '))
      .map(([rest, text, by]) => rest + indented(`\n${text}`, by)),
  ),
}));
const document = fc
  .tuple(fc.constantFrom('', '---\n', '--- \n# c\n'), block, fc.constantFrom('', '\n'), fc.constantFrom('\n', '\r\n'))
  .map(([start, body, end, eol]) => (start + body + end).replaceAll('\n', eol));

test('the short cut gives the same tree as the full parser or none, also on damaged text', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...ODD)), { maxLength: 2 });
  const texts = fc.tuple(document, damage).map(([whole, cuts]) =>
    cuts.reduce((text, [place, length, filling]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + filling + text.slice(at + length);
    }, whole),
  );
  const samples = fc.sample(texts, { seed: 20261225, numRuns: 4000 });
  expect(samples.filter(agrees).length).toBeGreaterThan(samples.length / 4);
});

test('it takes most real manifests', (context) => {
  const documents = readFiles([sharedPath(context, 'data/legacy')]).files.flatMap(({ text }) =>
    text.split(/^(?=---)/m),
  );
  expect(documents.filter(agrees).length).toBeGreaterThan(documents.length / 2);
});

test('it leaves deep nesting and huge lines to the full parser', () => {
  const deep = Array.from({ length: 120 }, (_, depth) => `${' '.repeat(depth)}a:\n`).join('');
  const texts = [
    deep,
    `a: ${'b '.repeat(1e6)}c\n`,
    `a:${' '.repeat(1e6)}&\n`,
    `a: b${' '.repeat(1e6)}:\n`,
    `a: [${' '.repeat(1e6)}\n`,
  ];
  expect(texts.filter(agrees)).toEqual([]);
});
