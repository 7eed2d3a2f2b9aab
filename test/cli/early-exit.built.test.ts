import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir } from '../support/folders.ts';

test("a command fails with a message if Node's event loop empties before it has finished", async () => {
  const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'silent-stdin.cjs'))}`;
  const { exitCode, stderr } = await kubeusher(makeTempDir(), ['doctor', '-'], { NODE_OPTIONS });
  expect(stderr).toContain('The command stopped before it had finished.');
  expect(exitCode).toBe(1);
});
