import { describe, expect, test } from 'vitest';
import { getChosenPreset } from '../../src/questions/start.ts';
import { buildGenerateArguments } from '../../src/ui/wizard/generate-arguments.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { CTRL_U, DOWN, ENTER, ESC, openWizard } from '../support/screens.tsx';

const HOST = buildHostFacts('ubuntu-24.04');
const REVIEW = 'Review: nothing is written yet';

async function openReview(choices: string[], flags = {}, options = {}) {
  const wizard = await openWizard(HOST, flags, { size: [100, 30], ...options });
  await wizard.choose(...choices);
  await wizard.pressEnterUntil(REVIEW);
  return wizard;
}

const openSaved = (spec: object) =>
  openReview(['Review the answers'], { output: makeTempDir({ 'kubeusher.yaml': JSON.stringify(spec) }) });

test('each question shows its number and the answers so far', async () => {
  const { frame, choose, press } = await openWizard(HOST);
  await choose('custom', 'This machine', 'k3s');
  expect(frame()).toMatch(/Question 4 of 10\nStart: custom · Runs on: This machine · Distribution: k3s\n/);
  await press(ESC);
  expect(frame()).toMatch(/Question 3 of 10\nStart: custom · Runs on: This machine\n/);
});

describe('a change in the review', () => {
  test('leads straight back to it, and keeps the other answers', async () => {
    const { frame, choose, pressEnterUntil } = await openReview(
      ['custom', 'This machine', 'k3s', '1.35', 'cilium', 'restricted'],
      { name: 'edge' },
    );
    await choose('Distribution', 'RKE2');
    expect(frame()).toMatch(/\[Answers][\s\S]*› Continue[\s\S]*Distribution +RKE2/);
    expect((await pressEnterUntil()).spec).toMatchObject({
      distro: 'rke2',
      kubernetes: '1.35',
      cni: 'cilium',
      podSecurity: 'restricted',
    });
  });

  test('asks again only what no longer works, and a name that was that of the distribution', async () => {
    const { frame, choose, press } = await openReview(['custom', 'This machine', 'k3s', '1.36']);
    await choose('Distribution', 'RKE ');
    expect(frame()).toMatch(/This depends on your change\nDistribution: RKE\n[\s\S]*Which Kubernetes version/);
    await press(ENTER);
    expect(frame()).toContain('› rke█');
    await press(ENTER);
    expect(frame()).toMatch(/\[Answers][\s\S]*Name +rke\n +Distribution +RKE/);
  });

  test('also asks about a setting that came from a saved spec and no longer works', async () => {
    const { frame, choose } = await openSaved({ distro: 'k3s', kubernetes: '1.30', cni: 'calico' });
    await choose('Kubernetes', '1.19');
    expect(frame()).toMatch(/Which pod network[\s\S]*calico +✖/);
  });

  test('is cancelled whole by Esc', async () => {
    const { frame, choose, press } = await openReview(['custom', 'This machine', 'k3s', '1.36']);
    const before = frame();
    await choose('Distribution', 'RKE ');
    await press(ESC);
    expect(frame()).toBe(before);
  });

  test('to other machines asks for them, and for a distribution that can run there', async () => {
    const { frame, choose, press, pressEnterUntil } = await openReview(['kind-laptop']);
    await choose('Runs on', 'Other machines');
    expect(frame()).toContain('Which machines?');
    await pressEnterUntil('Which distribution?');
    expect(frame()).toContain('kind runs only on this machine');
    await press(ENTER);
    expect((await pressEnterUntil()).spec).toMatchObject({
      distro: 'k3s',
      name: 'laptop',
      nodes: [{ role: 'control-plane' }],
    });
  });

  test('from an existing cluster to a new one asks for the Pod Security level, and drops the context', async () => {
    const { frame, choose, pressEnterUntil } = await openSaved({
      distro: 'existing',
      context: 'prod',
      podSecurity: 'privileged',
    });
    await choose('Distribution', 'k3s');
    expect(frame()).toMatch(/Which Pod Security level[\s\S]*› baseline/);
    const { spec } = await pressEnterUntil();
    expect([spec.podSecurity, spec.context]).toEqual(['baseline', undefined]);
  });

  test('of the ranges is checked, and keeps an IPv6 range', async () => {
    const network = { podCidr: ['10.42.0.0/16', 'fd00:42::/56'], serviceCidr: ['10.43.0.0/16', 'fd00:43::/112'] };
    const { frame, choose, press, pressEnterUntil } = await openSaved({ distro: 'k3s', network });
    await choose('Ranges');
    await press('10.43.0.0/16', ENTER);
    expect(frame()).toMatch(/✖ .*overlap/);
    await press(CTRL_U, '10.60.0.0/16', ENTER, ENTER);
    expect((await pressEnterUntil()).spec.network).toEqual({ ...network, podCidr: ['10.60.0.0/16', 'fd00:42::/56'] });
  });

  test("back to the default is part of the equivalent command, which would otherwise get the preset's value", async () => {
    const { choose, pressEnterUntil } = await openReview(['existing-ingress']);
    await choose('Ingress', 'default');
    const { spec, answers } = await pressEnterUntil();
    expect(buildGenerateArguments(spec, getChosenPreset({ answers }), 'existing', {}).join(' ')).toBe(
      'generate --preset existing-ingress --ingress default',
    );
  });

  test('can repair a spec that cannot be planned', async () => {
    const { frame, choose } = await openSaved({ distro: 'k3s', kubernetes: '1.19', cni: 'calico' });
    expect(frame()).toMatch(/› Continue +! First see 1 error below/);
    await choose('Network', 'default');
    expect(frame()).not.toContain('error');
  });
});

test.each([
  ['kind-laptop', {}],
  ['k3s-single', {}],
  ['k3s-ha', {}],
  ['k3s-homelab', {}],
  ['rke-selinux', {}],
  ['existing-ingress', {}],
  [
    'Review the answers',
    {
      distro: 'k3s',
      charts: [{ name: 'app', chart: 'oci://example.com/app', version: '1.0.0' }],
      nodes: ['a', 'b', 'c'].map((name) => ({ name, role: 'control-plane' })),
      api: { vip: '192.0.2.9' },
    },
  ],
  ['Review the answers', { distro: 'kind', mounts: [{ name: 'src', path: 'src' }] }],
])(
  'after %s, every row opens a question, and accepting its answer changes no row',
  async (start, spec) => {
    const { frame, press, pressEnterUntil } = await ('distro' in spec ? openSaved(spec) : openReview([start]));
    const listRows = () => /› Continue.*\n((?: {2}.*\n)+)/.exec(frame())?.[1].match(/^ {2}\S.*/gm) ?? [];
    const rows = listRows();
    expect(rows.length).toBeGreaterThan(7);
    for (const [index, row] of rows.entries()) {
      await press(...Array(index + 1).fill(DOWN), ENTER);
      expect(frame(), row).toContain('Change an answer');
      await pressEnterUntil(REVIEW);
      // A version that the user has picked needs no reason.
      const dropReasons = (lines: string[]) => lines.map((line) => line.replace(/ \(.*/, ''));
      expect(dropReasons(listRows()), row).toEqual(dropReasons(rows));
    }
  },
  60_000,
);
