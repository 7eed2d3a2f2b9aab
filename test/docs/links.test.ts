import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { read } from '../support/folders.ts';
import { PAGES, ROOT, readProse } from './support.ts';

/** Derives a page's anchors from its headings, as GitHub does. */
function listAnchors(page: string) {
  return [...readProse(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function listLinks(page: string) {
  const links = readProse(page)
    .replace(/`[^`\n]*`/g, 'code')
    .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g);
  return [...links].map(([text, path, anchor]) => ({ text, target: path ? join(dirname(page), path) : page, anchor }));
}

test.each(PAGES)('the links in %s are not broken', (page) => {
  const broken = listLinks(page).filter(
    ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !listAnchors(target).includes(anchor)),
  );
  expect(broken.map(({ text }) => text)).toEqual([]);
});

test.each(PAGES)('the source files and npm scripts that %s names exist', (page) => {
  const { scripts } = JSON.parse(read(ROOT, 'package.json'));
  const paths = read(ROOT, page).match(
    /(?<=[` ])(src|test|scripts|bench|templates)\/[\w./-]+(\.[jt]sx?|\/)(?=[` \n])/g,
  );
  const named = read(ROOT, page).match(/(?<=npm run (-s )?)\w[\w:-]*/g) ?? [];
  const missing = [
    ...(paths ?? []).filter((path) => !existsSync(join(ROOT, path))),
    ...named.filter((name) => !scripts[name]),
  ];
  expect(missing).toEqual([]);
});

test('the README links every page', () => {
  const linked = listLinks('README.md').map(({ target }) => target);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});
