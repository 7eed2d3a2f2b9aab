import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import type { Case, Stage } from './cases.ts';
import { Cluster } from './cluster.ts';
import { expectNone } from './expect-none.ts';
import { Folder } from './folder.ts';
import { listNewObjects, listObjects, listOutdatedCrds, readChartCrds } from './objects.ts';
import { isIngress } from './releases.ts';
import { startServer } from './server.ts';
import { makeSpec, NODE_NAMES, planWith } from './specs.ts';
import type { Upstream } from './upstream.ts';

function makeCluster({ distro, install }: Case) {
  // An ingress on an existing cluster, and anything on k3s, can count on a node that takes ordinary pods.
  const isOrdinary = isIngress(install.release.addon) && (distro === 'existing' || distro === 'k3s');
  const node = { name: NODE_NAMES[distro], isTainted: !isOrdinary && distro !== 'k3s', isReady: isOrdinary };
  return new Cluster(node, distro !== 'existing');
}

/** Checks that the release is really installed, so that an `apply` that did nothing cannot pass. */
async function expectInstalled(cluster: Cluster, { release }: Stage, chart: string | undefined) {
  if (chart === undefined) {
    const pods = await cluster.server.api.list('/api/v1/pods');
    const images = pods.flatMap(({ spec }) => spec.containers.map(({ image }) => image));
    // The manifest of a patch release may name the images of the one before.
    expect(images).toContainEqual(expect.stringContaining(`:${release.version.replace(/\d+$/, '')}`));
    return;
  }
  const { stdout } = await execa('helm', ['list', '--all-namespaces', '--output=json'], { env: cluster.server.env });
  expect(JSON.parse(stdout)).toContainEqual(
    expect.objectContaining({ chart: `${chart}-${release.version}`, status: 'deployed' }),
  );
}

/** `edit` changes the generated files before the first `apply`, as a user may. */
export async function runCase(upstream: Upstream, testCase: Case, edit?: (folder: string) => void) {
  const { distro, helm, install, upgrade } = testCase;
  const scratch = mkdtempSync(join(tmpdir(), 'case-'));
  const cluster = makeCluster(testCase);
  const folder = new Folder(join(scratch, 'folder'), cluster);
  const planStage = ({ release, minor }: Stage) => planWith(release, makeSpec(release, distro, minor));
  const downloads = [install, upgrade ?? install]
    .map(planStage)
    .flatMap(({ cluster: { cni, ingress } }) => [cni, ingress])
    .flatMap((choice) => (choice?.version ? upstream.getDownloads(choice.name, choice.version) : []));

  async function applyAndCheck(stage: Stage, name: string) {
    await folder.run('apply', name);
    await cluster.waitForNone(`${name}: not every pod runs`, () => cluster.listUnready());
    const addonDownloads = upstream.getDownloads(stage.release.addon, stage.release.version);
    await expectInstalled(cluster, stage, addonDownloads[0]?.chart?.name);
    const outdated = await listOutdatedCrds(cluster.server.api, await readChartCrds(addonDownloads));
    expectNone(`${name}: these CRDs are not those of ${stage.release.version}`, outdated);
  }

  try {
    await cluster.start(await startServer(scratch, install.minor, helm, downloads));
    const before = await listObjects(cluster.server.api);
    folder.write(planStage(install));
    if (edit !== undefined) {
      folder.generate();
      edit(folder.path);
    }
    await applyAndCheck(install, 'apply');

    const { length } = cluster.server.listWrites();
    expect(length, 'the number of changes in the audit log').toBeGreaterThan(0);
    await folder.run('apply', 'the second apply');
    expectNone('the second apply made these changes', cluster.server.listWrites().slice(length));

    if (upgrade !== undefined) {
      if (upgrade.minor !== install.minor) {
        await cluster.stop();
        await cluster.start(await startServer(scratch, upgrade.minor, helm, downloads));
      }
      folder.write(planStage(upgrade));
      await applyAndCheck(upgrade, 'the upgrade');
    }

    // On the other distributions, destroy uninstalls the cluster itself and never runs helm.
    if (distro !== 'existing') return;
    await folder.run('destroy');
    await cluster.waitForNone('destroy left these objects', () => listNewObjects(cluster.server.api, before));
  } finally {
    await cluster.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}
