import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import type { Cursor } from '../../src/manifests/edit/cursor.ts';
import { decodeManifest } from '../../src/manifests/edit/encoding.ts';
import { ManifestFile } from '../../src/manifests/edit/manifest-file.ts';
import { isMap } from '../../src/model/spec.ts';

const parseFile = (text: string) => new ManifestFile({ path: 'a.yaml', text });

function applyEdit(text: string, edit: (root: Cursor) => void) {
  const file = parseFile(text);
  edit(file.roots[0]);
  return file.render();
}

describe('reading', () => {
  test.each([
    ['0644', 420],
    ['0o644', 420],
    ['089', 89],
    ['1_000', 1000],
    ['0x1F', 31],
    ['1.20', 1.2],
    ['yes', true],
    ['n', false],
    ['~', null],
    ['12:30', '12:30'],
    ['2019-06-01', '2019-06-01'],
    ['"on"', 'on'],
    ['!!str 5', '5'],
    ['[x: 1, y]', [{ x: 1 }, true]],
    ['{x, z: 1}', { x: null, z: 1 }],
    ['"one\ntwo"', 'one two'],
    ['[1,\n2]', [1, 2]],
    ['1\na: 2', 2],
    ['\n  true', true],
    ['\n- 80\n- ~\n- "1"', [80, null, '1']],
    ['!!str\n  5', '5'],
    ['{p: 1, <<: {p: 2}}', { p: 2 }],
    ['{<<: {p: 1}, <<: {p: 2}}', { p: 2 }],
    ['{<<: [{p: 1}, {p: 2}]}', { p: 1 }],
    ['{"<<": {p: 1}}', { '<<': { p: 1 } }],
  ])('a: %s is %j, as in Kubernetes', (text, value) => {
    expect(parseFile(`a: ${text}\n`).roots[0].at('a').value).toEqual(value);
  });

  test('follows aliases and merge keys, and knows the line of each key', () => {
    const [, root] = parseFile('a: 1\n---\n# c\nbase: &b {x: 1, y: 2}\nuse:\n  <<: *b\n  y: 3\n').roots;
    expect([root.at('use').value, root.at('use', 'y').line, root.at('use', 'absent').line]).toEqual([
      { x: 1, y: 3 },
      7,
      5,
    ]);
  });

  test('gives the same values as a second parser, whatever the layout', () => {
    const scalar = fc.constantFrom(...'true|no|~|80|-1.5|0644|0x1F|text|two words|"on"|\'5\'|!!str 7'.split('|'));
    const gap = fc.constantFrom(' ', '\n', ' # c\n', '\n\n# c\n', ' &x ', ' &x\n', '\n&x ');
    const indented = (text: string) => text.replaceAll('\n', '\n  ');
    const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 3 });
    const { block } = fc.letrec<{ flow: string; value: string; block: string }>((tie) => {
      const entries = some(fc.tuple(gap, tie('flow')).map(([space, item]) => space + item));
      return {
        flow: fc.oneof(
          { maxDepth: 2, depthIdentifier: 'flow' },
          scalar,
          entries.map((items) => `[${items}]`),
          entries.map((items) => `{${items.map((item, index) => `k${index}:${item}`)}}`),
        ),
        value: fc.oneof(
          { maxDepth: 3 },
          fc.tuple(gap, tie('flow')).map(([space, item]) => indented(space + item)),
          fc.constantFrom('', ' |\n  5', '\n  >-\n  true', '\n  1\n  2', ' !!str\n  5'),
          tie('block').map((text) => indented(`\n${text}`)),
        ),
        block: fc.oneof(
          some(tie('value')).map((values) => values.map((value, index) => `k${index}:${value}`).join('\n')),
          some(tie('value')).map((values) =>
            values
              .map((value) => `-${value}`)
              .join('\n')
              .replace(/^-$(?!\n)/m, '- ~'),
          ),
        ),
      };
    });
    fc.assert(
      fc.property(block, fc.constantFrom('\n', '\r\n'), (lines, eol) => {
        const text = `${lines}\n`.replaceAll('\n', eol);
        expect(parseFile(text).roots[0]?.value).toEqual(parse(text, { version: '1.1' }));
      }),
      { seed: 20261225, numRuns: 3000 },
    );
  });

  test('refuses the one layout that its parser would misread', () => {
    expect(parseFile('- args:\n  -\n- name: b\n').fault?.cause).toContain('empty item');
  });

  test('refuses an alias bomb and a loop at once', () => {
    const bomb = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`).join('\n');
    expect(parseFile(`k0: &k0 x\n${bomb}`).fault?.cause).toContain('aliases expand');
    expect(parseFile('a: &a [*a]').fault?.cause).toContain('its own anchor');
  });

  test('distinguishes a template from an invalid file and from braces in a string', () => {
    expect(parseFile('name: {{ .Values.name }}\n')).toMatchObject({ isTemplate: true, fault: undefined });
    expect(parseFile('a: 1\n---\nb: [\n')).toMatchObject({ isTemplate: false, fault: { line: 4 }, roots: [] });
    expect(parseFile('summary: "{{ $labels.job }} is down"\n').isTemplate).toBe(false);
  });

  test.each([
    Buffer.from('\uFEFFa: é\r\n'),
    Buffer.from('\uFEFFa: é\n', 'utf16le'),
    Buffer.from('\uFEFFa: é\n', 'utf16le').swap16(),
    Buffer.from('a: é\r'),
  ])('round-trips the bytes %j', (bytes) => {
    const { text, encode } = decodeManifest(bytes, 'a.yaml');
    expect([text.trim(), encode(text)]).toEqual(['a: é', bytes]);
  });
});

describe('an edit changes only what it must', () => {
  test.each<[string, (root: Cursor) => void, string]>([
    ["a:   'x' # c\n", (root) => root.at('a').set('new'), "a:   'new' # c\n"],
    [
      'a:\r\n    b: 1 # c\r\nz: 1',
      (root) => root.at('a', 'c', 'd').set('on'),
      'a:\r\n    b: 1 # c\r\n    c:\r\n        d: "on"\r\nz: 1',
    ],
    ['a: # c\n', (root) => root.at('a', 'b').set(1), 'a: # c\n  b: 1\n'],
    ['l:\n- a: 1 # c\n  b: 2\n', (root) => root.at('l', 0, 'a').remove(), 'l:\n- # c\n  b: 2\n'],
    ['l:\n- a: 1\n  b: 2\n', (root) => root.at('l', 0, 'a').remove(), 'l:\n- b: 2\n'],
    ['l: ["a"]\n', (root) => root.at('l').append('b'), 'l: ["a", "b"]\n'],
    ['a: 1\nb: 2\na: 3\n', (root) => root.at('a').rename('c'), 'b: 2\nc: 3\n'],
    ['m: 0644\nv: no\n', (root) => root.at('v').quote(), 'm: 0644\nv: "no"\n'],
    [
      '{\n\t"a": 1\n}',
      (root) => root.at('b', 'c').set(['x']),
      '{\n\t"a": 1,\n\t"b": {\n\t\t"c": [\n\t\t\t"x"\n\t\t]\n\t}\n}',
    ],
    ['a: 1\n<<: {a: 2}\n', (root) => root.at('a').set(3), '<<: {a: 2}\na: 3\n'],
    ['b: 1\n<<: {a: 2}\n', (root) => root.at('a').set(3, ['b']), 'b: 1\n<<: {a: 2}\na: 3\n'],
    ['<<: {a: 2}\n', (root) => root.at('a').set(2), '<<: {a: 2}\n'],
    ['{\n  a: [ # c\n    1\n  ], # d\n  b: 2\n}', (root) => root.at('a').remove(), '{\n  # c\n  # d\n  b: 2\n}'],
    [
      'a:\n  - 1\n',
      (root) => {
        root.at('b').set(2);
        root.at('a').append(3);
      },
      'a:\n  - 1\n  - 3\nb: 2\n',
    ],
    [
      'a: &x\n  k: 1 # c\nb: *x\nc: 1\n',
      (root) => {
        root.at('c').set(2);
        root.at('a', 'm').setDefault(3);
        root.at('b', 'm').setDefault(4);
      },
      'a: &x\n  k: 1 # c\n  m: 3\nb: *x\nc: 2\n',
    ],
    ['a: |+\n  x\n\n', (root) => root.at('b').set(1), 'a: |+\n  x\n\nb: 1\n'],
    [
      'x: 0\nold: # why\n  # inner\n  s: |\n    text\nz: 1\n',
      (root) => root.replaceKeys(['old'], { new: { deep: root.at('old').takeExcerpt() } }),
      'x: 0\nnew:\n  deep: # why\n    # inner\n    s: |\n      text\nz: 1\n',
    ],
  ])('%j', (before, edit, after) => {
    expect(applyEdit(before, edit)).toBe(after);
  });
});

test('random edits of random documents give the same value as on plain data, and lose no comment', () => {
  const word = fc.constantFrom('a', 'b', 'c', 'd');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, true, null, 'text', 'no', 'two words', 'a: #b', 'one\ntwo\n'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(word, tie('value'), { noNullPrototype: true }),
    ),
  }));
  const forms = [
    (data: object) => stringify(data, { version: '1.1' }),
    (data: object) => stringify(data, { version: '1.1', indent: 4, indentSeq: false }).replaceAll('\n', '\r\n'),
    (data: object) =>
      stringify(data, {
        version: '1.1',
        blockQuote: false,
        doubleQuotedMinMultiLineLength: 99,
        defaultStringType: 'QUOTE_DOUBLE',
      }).replace(/\n/g, (_, at) => ` # c${at}.\n`),
    (data: object) => stringify(data, { version: '1.1', collectionStyle: 'flow' }),
    (data: object) => JSON.stringify(data, null, 2),
    (data: object) => JSON.stringify(data, null, 2).replace(/\n/g, (_, at) => ` # c${at}.\n`),
    (data: object) => JSON.stringify(data),
  ];
  const edits = fc.array(
    fc.record({ op: fc.constantFrom('set', 'remove', 'rename', 'move'), where: fc.nat(), key: word, value }),
    { maxLength: 14, size: 'max' },
  );
  const listCollections = (data: unknown, path: (string | number)[]): [object, (string | number)[]][] =>
    typeof data !== 'object' || data === null
      ? []
      : [
          [data, path],
          ...Object.entries(data).flatMap(([key, item]) =>
            listCollections(item, [...path, Array.isArray(data) ? Number(key) : key]),
          ),
        ];

  fc.assert(
    fc.property(value, value, fc.constantFrom(...forms), edits, (a, b, form, steps) => {
      const data = JSON.parse(JSON.stringify({ kept: 1, a, b }));
      const text = form(data);
      const result = applyEdit(text, (root) => {
        for (const { op, where, key, value: given } of steps) {
          const collections = listCollections(data, []);
          const [collection, path] = collections[where % collections.length];
          const [at, copy] = [root.at(...path), JSON.parse(JSON.stringify(given))];
          if (Array.isArray(collection)) {
            if (op === 'set') at.append(given);
            else at.at(0).remove();
            op === 'set' ? collection.push(copy) : collection.shift();
          } else if (isMap(collection) && (op === 'set' || (key in collection && !('e' in collection)))) {
            if (op === 'set') at.at(key).set(given);
            else if (op === 'remove') at.at(key).remove();
            else if (op === 'rename') at.at(key).rename('e');
            else at.replaceKeys([key], { e: { inner: at.at(key).takeExcerpt() } });
            Object.assign(
              collection,
              {
                set: { [key]: copy },
                remove: {},
                rename: { e: collection[key] },
                move: { e: { inner: collection[key] } },
              }[op],
            );
            if (op !== 'set') delete collection[key];
          }
        }
      });
      expect(parse(result, { version: '1.1' })).toEqual(data);
      if (text.startsWith('{"') || text.startsWith('{\n  "')) JSON.parse(result);
      for (const comment of text.match(/# c\d+\./g) ?? []) expect(result).toContain(comment);
    }),
    { seed: 20261225, numRuns: 3000 },
  );
});
