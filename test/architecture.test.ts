import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SRC = fileURLToPath(new URL('../src', import.meta.url));
const LAYERS = [...readFileSync(join(SRC, '../ARCHITECTURE.md'), 'utf8').matchAll(/^\| `src\/(\w+)\/`/gm)].map(
  ([, name]) => name,
);

const getLayer = (path: string) => relative(SRC, path).split(sep)[0];

function listImports(file: string) {
  return [...readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']+)'/g)].map(([, path]) =>
    join(dirname(file), path),
  );
}

const entries = readdirSync(SRC, { recursive: true, withFileTypes: true });
const files = entries.filter(({ name }) => /\.tsx?$/.test(name)).map(({ parentPath, name }) => join(parentPath, name));

test('ARCHITECTURE.md lists every folder', () => {
  const folders = entries.filter((entry) => entry.isDirectory() && entry.parentPath === SRC).map(({ name }) => name);
  expect(LAYERS.toSorted()).toEqual(folders.sort());
});

test('a folder imports only from those below it', () => {
  const edges = files.flatMap((file) => listImports(file).map((target) => [file, target]));
  const upwards = edges.filter(
    ([file, target]) =>
      LAYERS.includes(getLayer(target)) && LAYERS.indexOf(getLayer(target)) < LAYERS.indexOf(getLayer(file)),
  );
  expect(edges.length).toBeGreaterThan(files.length);
  expect(upwards.map((edge) => edge.map((path) => relative(SRC, path)).join(' imports '))).toEqual([]);
});

test('no files import each other in a circle, not even for types', () => {
  const imports = new Map(files.map((file) => [file, listImports(file)]));
  const visited = new Set<string>();
  const circles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file))
      circles.push([...path.slice(path.indexOf(file)), file].map((name) => relative(SRC, name)).join(' imports '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of imports.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test('every source file is used', () => {
  const used = new Set(files.flatMap(listImports));
  const entryPoints = readFileSync(join(SRC, '../scripts/build.js'), 'utf8');
  const unused = files.filter((file) => !used.has(file) && !file.endsWith('.d.ts')).map((file) => relative(SRC, file));
  expect(unused.filter((path) => !entryPoints.includes(path))).toEqual([]);
});

test('an upgrade of plain manifests does not load the planner', () => {
  const loaded = new Set(['cli/main.ts', 'operations/upgrade.ts', 'ui/reports/upgrade.ts'].map((f) => join(SRC, f)));
  for (const file of loaded)
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/^import (?!type )[^']*'(\.[^']+\.ts)'/gm))
      loaded.add(join(dirname(file), path));
  const layers = new Set([...loaded].map(getLayer));
  expect(['manifests', 'plan', 'pitfalls', 'distros'].filter((layer) => layers.has(layer))).toEqual(['manifests']);
});
