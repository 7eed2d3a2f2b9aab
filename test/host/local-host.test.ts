import { expect, onTestFinished, test } from 'vitest';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { MAX_OUTPUT } from '../../src/host/transport/output-buffer.ts';
import { createTempTree, EVENTUALLY, isRunning } from './fixtures.ts';
import { testHostContract } from './host-contract.ts';

testHostContract(() => createLocalHost({ env: { PATH: '/usr/bin:/bin' } }), createTempTree);

test('returns when a command exits, even if its daemon keeps the pipes open', async () => {
  const { exitCode, stdout } = await createLocalHost().run({ argv: ['sh', '-c', 'sleep 600 & echo $!'] });
  expect(stdout).toMatch(/^[1-9]\d*\n$/);
  onTestFinished(() => void process.kill(Number(stdout)));
  expect(exitCode).toBe(0);
  expect(isRunning(Number(stdout))).toBe(true);
});

test('keeps the end of an output that is too long', async () => {
  const { stdout } = await createLocalHost().run({
    argv: ['sh', '-c', `head -c ${MAX_OUTPUT * 2} /dev/zero; echo end`],
  });
  expect([stdout.length, stdout.slice(-4)]).toEqual([MAX_OUTPUT, 'end\n']);
});

test('splits an endless line for onLine, but not in the output', async () => {
  const lengths: number[] = [];
  const argv = ['head', '-c', '5000000', '/dev/zero'];
  const { stdout } = await createLocalHost().run({ argv }, { onLine: (line) => lengths.push(line.length) });
  expect([stdout.length, lengths.reduce((sum, length) => sum + length)]).toEqual([5_000_000, 5_000_000]);
  expect(Math.max(...lengths)).toBeLessThan(2_000_000);
});

test('does not throw for a command that cannot start', async () => {
  const text = `${createTempTree({ text: '' })}/text`;
  expect((await createLocalHost().run({ argv: [text] })).exitCode).toBe(126);
  expect((await createLocalHost().run({ argv: ['echo', '\0'] })).exitCode).toBe(126);
});

test('lets a command clean up on abort', async () => {
  const cwd = createTempTree();
  const stop = new AbortController();
  const argv = ['sh', '-c', 'trap "touch tidied; exit" TERM; echo ready; sleep 600 & wait'];
  await createLocalHost().run({ argv }, { cwd, signal: stop.signal, onLine: () => stop.abort() });
  await expect.poll(() => createLocalHost().read(`${cwd}/tidied`), EVENTUALLY).toBe('');
});
