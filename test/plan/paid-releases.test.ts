import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { PAID_RELEASES } from '../../src/catalog/paid-releases.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, read } from '../support/folders.ts';
import { buildValidPlan, getPlanFinding } from '../support/plans.ts';
import {
  buildNodeSpecs,
  listOutages,
  prepareCluster,
  type ScriptedCluster,
  startCluster,
} from '../support/running-cluster.ts';

const [PAID, PUBLIC] = ['v1.31.14+rke2r2', 'v1.31.14+rke2r1'];
const facts = buildHostFacts('debian-13');
const TARBALL = ['amd64/rke2.linux-amd64.tar.gz'];

/** Builds the lock that an earlier catalog would have resolved for this version. */
function makeLock(kubernetes: string, tag: string) {
  const { cluster } = buildValidPlan({ distro: 'rke2', kubernetes }, facts);
  return { ...cluster, release: { ...cluster.release, tag } };
}

test.each([
  ['1.30', 'v1.30.14+rke2r4', 'v1.30.14+rke2r2'],
  ['1.31', PAID, PUBLIC],
  ['v1.32.13', 'v1.32.13+rke2r2', 'v1.32.13+rke2r1'],
])('for kubernetes %s, a lock with %s moves to %s and says so', (kubernetes, paid, tag) => {
  const result = buildValidPlan({ distro: 'rke2', kubernetes }, facts, { lock: makeLock(kubernetes, paid) });
  expect(result.yaml('kubeusher.lock').release.tag).toBe(tag);
  expect(result.finding('release-paid')).toMatchObject({ severity: 'warning', fix: expect.stringContaining(tag) });
  expect(buildValidPlan({ distro: 'rke2', kubernetes }, facts).cluster.release.tag).toBe(tag);
});

test.each([
  ['an empty folder of artifacts', { artifactFiles: [] }, PUBLIC],
  ['artifacts that contain the binary', { artifactFiles: TARBALL }, PAID],
  ['a cluster whose nodes have not been checked', { installed: true }, PAID],
])('with %s, the lock gets %s', (_, more, tag) => {
  const spec = { distro: 'rke2', kubernetes: '1.31', artifacts: 'files' } as const;
  const result = buildValidPlan(spec, facts, { lock: makeLock('1.31', PAID), ...more });
  expect([result.cluster.release.tag, result.finding('release-paid')?.severity]).toEqual([tag, 'warning']);
});

test('a spec that names a paid release is refused, unless the artifacts supply it', () => {
  const spec = { distro: 'rke2', kubernetes: PAID } as const;
  expect(getPlanFinding('release-paid', spec, facts)).toMatchObject({
    severity: 'error',
    fix: expect.stringContaining('The closest alternative that works is kubernetes: 1.31.'),
  });
  const supplied = buildValidPlan({ ...spec, artifacts: 'files' }, facts, { artifactFiles: TARBALL });
  expect([supplied.cluster.release.tag, supplied.finding('release-paid')]).toEqual([PAID, undefined]);
});

const getLockedTag = ({ folder }: ScriptedCluster) => parse(read(folder, 'kubeusher.lock')).release.tag;

const setVersion = (lab: ScriptedCluster, kubernetes: string) =>
  lab.change((spec) => Object.assign(spec, { kubernetes }));
const failDownload = (lab: ScriptedCluster) =>
  lab.host('a').when(/^sh \S+install-rke2\.sh/, { exitCode: 22, stderr: '404' });

/** Leaves the folder and the nodes as a kubeusher would whose catalog listed the paid release for 1.31. */
async function applyPaidRelease(lab: ScriptedCluster) {
  const paidListMock = vi.spyOn(PAID_RELEASES, 'includes').mockReturnValue(false);
  setVersion(lab, PAID);
  const { exitCode } = await lab.apply();
  paidListMock.mockRestore();
  setVersion(lab, '1.31');
  edit(join(lab.folder, 'kubeusher.lock'), (text) => text.replace('  exact: true\n', ''));
  expect(getLockedTag(lab)).toBe(PAID);
  return exitCode;
}

test('a first apply that failed at the download continues with the public release', async () => {
  const lab = prepareCluster({ distro: 'rke2', nodes: buildNodeSpecs('a') });
  const restore = failDownload(lab);
  expect(await applyPaidRelease(lab)).toBe(1);
  restore();
  expect((await lab.apply()).errors).toEqual([]);
  expect([getLockedTag(lab), lab.host('a').state.has(`version ${PUBLIC}`)]).toEqual([PUBLIC, true]);
});

test('an upgrade that failed at the download, after a drain, is finished with the public release', async () => {
  const lab = await startCluster({ distro: 'rke2', kubernetes: '1.30', nodes: buildNodeSpecs('a', 'w1') });
  const restore = failDownload(lab);
  expect([await applyPaidRelease(lab), lab.api.state.has('cordoned a')]).toEqual([1, true]);
  restore();
  expect((await lab.apply()).errors).toEqual([]);
  expect(['a', 'w1'].map((name) => lab.host(name).state.has(`version ${PUBLIC}`))).toEqual([true, true]);
  expect(lab.api.state.has('cordoned a')).toBe(false);
});

test.each(['1.31', PAID])(
  'a cluster that runs the paid release is left as it is by kubernetes: %s',
  async (requested) => {
    const lab = prepareCluster({ distro: 'rke2', nodes: buildNodeSpecs('a', 'w1') });
    expect(await applyPaidRelease(lab)).toBe(0);
    lab.api.history.length = 0;
    setVersion(lab, requested);
    const { errors, findings } = await lab.apply();
    expect([errors, findings.filter(({ id }) => id === 'release-paid'), listOutages(lab)]).toEqual([[], [], []]);
    expect([getLockedTag(lab), lab.host('w1').state.has(`version ${PAID}`)]).toEqual([PAID, true]);

    lab.change((spec) => Object.assign(spec, { nodes: buildNodeSpecs('a', 'w1', 'w2') }));
    expect((await lab.apply()).errors).toMatchObject([
      { id: 'release-paid', message: expect.stringMatching(/on w2\.$/) },
    ]);
  },
);

test('an upgrade to a paid release stops before any change, and destroy still works', async () => {
  const lab = await startCluster({ distro: 'rke2', kubernetes: '1.31', nodes: buildNodeSpecs('a', 'w1') });
  setVersion(lab, PAID);
  expect((await lab.apply()).errors).toMatchObject([{ id: 'release-paid', fix: expect.stringContaining(PUBLIC) }]);
  expect(listOutages(lab)).toEqual([]);
  expect((await lab.apply({ command: 'destroy' })).exitCode).toBe(0);
});
