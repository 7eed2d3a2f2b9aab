import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listMergeBaseChanges, readMergeBases } from '../../src/engine/folder/merge-bases.ts';
import { formatNodeBases, parseNodeBases } from '../../src/engine/folder/node-bases.ts';
import { writeFolder } from '../../src/engine/folder/write-folder.ts';
import { readTextFile } from '../../src/spec/text-file.ts';
import { edit, makeTempDir } from '../support/folders.ts';

const STORED = '.kubeusher/base/nodes/_all.yaml';
const format = (files: Record<string, string>) => formatNodeBases(new Map(Object.entries(files)));
const parse = (text: string) =>
  Object.fromEntries([...parseNodeBases(text, 'f')].map(([path, base]) => [path, base.text]));

describe("the nodes' merge bases", () => {
  test('store a line once, however many nodes have it', () => {
    const text = format({
      'nodes/a/f': 'same\nof a\nend\n',
      'nodes/b/f': 'same\nof b\nend\n',
      'nodes/c/f': 'same\nof b\nend\n',
    });
    expect(text.match(/same|of \w|end/g)?.toSorted()).toEqual(['end', 'of a', 'of b', 'same']);
  });

  test('give back every byte of any text, for any node name', () => {
    const LINES = [
      '',
      '',
      ' ',
      '\t',
      '  a',
      'a',
      'b ',
      '# c',
      '---',
      '...',
      '- d: |',
      '"',
      '\\',
      'é\u0085',
      '\u001b',
      '__proto__',
      'constructor',
    ];
    let seed = 1;
    const pick = (count: number) => {
      seed = (seed * 48271) % 2147483647;
      return seed % count;
    };
    const makeText = () => Array.from({ length: pick(8) }, () => LINES[pick(LINES.length)]).join('\n');
    for (let round = 0; round < 500; round++) {
      const files = Object.fromEntries(
        ['1', '0x10', 'null', 'all', 'a.b'].map((node) => [`nodes/${node}/sub/f`, makeText()]),
      );
      expect(parse(format(files))).toEqual(files);
    }
  });

  test.each([
    [
      'conflict markers',
      (text: string) => text.replace('    parts:', '<<<<<<< HEAD\n    parts:\n=======\n>>>>>>> b'),
      /damaged/,
    ],
    ['no content', () => '', /damaged/],
    ['an alias that leads nowhere', (text: string) => `${text}x: *y\n`, /damaged/],
    [
      'a newer format',
      (text: string) => text.replace('formatVersion: 2', 'formatVersion: 3'),
      /format 3, which a newer/,
    ],
  ])('with %s are refused', (_, damage, message) => {
    expect(() => parse(damage(format({ 'nodes/a/f': 'x\n' })))).toThrow(message);
  });

  test('name no file outside nodes/', () => {
    expect(parse(format({ 'nodes/a/f': 'x\n' }).replace(' f:', ' ../../../f:'))).toEqual({});
  });

  test("survive git's merge of a new node with a change of a shared line", () => {
    const folder = makeTempDir({
      'nodes/b/f': 'old\n',
      [STORED]: format({ 'nodes/a/f': 'old\n', 'nodes/b/f': 'old\n' }),
    });
    edit(join(folder, STORED), (text) => text.replace(' old\n', ' new\n'));
    expect(readMergeBases(folder).get('nodes/b/f')).toBe('old\n');
  });

  test('are complete after each change of a migration', () => {
    const bases = new Map([
      ['nodes/a/f', 'one\n'],
      ['nodes/b/f', 'two\n'],
      ['README.md', 'three\n'],
    ]);
    const folder = makeTempDir(Object.fromEntries([...bases].map(([path, text]) => [`.kubeusher/base/${path}`, text])));
    const changes = listMergeBaseChanges(folder, bases, (path) => readTextFile(join(folder, path)));
    expect(changes).toHaveLength(3);
    for (const change of changes) {
      writeFolder(folder, [change]);
      expect(readMergeBases(folder)).toEqual(bases);
    }
    expect(existsSync(join(folder, '.kubeusher/base/nodes/a'))).toBe(false);
  });
});
