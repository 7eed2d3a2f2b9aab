import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { installPackages } from '../lab/install.ts';
import { CACHE, HELMS, MINORS, PACKAGES, PACKAGES_FOR_CHARTS } from '../lab/programs.ts';
import { listCases, nameCase } from './cases.ts';
import { matchesFilter, REPOSITORIES, selectAddons } from './checkouts.js';
import { listControls } from './controls.ts';
import { expectNone } from './expect-none.ts';
import { checkCanalPatches, checkChartValues } from './generated-values.ts';
import { runCase } from './lifecycle.ts';
import { listOptionalCases, nameOptionalCase } from './optional/cases.ts';
import { findDownloads, loadEntry } from './optional/entry.ts';
import { checkOptionalValues, runOptionalCase } from './optional/lifecycle.ts';
import { ADDON_NAMES, LAB_MINORS, listReleases } from './releases.ts';
import { checkRke2Chart, RKE2_CHARTS } from './rke2.ts';
import { type Server, startServer } from './server.ts';
import { type AddonName, Upstream } from './upstream.ts';

const { dir, words } = JSON.parse(process.env.KUBEUSHER_CHARTS);
const upstream = new Upstream(dir);

for (const name of [...Object.values(HELMS), ...Object.values(MINORS)])
  if (!installPackages(join(CACHE, name), PACKAGES[name] ?? PACKAGES_FOR_CHARTS[name]))
    throw new Error(`${name} could not be installed into ${CACHE}. That needs micromamba on PATH, and conda-forge.`);

/** The checks of chart values share one API server, which they use only for validation. */
let validator: Promise<Server> | undefined;
async function getValidator() {
  validator ??= startServer(mkdtempSync(join(tmpdir(), 'case-')), LAB_MINORS.at(-1), 3, []);
  return (await validator).api;
}
afterAll(async () => (await validator)?.stop());

let count = 0;
/** If `run` is a string, the test is skipped with it as the reason. */
function add(addon: string, name: string, run: string | (() => Promise<unknown>)) {
  if (!matchesFilter(words, addon, name)) return;
  count++;
  test.concurrent(name, ({ skip }) => (typeof run === 'string' ? skip(run) : run()));
}

function addAddon(addon: AddonName) {
  const releases = listReleases(upstream, addon);
  const cases = listCases(releases);
  for (const release of releases) {
    const { pinned, version, label, minors, from, to } = release;
    if (version !== pinned)
      add(addon, `${addon} ${pinned}`, `not tested: the clone of ${REPOSITORIES[addon]} lacks it`);
    if (version === undefined) continue;
    if (minors.length === 0)
      add(addon, `${addon} ${label}: apply`, `not tested: the lab has no Kubernetes from 1.${from} to 1.${to}`);
    for (const testCase of cases.filter(({ install }) => install.release === release))
      add(addon, nameCase(testCase), () => runCase(upstream, testCase));
    if (addon === 'flannel') continue;
    add(addon, `${addon} ${label}: reads all generated values`, async () => {
      const check = addon === 'canal' ? checkCanalPatches : checkChartValues;
      expectNone('the values', await check(await getValidator(), release, upstream.getDownloads(addon, version)));
    });
  }
  for (const [name, run] of listControls(upstream, cases, getValidator)) add(addon, `${addon} control: ${name}`, run);
}

function addRke2() {
  for (const [tag, charts] of Object.entries(RKE2_CHARTS))
    for (const [cni, version] of Object.entries(charts)) {
      const downloads = upstream.findRke2Downloads(cni, version);
      add(
        'rke2',
        `rke2-${cni} ${version} of RKE2 ${tag}: reads all generated values, and runs on one node`,
        downloads === undefined
          ? `not tested: the branch main of ${REPOSITORIES.rke2} lacks it`
          : async () => checkRke2Chart(await getValidator(), tag, cni, downloads),
      );
    }
}

async function addOptional(addon: string) {
  const entry = await loadEntry(addon);
  const checked = new Set<string>();
  for (const testCase of listOptionalCases(addon, entry)) {
    const downloads = testCase.versions.map((version) => findDownloads(upstream, addon, entry, version));
    const reason = downloads.includes(undefined) && `not tested: the clone of ${REPOSITORIES[addon]} lacks it`;
    add(addon, nameOptionalCase(testCase), reason || (() => runOptionalCase(upstream, testCase)));
    const version = testCase.versions.at(-1);
    if (reason || entry.source === undefined || checked.has(version)) continue;
    checked.add(version);
    add(addon, `${addon} ${version}: reads all generated values`, async () =>
      expectNone('the values', await checkOptionalValues(await getValidator(), testCase, downloads.at(-1))),
    );
  }
}

const selected = selectAddons(words);
for (const addon of ADDON_NAMES.filter((name) => selected.includes(name))) addAddon(addon);
for (const { name, slot, installer } of ADDONS)
  if (slot === undefined && installer !== undefined && selected.includes(name)) await addOptional(name);
if (selected.includes('rke2')) addRke2();
if (count === 0) test('the filter', () => expect.fail(`No case has these words in its name: ${words.join(' ')}`));
