import { expect, test } from 'vitest';
import { clearCachedReads, ReadAheadHost } from '../../src/engine/read-ahead.ts';
import { buildReadFileCommand } from '../../src/host/transport/shell-files.ts';
import { ScriptedHost } from '../support/scripted-host.ts';

const [A, B, MISSING] = [buildReadFileCommand('/a'), buildReadFileCommand('/b'), buildReadFileCommand('/missing')];
const SUCCEED = { argv: ['true'] };
const { signal } = new AbortController();

function setUp() {
  const node = new ScriptedHost('admin@a');
  node.files.set('/a', 'old a').set('/b', 'old b');
  const host = new ReadAheadHost(node);
  const reads = [A, B, MISSING].map((command) => ({ command }));
  return { node, host, reads };
}

test('expected reads share the round trip of the first', async () => {
  const { node, host, reads } = setUp();
  host.expect(reads);
  expect([(await host.run(A)).stdout, await host.read('/b'), node.roundTrips]).toEqual(['old a', 'old b', 1]);
});

test('only reads that need no root are sent with the probes', async () => {
  const { node, host } = setUp();
  host.expect([{ command: A }, { command: buildReadFileCommand('/b', true) }]);
  await host.readProbes?.([]);
  node.files.set('/b', 'new b');
  expect([await host.read('/a'), node.roundTrips]).toEqual(['old a', 1]);
  expect(await host.read('/b', { root: true })).toBe('new b');
});

test.for<[string, (host: ReadAheadHost) => unknown]>([
  ['a write', (host) => host.write('/other', '', { mode: 0o644 })],
  ['another command', (host) => host.run(SUCCEED)],
  ['the same command as an action', (host) => host.run(A, { onLine: () => {} })],
  ['an action on another node', (host) => clearCachedReads(new Map([['a', { host }]]))],
  ['a new expectation', (host) => host.expect([{ command: B }])],
  ['taking the lock', (host) => host.runThenRead({ command: SUCCEED }, [], signal)],
])('no cached result is used after %s', async ([, change]) => {
  const { node, host, reads } = setUp();
  await host.runThenRead({ command: SUCCEED }, reads, signal);
  node.files.set('/b', 'new b');
  expect((await host.run(B)).stdout).toBe('old b');
  await change(host);
  expect([await host.read('/b'), (await host.run(B)).stdout]).toEqual(['new b', 'new b']);
});

test('a batch that was in flight during a change is not cached', async () => {
  const { node, host, reads } = setUp();
  node.when(/missing/, () => void (node.files.set('/b', 'new b') && host.clearCache()));
  await host.runThenRead({ command: SUCCEED }, reads, signal);
  expect(await host.read('/b')).toBe('new b');
});

test('nothing is cached if the first command fails, as when another run has the lock', async () => {
  const { node, host, reads } = setUp();
  expect((await host.runThenRead({ command: MISSING }, reads, signal)).exitCode).toBe(1);
  node.files.set('/b', 'new b');
  expect(await host.read('/b')).toBe('new b');
});

test('a failed read is run again', async () => {
  const { node, host, reads } = setUp();
  await host.runThenRead({ command: SUCCEED }, reads, signal);
  node.files.set('/missing', 'now there');
  expect((await host.run(MISSING)).stdout).toBe('now there');
});

test('a batch without results is reported as a lost host, and is not cached', async () => {
  const { node, host, reads } = setUp();
  node.runBatch = async () => [];
  node.isGone = true;
  host.expect(reads);
  expect(await host.run(A)).toMatchObject({ isLost: true });
  node.isGone = false;
  expect(await host.run(A)).toEqual({ exitCode: 0, stdout: 'old a', stderr: '' });
});
