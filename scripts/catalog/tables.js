// Reads and rewrites the tables in the source files of the catalog and of the add-ons.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { rawTextPlugin } from '../build.js';

/** The catalog's tables that the script rewrites, and their files. */
const TABLE_FILES = {
  KUBERNETES: 'kubernetes.ts',
  K3S_RELEASES: 'k3s.ts',
  RKE2_RELEASES: 'rke2.ts',
  KIND_IMAGES: 'kind.ts',
};
const READ_ONLY_FILES = [
  'rke.ts',
  'cni-plugins.ts',
  'tool-checksums.ts',
  'connectivity-test-image.ts',
  'paid-releases.ts',
  'versions.ts',
];
const PRODUCT_FILES = [
  'distros/distros.ts',
  'distros/rancher/artifacts.ts',
  'distros/rke2/packages.ts',
  'catalog/selinux-builds.ts',
  'catalog/tools.ts',
  'addons/addons.ts',
];

async function importBundle(files, resolveDir) {
  const contents = files.map((file) => `export * from './${file}';`).join('\n');
  const { outputFiles } = await build({
    stdin: { contents, resolveDir },
    bundle: true,
    format: 'esm',
    external: ['node:*'],
    // The tables may lie outside the checkout.
    nodePaths: [fileURLToPath(new URL('../../node_modules', import.meta.url))],
    plugins: [rawTextPlugin],
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Returns `ADDONS`, the functions of versions.ts, and each table by name. An add-on's table has the add-on's name. */
export async function loadCatalog(src) {
  const files = [...Object.values(TABLE_FILES), ...READ_ONLY_FILES].map((file) => `catalog/${file}`);
  const catalog = await importBundle([...files, 'addons/addons.ts'], src);
  return { ...catalog, ...Object.fromEntries(catalog.ADDONS.map(({ name, releases }) => [name, releases])) };
}

/** Loads the parts of kubeusher that determine what an install downloads. */
export function loadProduct() {
  return importBundle(PRODUCT_FILES, fileURLToPath(new URL('../../src', import.meta.url)));
}

export function formatLiteral(value) {
  if (typeof value !== 'object') return typeof value === 'string' ? `'${value}'` : String(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${formatLiteral(field)}`);
  return `{ ${fields.join(', ')} }`;
}

/** A table has one row on each line. A comment keeps its position, counted from the end of the table. */
function replaceRows(path, name, rows) {
  const text = readFileSync(path, 'utf8');
  const table = new RegExp(`(?<=^(?:export )?const ${name}\\b.* = \\[\\n)[^]*?(?=\\n\\];)`, 'm');
  if (!table.test(text)) throw new Error(`${path} has no table ${name} with one row on each line.`);
  return text.replace(table, (body) => {
    const lines = rows.map((row) => `  ${formatLiteral(row)},`);
    for (const [fromEnd, line] of body.split('\n').reverse().entries()) {
      if (line.trim().startsWith('//')) lines.splice(lines.length - fromEnd, 0, line);
    }
    return lines.join('\n');
  });
}

export function writeCatalog(src, tables, date) {
  const files = Object.entries(tables).map(([name, rows]) => {
    const [file, table] =
      name in TABLE_FILES ? [`catalog/${TABLE_FILES[name]}`, name] : [`addons/${name}.ts`, 'RELEASES'];
    const path = join(src, file);
    return { path, text: replaceRows(path, table, rows).replace(/(?<=^export const CATALOG_DATE = ')[^']*/m, date) };
  });
  for (const { path, text } of files) writeFileSync(path, text);
}
