import { describe, expect, test } from 'vitest';
import { InterruptedError } from '../../src/model/errors.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { CTRL_C, ENTER, ESC, openScreens, openWizard, RIGHT, UP } from '../support/screens.tsx';
import { OLD_OBJECTS } from '../support/upgrades.ts';

describe('the first screen', () => {
  test('takes Ctrl-C while this machine is still being inspected', async () => {
    const { seen, press } = openScreens(() => new Promise(() => {}));
    await press(CTRL_C);
    expect(seen.error).toBeInstanceOf(InterruptedError);
  });

  test.each([
    ['rocky-9', { engines: [] }, 'SELinux is enforcing; it stays on', 'k3s-single'],
    ['ubuntu-24.04', {}, 'AppArmor is on; it stays on', 'kind-laptop'],
    [
      'debian-13',
      { engines: [], clusters: [{ distro: 'k3s' as const, name: null }], kubeContext: 'x' },
      'left unchanged: k3s',
      'existing-ingress',
    ],
  ])('on %s summarises the facts and recommends a suitable preset', async (os, patch, meaning, preset) => {
    const { frame } = await openWizard(buildHostFacts(os, patch));
    expect(frame()).toContain(meaning);
    expect(frame()).toMatch(new RegExp(`› ${preset} +★`));
  });

  test('shows why a choice is unavailable, and does not accept it', async () => {
    const { app, frame, moveTo, press } = await openWizard(buildHostFacts('macos'));
    await moveTo('k3s-single');
    expect(frame()).toContain('Not possible: k3s needs Linux');
    app.stdin.write(ENTER);
    await press(UP);
    expect(frame()).toContain('What would you like to do?');
  });
});

test('Enter alone finishes the wizard, and then only the files are written', async () => {
  const { seen, press } = await openWizard(buildHostFacts('ubuntu-24.04'));
  await press(ENTER, ENTER, ENTER, ENTER, ENTER);
  expect(seen.result).toMatchObject({ ending: 'write', spec: { distro: 'kind', name: 'laptop' } });
});

test('the custom path asks everything, within 24 rows, and reviews what was prevented', async () => {
  const { app, seen, frame, press, choose } = await openWizard(buildHostFacts('ubuntu-24.04'));
  await choose('custom', 'Other machines');
  await press(ENTER);
  await choose('Fedora CoreOS');
  expect(frame()).toMatch(/kind +✖ kind runs only on this machine[\s\S]*RKE +End of life/);
  await choose('RKE ');
  expect(frame()).toMatch(/1\.22 +✖.*\n› 1\.21 +★/);
  await choose('1.20', 'flannel', 'restricted', 'none', '1 control plane, 1 worker');
  await press(ENTER, 'edge', ENTER);
  expect(frame()).toMatch(/Distribution +RKE/);
  await press(RIGHT);
  expect(frame()).toContain('/run/xtables.lock');
  await press(RIGHT, 'n');
  expect(frame()).toContain('cluster_name: edge');
  await press(ENTER, ENTER);
  expect(seen.result).toMatchObject({
    ending: 'write',
    spec: {
      distro: 'rke',
      kubernetes: '1.20',
      cni: 'flannel',
      podSecurity: 'restricted',
      nodes: [{ os: 'fedora-coreos' }, { role: 'worker', os: 'fedora-coreos' }],
    },
  });
  expect(Math.max(...app.frames.map((text) => text.split('\n').length))).toBeLessThan(24);
});

test('Esc goes back and keeps later answers too, unless they are no longer valid', async () => {
  const { frame, press, choose } = await openWizard(buildHostFacts('ubuntu-24.04'));
  await choose('custom', 'This machine', 'k3s', '1.30', 'calico', 'restricted');
  await press(ESC, ESC, ESC);
  expect(frame()).toContain('› 1.30');
  await press(ENTER);
  expect(frame()).toContain('› calico');
  await press(ESC);
  await choose('1.19');
  expect(frame()).toMatch(/› default[\s\S]*calico +✖/);
  await choose('bridge');
  expect(frame()).toContain('› restricted');
  await press(ENTER, ENTER);
  expect(frame()).toMatch(/1 control plane, 1 worker +✖ The bridge CNI works on one node only/);
});

