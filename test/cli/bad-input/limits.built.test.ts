import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { ADDONS } from '../../../src/addons/addons.ts';
import { parseFacts } from '../../../src/host/facts/facts-file.ts';
import { parseLock } from '../../../src/spec/lock.ts';
import { parseSpec } from '../../../src/spec/parse-spec.ts';
import { BIN, kubeusher } from '../../support/cli.ts';
import { edit, makeTempDir, readAllFiles } from '../../support/folders.ts';
import { buildAliasBomb, KIND_SPEC } from './samples.ts';

const buildLines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');
const buildNestedList = (depth: number, inner = '1') => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;

const PAST_A_LIMIT = [
  ['1 MiB', `# ${'x'.repeat(1024 * 1024)}`],
  ['100 levels', `a: ${'['.repeat(500_000)}`],
  ['100 levels', '- '.repeat(400_000)],
  ['100 levels', `a: ${buildNestedList(100)}`],
  ['100 levels', `a: &a ${buildNestedList(60)}\nb: ${buildNestedList(60, '*a')}`],
  ['100 levels', 'a: &a [*a]'],
  ['1,000 entries', buildLines(60_000, (n) => `k${n}: 1`)],
  ['1,000 entries', `a: [${'1,'.repeat(1000)}1]`],
  ['1,000 documents', '---\n'.repeat(200_000)],
  ['5,000 anchors', buildLines(900, (n) => `k${n}: [&a 1, *a, *a, *a, *a, *a]`)],
  ['100,000 keys and values', buildLines(900, (n) => `k${n}: [${'1,'.repeat(120)}]`)],
  ['100,000 keys and values', buildAliasBomb('x', 12)],
  ['100,000 keys and values', buildAliasBomb('[]', 12)],
  ['1 MiB of text', buildAliasBomb('x'.repeat(100_000), 2)],
].map(([limit, text]) => ({ limit, text, start: text.slice(0, 20) }));

describe('past a limit', () => {
  test.each(PAST_A_LIMIT)('of $limit, a spec or a lock is refused: $start', ({ limit, text }) => {
    for (const parse of [parseSpec, parseLock]) expect(() => parse(text, 'f', ADDONS)).toThrow(`limit of ${limit}`);
  });

  test('of nesting or size, facts are refused', () => {
    expect(() => parseFacts(`{"os": ${'['.repeat(500_000)}`, 'f')).toThrow('limit of 100 levels');
    expect(() => parseFacts(`{"os": ${buildNestedList(200_000)}}`, 'f')).toThrow('os cannot be a list');
    expect(() => parseFacts(`{"arch": "${'x'.repeat(2 ** 20)}"}`, 'f')).toThrow('limit of 1 MiB');
  });

  test.each([
    ['import f --distro k3s', `debug: true\n${buildAliasBomb('x', 6)}`, '100,000 keys'],
    ['import f --distro k3s', `node-label:\n${buildLines(50_000, (n) => `- k${n}=1`)}`, '1,000 entries'],
    ['generate -f f', `distro: k3s\nnodes:\n${buildLines(501, (n) => `- name: n${n}`)}`, '500'],
    ['generate -f f', '#'.repeat(2 ** 20 + 1), '1 MiB'],
  ])('%s writes nothing (%#)', async (line, f, limit) => {
    const folder = makeTempDir({ f });
    const { exitCode, json } = await kubeusher(folder, [...line.split(' '), '--json']);
    expect(json.findings).toMatchObject([{ file: 'f', message: expect.stringContaining(`limit of ${limit}`) }]);
    expect([exitCode, Object.keys(readAllFiles(folder))]).toEqual([2, ['f']]);
  });

  test('an endless pipe is refused', async () => {
    const script = 'yes "# more" | "$0" "$1" generate -f /dev/stdin -o out';
    const { exitCode, stderr } = await execa('sh', ['-c', script, process.execPath, BIN], {
      cwd: makeTempDir(),
      reject: false,
    });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('limit of 1 MiB')]);
  });
});

describe('at a limit', () => {
  test.each([
    `config: { a: ${buildNestedList(98)} }`,
    `config: { a: [${'1,'.repeat(1000)}] }`,
    `config:\n${buildLines(1000, (n) => `  k${n}: 1 # why\n`)}`,
    `config: &c { a: [b, c] }\nnodes:\n${buildLines(500, (n) => `- { name: n${n}, config: *c }`)}`,
  ])('a spec is read (%#)', (text) => {
    expect(parseSpec(text, 'f', ADDONS).spec.config).toBeDefined();
  });

  test('a generated file may be larger than a spec', async () => {
    const folder = makeTempDir({ 'kubeusher.yaml': KIND_SPEC });
    await kubeusher(folder, ['generate']);
    edit(`${folder}/README.md`, (text) => `${text}${'x'.repeat(2 ** 20)}\n`);
    expect(await kubeusher(folder, ['generate'])).toMatchObject({ exitCode: 0, stderr: '' });
  });
});
