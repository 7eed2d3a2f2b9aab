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

test('docs/pitfalls.md lists them', async () => {
  const tick = (face: unknown) => (face === undefined ? '' : 'yes');
  const rows = PITFALLS.toSorted((a, b) => a.id.localeCompare(b.id, 'en')).map(
    ({ id, title, predict, signs }) => `| \`${id}\` | ${title} | ${tick(predict)} | ${tick(signs)} |`,
  );
  await expect(`# Pitfalls

<!-- Generated from src/pitfalls by: npm test -- test/pitfalls/list --update -->

A pitfall is one known way for a set-up to fail. Its id is the \`id\` of its findings, and what \`skip\` in the [spec](spec.md) takes.
"Foreseen" means from the facts and the answers, before anything is changed; where a remedy exists, the plan includes it.
"Recognised" means by [\`doctor\`](doctor.md), and in the output of a failed step. \`kubeusher explain ID\` prints a pitfall's cause, fix and sources.

| Id | What goes wrong | Foreseen | Recognised |
|---|---|---|---|
${rows.join('\n')}
`).toMatchFileSnapshot('../../docs/pitfalls.md');
});
