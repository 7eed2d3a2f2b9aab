import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recognise } from '../../src/diagnose/recognise.ts';

/** Whole lines that a guest of the lab has logged. */
const recorded = (name: string) => readFileSync(new URL(`recorded/${name}`, import.meta.url), 'utf8');
const causesIn = (log: string) => recognise([log]).map(({ id }) => id);

test("a healthy node's journal has no cause, though it quotes doctor's own script and containerd's first config", () => {
  expect(causesIn(recorded('healthy-journal.log'))).toEqual([]);
});

test('the same journal has one if containerd is never set up', () => {
  const lines = recorded('healthy-journal.log').split('\n');
  expect(causesIn(lines.filter((line) => !line.includes('SystemdCgroup:true')).join('\n'))).toEqual([
    'cgroup-driver-mismatch',
  ]);
});
