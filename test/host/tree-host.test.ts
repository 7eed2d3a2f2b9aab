import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { buildUnknownFacts } from '../../src/host/facts/unknown-facts.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { InputError } from '../../src/model/errors.ts';
import { createTempTree, detectFactsFromFiles } from './fixtures.ts';

test('an empty tree gives no facts, so none leak in from this machine', async () => {
  expect({ ...(await detectFactsFromFiles({})), unknown: {} }).toEqual({
    ...buildUnknownFacts(''),
    containerd: null,
    unknown: {},
  });
});

test('links resolve inside the tree', async () => {
  const facts = await detectFactsFromFiles({
    'etc/os-release': { link: '/usr/lib/release' },
    'usr/lib/release': { link: '../../../../../../share/release' },
    'share/release': 'ID=inside',
    proc: { link: '/proc' },
    sys: { link: '../../../../../../sys' },
  });
  expect(facts).toMatchObject({ os: { id: 'inside' }, memoryMiB: null, cgroups: { version: null } });
  expect(facts.unknown.memoryMiB).toContain('loop');
});

test('a pipe in place of a file does not block', async () => {
  const dir = createTempTree({ 'etc/': '' });
  execFileSync('mkfifo', [join(dir, 'etc/os-release')]);
  expect((await detect(createTreeHost(dir))).unknown['os.id']).toContain('not a regular file');
});

test('a tree host reads files, but neither writes files nor runs commands', async () => {
  const dir = createTempTree({ 'etc/hostname': 'a\n' });
  const host = createTreeHost(dir);
  expect([await host.read('/etc/hostname'), await host.read('/etc/passwd')]).toEqual(['a\n', null]);
  await expect(host.write('/made', '', { mode: 0o644 })).rejects.toThrow('read-only');
  expect((await host.run({ argv: ['touch', join(dir, 'made')] })).exitCode).toBe(127);
  expect(existsSync(join(dir, 'made'))).toBe(false);
});

test.for([
  ['missing', 'no such file'],
  ['notes.txt', 'not a folder'],
  ['.', 'not a copy of a host'],
])('refuses the path %s', ([path = '', cause]) => {
  const open = (): unknown => createTreeHost(join(createTempTree({ 'notes.txt': '' }), path));
  expect(open).toThrow(InputError);
  expect(open).toThrow(cause);
});
