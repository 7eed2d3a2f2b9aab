// The comments in generated files change between releases. A user's edits next to them must still merge.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';

const HERE = import.meta.dirname;
const CLUSTERS = readdirSync(HERE)
  .filter((name) => /^\d/.test(name))
  .flatMap((release) => readdirSync(join(HERE, release)).map((name) => join(release, name)));

function copyFolder(cluster: string) {
  const folder = makeTempDir();
  cpSync(join(HERE, cluster, 'folder'), folder, { recursive: true });
  return folder;
}

/** Returns a line that has no effect on the cluster, and is not a comment where the file's format allows that. */
function makeUserLine(path: string, number: number) {
  if (path.endsWith('.sh')) return `: added by the user ${number}`;
  return `${path.endsWith('.md') ? '' : '# '}added by the user ${number}`;
}

test.each(CLUSTERS)('%s keeps a line that the user added below each reworded comment', async (cluster) => {
  const [unedited, edited] = [copyFolder(cluster), copyFolder(cluster)];
  const stored = readAllFiles(join(edited, '.kubeusher/base'));
  expect(await kubeusher(unedited, ['generate'])).toMatchObject({ exitCode: 0 });

  const added: [path: string, line: string][] = [];
  for (const path of Object.keys(stored)) {
    const current = read(unedited, path).split('\n');
    const isReworded = (line: string) => /^\s*# /.test(line) && !current.includes(line);
    edit(join(edited, path), (text) =>
      text
        .split('\n')
        .flatMap((line, index, lines) => {
          // If the line below a comment was removed too, an edit there is a real conflict.
          const next = lines[index + 1] ?? '';
          if (!isReworded(line) || /^\s*#/.test(next) || !current.includes(next)) return [line];
          added.push([path, makeUserLine(path, added.length)]);
          return [line, added[added.length - 1][1]];
        })
        .join('\n'),
    );
  }
  expect(added).not.toEqual([]);

  const { exitCode, json } = await kubeusher(edited, ['generate', '--json']);
  expect(json.findings.filter(({ id }) => id === 'edit-conflict')).toEqual([]);
  expect(exitCode).toBe(0);
  expect(parse(read(edited, 'kubeusher.yaml'))).toEqual(parse(read(HERE, cluster, 'folder/kubeusher.yaml')));
  for (const [path, line] of added) expect(read(edited, path).split('\n')).toContain(line);
  // An edited README keeps a block for each node, so only its comments are those of the unedited one.
  const pickComparable = (path: string, text: string) => (path === 'README.md' ? new Set(text.match(/^#.*/gm)) : text);
  for (const path of Object.keys(stored))
    expect(pickComparable(path, read(edited, path).replace(/^.*added by the user \d+\n/gm, '')), path).toEqual(
      pickComparable(path, read(unedited, path)),
    );
});
