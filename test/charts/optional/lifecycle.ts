import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { getAddon } from '../../../src/addons/addons.ts';
import type { Plan } from '../../../src/model/plan.ts';
import { writeFiles } from '../../support/folders.ts';
import type { Api } from '../api.ts';
import { Cluster } from '../cluster.ts';
import { expectNone } from '../expect-none.ts';
import { Folder } from '../folder.ts';
import { listNewObjects, listObjects } from '../objects.ts';
import { startServer } from '../server.ts';
import { NODE_NAMES } from '../specs.ts';
import type { Download, Upstream } from '../upstream.ts';
import { checkValues } from '../values.ts';
import { type OptionalCase, planOptional } from './cases.ts';
import { findDownloads, loadEntry } from './entry.ts';

/** The folder keeps its inventory, and the ingress gets new pods when its Service changes its type. */
const KEPT_BY_PRUNE =
  /^ConfigMap kube-system\/kubeusher-inventory-|^(Pod|ReplicaSet|ControllerRevision|Secret) (traefik|ingress-nginx)\//;

async function listDownloads(upstream: Upstream, plans: readonly Plan[]): Promise<Download[]> {
  const downloads: Download[] = [];
  for (const { ingress, addons } of plans.map(({ cluster }) => cluster)) {
    if (ingress?.version) downloads.push(...upstream.getDownloads(ingress.name, ingress.version));
    for (const { name, version } of addons.filter(({ bundled }) => !bundled))
      downloads.push(...findDownloads(upstream, name, await loadEntry(name), version));
  }
  return [...new Map(downloads.map((download) => [download.file, download])).values()];
}

/** Checks that this release is really installed, so that an `apply` that did nothing cannot pass. */
async function expectRelease({ server }: Cluster, addon: string, version: string) {
  const { chart, namespace } = getAddon(addon).installer;
  if (chart !== undefined) {
    const { stdout } = await execa('helm', ['list', '--all-namespaces', '--output=json'], { env: server.env });
    expect(JSON.parse(stdout)).toContainEqual(
      expect.objectContaining({ chart: `${chart.name}-${version}`, status: 'deployed' }),
    );
  } else if (namespace !== undefined) {
    const pods = await server.api.list(`/api/v1/namespaces/${namespace.name}/pods`);
    expect(pods.map(({ spec }) => spec.containers[0].image)).toContainEqual(expect.stringContaining(`:${version}`));
  }
}

/** Adds the add-on to a running cluster, applies again, upgrades it, and removes it. */
export async function runOptionalCase(upstream: Upstream, testCase: OptionalCase) {
  const { addon, entry, distro, minor, helm, versions, removal } = testCase;
  const scratch = mkdtempSync(join(tmpdir(), 'case-'));
  const node = {
    name: NODE_NAMES[distro],
    isTainted: distro === 'kubeadm',
    isReady: ['existing', 'k3s'].includes(distro),
  };
  const cluster = new Cluster(node, distro !== 'existing', entry.makeStandIns?.());
  const folder = new Folder(join(scratch, 'folder'), cluster);
  const [without, ...stages] = [undefined, ...versions].map((version) => planOptional(testCase, version));
  const write = (planned: Plan) => {
    const manifests = planned === without ? undefined : entry.manifests;
    if (manifests) writeFiles(folder.path, { 'own.yaml': manifests.map((object) => stringify(object)).join('---\n') });
    folder.write({ ...planned, spec: { ...planned.spec, manifests: manifests && ['own.yaml'] } });
    entry.simulateHost?.(folder.host);
  };

  try {
    await cluster.start(await startServer(scratch, minor, helm, await listDownloads(upstream, [without, ...stages])));
    const { api, listWrites } = cluster.server;
    if (distro !== 'existing' && removal !== undefined) {
      write(without);
      await folder.run('apply', 'the apply without the add-on');
      await cluster.waitForNone('not every pod runs', () => cluster.listUnready());
    }
    const before = await listObjects(api);
    for (const [index, planned] of stages.entries()) {
      const stage = index === 0 ? 'apply' : 'the upgrade';
      write(planned);
      await folder.run('apply', stage);
      await cluster.waitForNone(`${stage}: not every pod runs`, () => cluster.listUnready());
      await expectRelease(cluster, addon, versions[index]);
      await entry.check(cluster.server, distro);
      const { length } = listWrites();
      await folder.run('apply', `the apply after ${stage}`);
      expectNone(`the apply after ${stage} made these changes`, listWrites().slice(length));
    }
    if (removal === undefined) return;
    if (removal === 'prune') {
      // On an existing cluster, the ingress came together with the add-on.
      write(distro === 'existing' ? planOptional({ ...testCase, entry: { ...entry, base: undefined } }) : without);
      await folder.run('apply', 'apply --prune', { prune: true });
    } else await folder.run('destroy');
    await cluster.waitForNone(`${removal} left these objects`, async () => {
      const left = await listNewObjects(api, before);
      return left.filter((name) => !(removal === 'prune' && KEPT_BY_PRUNE.test(name)) && !entry.leftovers?.test(name));
    });
  } finally {
    await cluster.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Lists the generated values that the chart does not read, or that the API server refuses, on any distribution. */
export async function checkOptionalValues(api: Api, testCase: OptionalCase, [{ file, chart }]: readonly Download[]) {
  const problems = new Set<string>();
  for (const distro of testCase.entry.distros) {
    const { files } = planOptional({ ...testCase, distro }, chart.version);
    const values = parse(files.find(({ path }) => path === `helm/${chart.name}.values.yaml`).text, { version: '1.1' });
    const rendering = { file, args: [`--kube-version=1.${testCase.minor}.0`] };
    for (const problem of await checkValues(api, rendering, values, [])) problems.add(problem);
  }
  return [...problems];
}
