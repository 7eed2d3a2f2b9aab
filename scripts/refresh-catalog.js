// Refreshes src/catalog and the add-ons' releases from upstream; see docs/catalog.md.
// If one source cannot be read, nothing is written.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { createChecks } from './catalog/checks.js';
import { createClient } from './catalog/client.js';
import { createDownloadChecks } from './catalog/downloads.js';
import { merge } from './catalog/merge.js';
import { formatLiteral, loadCatalog, loadProduct, writeCatalog } from './catalog/tables.js';
import { listRancherTags, readUpstream } from './catalog/upstream.js';

const { src, via, write } = new Command('npm run catalog --')
  .description(
    'Shows the releases that upstream has and the catalog lacks, and checks that each is publicly installable.',
  )
  .option('--write', "write the new releases to the tables, and set the catalog's date")
  .option('--via <url>', 'a mirror that serves https://HOST/PATH as <url>/HOST/PATH')
  .option('--src <dir>', 'the folder that has catalog/ and addons/', fileURLToPath(new URL('../src', import.meta.url)))
  .parse()
  .opts();

function printList(heading, lines) {
  if (lines.length > 0) console.log([`\n${heading}`, ...lines].join('\n  '));
}

const client = createClient(via);
try {
  const [catalog, product] = await Promise.all([loadCatalog(resolve(src)), loadProduct()]);
  const upstream = await readUpstream(client, catalog.ADDONS);
  const downloads = createDownloadChecks(createChecks(client), catalog, product, upstream.charts);
  const listTags = (id, minor) => listRancherTags(client, id, minor);
  const { tables, skipped, broken, manualTasks } = await merge(catalog, { ...upstream, listTags }, downloads);
  const newRows = Object.entries(tables).flatMap(([name, rows]) => {
    const known = catalog[name].map(formatLiteral);
    return rows.map(formatLiteral).flatMap((row) => (known.includes(row) ? [] : `${name}: ${row}`));
  });
  console.log(newRows.join('\n') || 'Upstream has no release to add to the tables.');
  printList('Skipped, because they are not publicly installable:', skipped);
  printList('To do manually:', manualTasks);
  if (broken.length > 0)
    throw new Error(['\nThese pins cannot be installed. Change them manually:', ...broken].join('\n  '));
  if (write) writeCatalog(src, tables, new Date().toISOString().slice(0, 10));
  console.log(
    write ? '\nThe catalog was updated. Now run: npm test' : '\nTo update the catalog: npm run catalog -- --write',
  );
} catch (error) {
  console.error(`${error.message}\nThe catalog was not refreshed.`);
  process.exitCode = 1;
} finally {
  client.close();
}
