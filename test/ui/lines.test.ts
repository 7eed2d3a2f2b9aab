import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { fitToWidth, formatTable } from '../../src/ui/columns.ts';
import { command, type Line, wrapLines } from '../../src/ui/lines.ts';

const wrap = (line: Line, width: number, medium: 'screen' | 'print' = 'print') =>
  wrapLines([line], width, medium).map(({ text }) => text);

test('continuation rows are indented, and wide characters take two columns', () => {
  expect(wrap({ text: '  one two three four five' }, 14)).toEqual(['  one two', '  three four', '  five']);
  expect(wrap({ text: '! 节点 节点 节点 节点', hangingIndent: 2 }, 12)).toEqual(['! 节点 节点', '  节点 节点']);
  expect(wrap({ text: 'e\u0301'.repeat(10) }, 10, 'screen')).toEqual(['e\u0301'.repeat(10)]);
});

test('in printed output, a command or a URL is never split', () => {
  const url = 'https://example.com/a/very/long/path';
  expect(wrap(command(`curl -fsS ${url}`), 20)).toEqual([`  curl -fsS ${url}`]);
  expect(wrap({ text: `See also ${url} for more`, hangingIndent: 2 }, 20)).toEqual([
    'See also',
    `  ${url}`,
    '  for more',
  ]);
  expect(wrap({ text: `! ${url} is gone`, hangingIndent: 2 }, 20)).toEqual([`! ${url}`, '  is gone']);
  expect(wrap({ text: `    ${url}` }, 20)).toEqual([`    ${url}`]);
});

test('no text is lost, and on a screen every row fits', () => {
  const unit = fc.constantFrom(' ', ' ', 'a', 'word', '✔', '节点', '😀', '👩‍👩‍👧', '❤️', 'e\u0301', 'x\u0301');
  const line = fc.record({
    text: fc.string({ unit, maxLength: 60, size: 'max' }),
    hangingIndent: fc.option(fc.nat(30), { nil: undefined }),
  });
  const squeeze = (text: string) => text.replaceAll(' ', '').normalize();
  const property = fc.property(line, fc.integer({ min: 10, max: 40 }), (input, width) => {
    const rows = wrap(input, width, 'screen');
    expect(rows.filter((row) => stringWidth(row) > width)).toEqual([]);
    expect([rows, wrap(input, width)].map((all) => squeeze(all.join('')))).toEqual(Array(2).fill(squeeze(input.text)));
  });
  fc.assert(property, { seed: 20270101, numRuns: 300 });
});

test('columns line up, and are cut between characters', () => {
  const rows = formatTable(['节点', 'e\u0301', '😀', 'abc'].map((label) => [label, 'x']));
  expect(rows.map(({ text }) => stringWidth(text))).toEqual([9, 9, 9, 9]);
  expect([fitToWidth('一二三四五六', 9), fitToWidth('😀😀😀😀', 6), fitToWidth('abcdefgh', 5)]).toEqual([
    '一二…五六',
    '😀…😀 ',
    'ab…gh',
  ]);
});

test('a cell is exactly as wide as its column', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '节', '😀', '👩‍👩‍👧', 'e\u0301'), maxLength: 20, size: 'max' });
  const property = fc.property(text, fc.integer({ min: 1, max: 20 }), (input, width) => {
    expect(stringWidth(fitToWidth(input, width))).toBe(width);
  });
  fc.assert(property, { seed: 20270101, numRuns: 500 });
});