test('in a generated folder it starts from the saved answers, and keeps what it does not ask', async () => {
  const saved =
    'name: edge\ndistro: k3s\nkubernetes: v1.33.2+k3s1\ncni: cilium\nskip: [few-cpus]\nnodes: [{ name: big, host: local }]\n';
  const { seen, frame, press, choose } = await openWizard(buildHostFacts('debian-13'), {
    output: makeTempDir({ 'kubeusher.yaml': saved }),
  });
  expect(frame()).toContain('saved answers');
  await choose('Change the answers');
  while (seen.result === undefined) await press(ENTER);
  expect(seen.result.spec).toMatchObject({
    name: 'edge',
    kubernetes: 'v1.33.2+k3s1',
    cni: 'cilium',
    podSecurity: 'baseline',
    skip: ['few-cpus'],
    nodes: [{ name: 'big' }],
  });
});

test('applying is not offered while the host lacks something', async () => {
  const { frame, press } = await openWizard(buildHostFacts('debian-13', { engines: [] }), { distro: 'kind' });
  await press(ENTER, ENTER);
  expect(frame()).toMatch(/Apply +✖ kind needs Docker or Podman/);
});

test('in a generated folder it offers an upgrade, with the diff file by file', async () => {
  const saved = 'distro: k3s\nkubernetes: "1.21"\nmanifests: [a.yaml]\n';
  const { frame, press, choose, sees } = await openWizard(buildHostFacts('debian-11'), {
    output: makeTempDir({ 'kubeusher.yaml': saved, 'a.yaml': OLD_OBJECTS[20][0] }),
  });
  await choose('Upgrade');
  expect(frame()).toMatch(/› 1\.22 +★/);
  await press(ENTER, RIGHT, '\x1b[F', 'p');
  await sees(/── .*a\.yaml[\s\S]*\+apiVersion: networking\.k8s\.io\/v1/);
});

describe('the add-ons', () => {
  const SPACE = ' ';

  test('are one multiple choice, in which one that cannot work is dimmed with the reason', async () => {
    const { app, seen, frame, press, choose, moveTo } = await openWizard(buildHostFacts('ubuntu-24.04'));
    await choose('custom', 'This machine', 'kind');
    while (!frame().includes('Which add-ons?')) await press(ENTER);
    expect(frame()).toMatch(/\[ \] metallb +Gives Services/);
    expect(frame()).toMatch(/\[ \] longhorn +✖ Longhorn is not for kind/);
    expect(frame()).toMatch(/\[ \] hello +✖ hello needs an ingress controller/);
    await press(SPACE);
    await moveTo('[ ] longhorn');
    app.stdin.write(SPACE);
    await moveTo('[ ] registry');
    await press(SPACE, ENTER);

    await press('10.96.0.0/28', ENTER);
    expect(frame()).toContain('overlaps the service range');
    await press(ESC);
    expect(frame().match(/\[x\] \S+/g)).toEqual(['[x] metallb', '[x] registry']);
    await press(ENTER, '172.18.9.1 - 172.18.9.9, 172.18.9.20', ENTER);
    while (seen.result === undefined) await press(ENTER);
    expect(seen.result.spec.addons).toEqual({
      metallb: { addresses: ['172.18.9.1-172.18.9.9', '172.18.9.20/32'] },
      registry: {},
    });
  });

  test('of a saved spec keep their values, and its nodes keep their labels', async () => {
    const spec = {
      distro: 'k3s',
      addons: { longhorn: { values: { a: 1 } } },
      nodes: [{ name: 'a', role: 'control-plane', labels: { zone: 'x' }, taints: ['b:PreferNoSchedule'] }],
    };
    const folder = makeTempDir({ 'kubeusher.yaml': JSON.stringify(spec) });
    const { seen, press, choose } = await openWizard(buildHostFacts('ubuntu-24.04'), { file: folder, output: folder });
    await choose('Change the answers');
    while (seen.result === undefined) await press(ENTER);
    expect(seen.result.spec).toMatchObject(spec);
  });
});
