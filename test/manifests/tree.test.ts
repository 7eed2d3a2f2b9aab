import fc from 'fast-check';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { readFiles } from '../../src/manifests/edit/read-files.ts';
import { parsePlainScalar } from '../../src/manifests/edit/scalars.ts';
import { parseTree, type YamlNode, YamlSyntaxError } from '../../src/manifests/edit/tree.ts';
import { getSharedPath } from '../support/shared-data.ts';

const read = (text: string) => load(text, { schema: FAILSAFE_SCHEMA, json: true }) ?? '';

/** Checks that the offsets of each node enclose exactly its text, and returns its value with all scalars as strings. */
function checkNode(text: string, node: YamlNode): unknown {
  if (node.type === 'alias') return checkNode(text, node.target);
  const source = text.slice(node.start, node.end);
  if (node.type === 'scalar') {
    if (/[\r\n]/.test(source) || /^[|>]/.test(source) || node.lead < node.start) return node.text;
    const isQuoted = /^["']/.test(source);
    const expected = isQuoted ? [read(source), node.text] : [source, parsePlainScalar(source)];
    if (node.text !== expected[0] || !Object.is(node.value, expected[1]))
      expect([node.text, node.value]).toEqual(expected);
    return node.text;
  }
  const children = node.type === 'list' ? node.items : node.pairs.flatMap(({ key, value }) => [key, value]);
  const offsets = [node.start, ...children.flatMap(({ start, end }) => [start, end]), node.end];
  if (offsets.some((offset, index) => offset < offsets[index - 1]))
    expect.fail(`Out of order: ${JSON.stringify(text)}`);
  if (node.type === 'list') return node.items.map((item) => checkNode(text, item));
  const nameOf = (key: YamlNode) => (key.start === key.end ? 'null' : checkNode(text, key));
  return Object.fromEntries(node.pairs.map(({ key, value }) => [nameOf(key), checkNode(text, value)]));
}

/** Returns whether the text parses. If it does, this checks that its tree has the same values as js-yaml gives. */
function parsesCorrectly(text: string): boolean {
  let root: YamlNode;
  try {
    ({ root } = parseTree(text));
  } catch (error) {
    expect(error).toBeInstanceOf(YamlSyntaxError);
    return false;
  }
  const value = checkNode(text, root);
  // Only parseTree's schema allows any tag, and js-yaml would merge or rename some keys.
  if (!/!|<<|\?/.test(text.replaceAll('y?z', ''))) {
    const expected = JSON.parse(JSON.stringify(read(text), (_, part) => part ?? ''));
    expect(value, JSON.stringify(text)).toEqual(expected);
  }
  return true;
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

test('the tree has the right values at the right offsets, and damaged text gives either that or a syntax error', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...ODD)), { maxLength: 2 });
  const texts = fc.tuple(document, damage).map(([whole, cuts]) =>
    cuts.reduce((text, [place, length, filling]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + filling + text.slice(at + length);
    }, whole),
  );
  const samples = fc.sample(texts, { seed: 20261225, numRuns: 4000 });
  expect(samples.filter(parsesCorrectly).length).toBeGreaterThan(samples.length / 2);
});

test('the tree is also right for real manifests', (context) => {
  const documents = readFiles([getSharedPath(context, 'data/legacy')]).files.flatMap(({ text }) =>
    text.split(/^(?=---)/m),
  );
  expect(documents.filter(parsesCorrectly).length).toBeGreaterThan(documents.length * 0.9);
});

test('deep nesting is a syntax error, and a huge line does not overflow the stack', () => {
  const deep = Array.from({ length: 120 }, (_, depth) => `${' '.repeat(depth)}a:\n`).join('');
  const texts = [
    deep,
    `a: ${'b '.repeat(1e6)}c\n`,
    `a:${' '.repeat(1e6)}&\n`,
    `a: b${' '.repeat(1e6)}:\n`,
    `a: [${' '.repeat(1e6)}\n`,
  ];
  expect(texts.map(parsesCorrectly)).toEqual([false, true, false, false, false]);
});
