// Reads and rewrites the tables in the catalog's source files.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { rawText } from '../build.js';

const FILES = ['kubernetes.ts', 'k3s.ts', 'rke2.ts', 'kind.ts', 'addons.ts'];
const READ_ONLY_FILES = ['rke.ts', 'tool-checksums.ts', 'proof-image.ts', 'paid-releases.ts', 'versions.ts'];
const PRODUCT_FILES = [
  'distros/distros.ts',
  'distros/rancher/artifacts.ts',
  'distros/rke2/packages.ts',
  'catalog/selinux-builds.ts',
  'catalog/tools.ts',
  'model/spec.ts',
];

async function importBundle(files, resolveDir) {
  const contents = files.map((file) => `export * from './${file}';`).join('\n');
  const { outputFiles } = await build({
    stdin: { contents, resolveDir },
    bundle: true,
    format: 'esm',
    external: ['node:*'],
    plugins: [rawText],
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Every table by its name, with the functions of versions.ts. */
export function loadCatalog(folder) {
  return importBundle([...FILES, ...READ_ONLY_FILES], folder);
}

/** The code of kubeusher that says what an install downloads. */
export function loadProduct() {
  return importBundle(PRODUCT_FILES, fileURLToPath(new URL('../../src', import.meta.url)));
}

export function literal(value) {
  if (typeof value !== 'object') return typeof value === 'string' ? `'${value}'` : String(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${literal(field)}`);
  return `{ ${fields.join(', ')} }`;
}

/** A table has one row a line. A comment stays above the row that it stood above, counted from the table's end. */
function withRows(text, name, rows) {
  return text.replace(new RegExp(`(?<=^export const ${name}\\b.* = \\[\\n)[^]*?(?=\\n\\];)`, 'm'), (body) => {
    const lines = rows.map((row) => `  ${literal(row)},`);
    for (const [fromEnd, line] of body.split('\n').reverse().entries()) {
      if (line.trim().startsWith('//')) lines.splice(lines.length - fromEnd, 0, line);
    }
    return lines.join('\n');
  });
}

export function writeCatalog(folder, tables, date) {
  for (const path of FILES.map((file) => join(folder, file))) {
    let text = readFileSync(path, 'utf8').replace(/(?<=^export const CATALOG_DATE = ')[^']*/m, date);
    for (const [name, rows] of Object.entries(tables)) text = withRows(text, name, rows);
    writeFileSync(path, text);
  }
}
