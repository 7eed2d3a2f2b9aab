import { readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { read } from './support/folders.ts';

const TESTS = import.meta.dirname;
const IMPORT = /(?:^(?:import|export|\}).*? from |^import |\bimport\(\s*)'(\.[^']+\.(?:tsx?|[cm]?js))'/gm;
const NEEDS_BUILD = /['"`][./]*\/(bin\/kubeusher|dist\/)/;
const STARTS_HOSTS = /\b(useHosts|useFreshHost|startHosts|startLoneNode|startLoneCluster)\(/;

/** The file itself, and all that it imports from test/, directly or not. */
function collectImports(file: string, found = new Set<string>()) {
  if (found.has(file) || file.startsWith('..')) return found;
  found.add(file);
  for (const [, path] of read(TESTS, file).matchAll(IMPORT))
    collectImports(relative(TESTS, join(TESTS, dirname(file), path)), found);
  return found;
}

function findAllowedSuffixes(file: string) {
  const imports = [...collectImports(file)];
  if (STARTS_HOSTS.test(read(TESTS, file))) return ['hosts'];
  if (imports.some((path) => path.startsWith('lab/'))) return ['lab'];
  if (imports.some((path) => NEEDS_BUILD.test(read(TESTS, path)))) return ['built'];
  // A mocked module would stay mocked for the unit tests that follow in the same process.
  if (imports.some((path) => /\bvi\.(mock|doMock)\(/.test(read(TESTS, path)))) return ['slow'];
  return ['unit', 'slow'];
}

test("each test file's suffix says what it needs, so that unit tests need neither the lab nor a build", () => {
  const files = readdirSync(TESTS, { recursive: true, encoding: 'utf8' }).filter((path) => /\.test\.tsx?$/.test(path));
  const misnamed = files.flatMap((file) => {
    const allowed = findAllowedSuffixes(file);
    const suffix = /\.(\w+)\.test\./.exec(file)?.[1] ?? 'unit';
    const expected = allowed[0] === 'unit' ? 'no suffix' : `the suffix .${allowed[0]}.test.ts`;
    return allowed.includes(suffix) ? [] : [`test/${file} should have ${expected}`];
  });
  expect(files).toContain('suffixes.test.ts');
  expect(misnamed).toEqual([]);
});
