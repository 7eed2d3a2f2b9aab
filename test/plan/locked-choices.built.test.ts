import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { buildValidPlan, listPlanFindings, type TestSpec } from '../support/plans.ts';

async function generateRke2(extraSpec = '') {
  const cwd = makeTempDir({ 'kubeusher.yaml': `distro: rke2\nkubernetes: "1.35"\n${extraSpec}` });
  const run = (...args: string[]) => kubeusher(cwd, [...args, '--json']);
  expect((await run('generate', '--os', 'debian-13')).exitCode).toBe(0);
  const readController = () => parse(read(cwd, 'nodes/control-plane-1/config.yaml'))['ingress-controller'];
  return { cwd, run, controller: readController };
}

test('the default ingress stays through an upgrade to a minor with another default, until the spec names one', async () => {
  const { cwd, run, controller: readController } = await generateRke2();
  expect((await run('upgrade', '--to', '1.36', '--write')).exitCode).toBe(0);
  expect(readController()).toBe('ingress-nginx');
  expect((await run('generate')).json.written).toEqual([]);
  rmSync(join(cwd, 'kubeusher.lock'));
  await run('generate');
  expect(readController()).toBe('ingress-nginx');
  await run('generate', '--ingress', 'traefik');
  expect(readController()).toBe('traefik');
});

test('an ingress that config switched off is not replaced when the spec is edited to a later minor', async () => {
  const { cwd, run, controller: readController } = await generateRke2('config: { disable: [rke2-ingress-nginx] }\n');
  edit(join(cwd, 'kubeusher.yaml'), (text) => text.replace('1.35', '1.36'));
  await run('generate');
  await run('generate');
  expect(readController()).toBe('none');
});

test('an ingress that the new minor no longer bundles is an error, and nothing is written', async () => {
  const { cwd, run } = await generateRke2();
  const before = readAllFiles(cwd);
  const { exitCode, finding } = await run('upgrade', '--to', '1.37', '--write');
  expect([exitCode, finding('locked-choice-lost')?.fix]).toEqual([1, expect.stringContaining('ingress: traefik')]);
  expect(readAllFiles(cwd)).toEqual(before);
});

test.each<[TestSpec, string, 'cni' | 'ingress']>([
  [{ distro: 'rke2', kubernetes: '1.29', ingress: 'traefik' }, '1.30', 'ingress'],
  [{ distro: 'rke2', kubernetes: '1.25', cni: 'flannel' }, '1.26', 'cni'],
])("kubeusher's own add-on in %j stays when %s bundles one", (answers, kubernetes, key) => {
  const facts = buildHostFacts('debian-13');
  const lock = buildValidPlan(answers, facts).cluster;
  expect(buildValidPlan({ ...answers, kubernetes }, facts).cluster[key]?.bundled).toBe(true);
  expect(buildValidPlan({ ...answers, kubernetes }, facts, { lock }).cluster[key]?.bundled).toBe(false);
});

test('a bundled CNI stays on a running cluster that gains an SELinux host, and before that its change is reported', () => {
  const answers: TestSpec = { distro: 'rke', kubernetes: '1.30', cni: 'flannel' };
  const lock = buildValidPlan(answers, buildHostFacts('debian-13')).cluster;
  expect(buildValidPlan(answers, buildHostFacts('rocky-9'), { lock, installed: true }).cluster.cni?.bundled).toBe(true);
  expect(listPlanFindings(answers, buildHostFacts('rocky-9'), { lock })).toContainEqual(
    expect.objectContaining({ id: 'locked-choice-lost', severity: 'warning' }),
  );
});

test.each(['nginx', 'none'] as const)('going from %s back to default gives the default', (ingress) => {
  const lock = buildValidPlan({ distro: 'k3s', kubernetes: '1.34', ingress }).cluster;
  expect(buildValidPlan({ distro: 'k3s', kubernetes: '1.34' }, undefined, { lock }).cluster.ingress?.name).toBe(
    'traefik',
  );
});
