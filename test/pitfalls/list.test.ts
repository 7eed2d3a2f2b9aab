import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { PITFALLS } from '../../src/pitfalls/pitfalls.ts';

test('each pitfall has a file of its name and a line in the list', () => {
  const folder = new URL('../../src/pitfalls/', import.meta.url);
  const definesOne = (name: string) =>
    /^export const \w+: Pitfall =/m.test(readFileSync(new URL(name, folder), 'utf8'));
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.ts'));
  const names = paths.filter(definesOne).map((path) => basename(path, '.ts'));
  expect(PITFALLS.map(({ id }) => id).sort()).toEqual(names.sort());
});
