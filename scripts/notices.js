// Writes dist/NOTICES.txt. The libraries are bundled, not installed, so their licences must ship with the bundle.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildOptions } from './build.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const { metafile } = await build({ ...buildOptions, metafile: true, write: false });

function formatNotice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
  const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(join(root, folder, file), 'utf8').trim());
  const byline = author === undefined ? '' : `, by ${author.name ?? author}`;
  return [`${name} ${version} (${license})${byline}`, ...texts].join('\n\n');
}

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set([...new Set(folders)].map(formatNotice))].sort();
const text = ['kubeusher is bundled with these libraries.', ...notices].join(`\n\n${'-'.repeat(80)}\n`);
writeFileSync(join(root, 'dist/NOTICES.txt'), `${text}\n`);
