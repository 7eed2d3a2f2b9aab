import { expect, test } from 'vitest';
import { mergePlannedFile } from '../../src/engine/folder/merge-planned-file.ts';
import { buildHostFacts } from '../support/facts.ts';
import { read } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';

const PATH = 'nodes/a/install-selinux-policy.sh';
const released = read(import.meta.dirname, '../released/0.1.0/k3s/folder', PATH);
const { files } = buildValidPlan(
  { distro: 'k3s', nodes: [{ name: 'a', role: 'control-plane' }] },
  buildHostFacts('rocky-9'),
);
const planned = files.find(({ path }) => path === PATH) ?? expect.unreachable();
const merge = (yours: string, base = released) => mergePlannedFile(planned, base, yours, []);

test('a script gets shorter around an edit', () => {
  const change = (text: string) => text.replace('\nbegin\n', '\nbegin\nlogger installing\n');
  expect(merge(change(released))).toEqual({ text: change(planned.text), generated: planned.text, conflicts: [] });
});

test.each([
  ['changes a branch that moves', '"$manager" install --assumeyes', '"$manager" install --nobest --assumeyes'],
  ["changes another OS's branch", 'apk add "$@"', 'apk add --no-cache "$@"'],
  ['reads a variable that would go', '\nbegin\n', '\nbegin\necho "$is_air_gapped"\n'],
])('a script stays whole if an edit %s, until the edit is undone', (_, from, to) => {
  const whole = planned.fullText ?? '';
  const first = merge(released.replace(from, () => to));
  expect(first).toEqual({ text: whole.replace(from, () => to), generated: whole, conflicts: [] });
  expect(merge(first.text, first.generated)).toEqual(first);
  expect(merge(whole, first.generated).text).toBe(planned.text);
});

test('an edit of the download stays in an install script that has little else', () => {
  const path = 'nodes/a/install-k3s.sh';
  const base = read(import.meta.dirname, '../released/0.1.0/k3s/folder', path);
  const file = files.find((other) => other.path === path) ?? expect.unreachable();
  const { text, conflicts } = mergePlannedFile(file, base, base.replace('--retry 3', '--retry 9'), []);
  expect([text, conflicts]).toEqual([file.fullText?.replace('--retry 3', '--retry 9'), []]);
});

test('a line that the user adds anywhere stays where it is, also if a killed run is repeated', () => {
  const lines = released.split('\n');
  const listCode = (text: string) => text.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const conflicting: string[] = [];
  for (let index = 1; index < lines.length; index++) {
    const yours = lines.toSpliced(index, 0, ': mine').join('\n');
    const { text, generated, conflicts } = merge(yours);
    expect(text).toContain(': mine\n');
    if (conflicts.length > 0) {
      conflicting.push(lines[index - 1]);
      continue;
    }
    expect(listCode(text.replace(': mine\n', ''))).toEqual(listCode(generated));
    const findNeighbours = (script: string) =>
      [-1, 1].map((step) => listCode(script)[listCode(script).indexOf(': mine') + step]);
    const [before, after] = [findNeighbours(yours), findNeighbours(text)];
    expect(after[0] === before[0] || after[1] === before[1], `after line ${index}`).toBe(true);
    for (const base of [released, generated])
      expect(merge(text, base), `after line ${index}`).toEqual({ text, generated, conflicts });
  }
  // These two lines have changed since the release, whether or not the script is shortened.
  expect(conflicting.map((line) => line.trim())).toEqual(['apt-get)', 'build=centos/9']);
});
