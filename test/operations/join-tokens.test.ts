import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { computeStepDigest } from '../../src/engine/steps/step-digest.ts';
import type { Spec } from '../../src/model/spec.ts';
import type { Step } from '../../src/model/step.ts';
import { edit, makeTempDir, readAllFiles } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';
import { buildNodeSpecs, KUBEADM_SPEC, listOutages, startCluster } from '../support/running-cluster.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const buildSpec = (distro: 'k3s' | 'rke2'): Spec => ({
  distro,
  kubernetes: '1.34',
  api: { endpoint: '192.0.2.100' },
  nodes: buildNodeSpecs('a', 'b', 'c', 'w1'),
});

describe.for(['k3s', 'rke2'] as const)('a new %s cluster', (distro) => {
  const etc = `/etc/rancher/${distro}`;

  test("gives workers an agent token that all servers share, and never the server's", async () => {
    const lab = await startCluster(buildSpec(distro));
    const copy = lab.clone();
    copy.change(({ nodes }) => nodes?.push(...buildNodeSpecs('d', 'e', 'w2')));
    expect((await copy.apply()).errors).toEqual([]);
    for (const name of ['w1', 'w2']) expect([...lab.host(name).files.values()].join()).not.toContain(lab.api.token);
    for (const name of ['a', 'b', 'e']) {
      const { files, modes } = lab.host(name);
      expect([files.get(`${etc}/agent-token`), modes.get(`${etc}/agent-token`)]).toEqual([
        `${lab.api.agentPassword}\n`,
        0o600,
      ]);
    }
    expect(JSON.stringify([readAllFiles(lab.folder), lab.api.history])).not.toContain(lab.api.agentPassword);
  });

  test("takes the user's own agent-token-file, and copies it to a server that lacks it", async () => {
    const { apply, host } = createScriptedCluster({
      ...buildSpec(distro),
      config: { 'agent-token-file': '/srv/mine' },
    });
    host('a').files.set('/srv/mine', 'my-own-password\n');
    expect((await apply()).errors).toEqual([]);
    expect([host('w1').files.get(`${etc}/token`), host('c').files.get('/srv/mine')]).toEqual([
      'K10::node:my-own-password\n',
      'my-own-password\n',
    ]);
    expect(host('a').files.has(`${etc}/agent-token`)).toBe(false);
  });
});

test('a folder that has lost its record of the agent token does not restart the servers without it', async () => {
  const lab = await startCluster(buildSpec('k3s'));
  edit(join(lab.folder, '.kubeusher/cluster.json'), (text) => text.replace(/"hasAgentToken": true,/, ''));
  expect([(await lab.apply()).errors, listOutages(lab)]).toMatchObject([[{ id: 'unchangeable' }], []]);
});

test('a kubeadm node whose token was created without --kubeconfig is not reported as having a changed config', async () => {
  const spec = { ...KUBEADM_SPEC, nodes: buildNodeSpecs('a', 'w1') };
  const lab = await startCluster(spec);
  const step = buildValidPlan(spec).steps.find(({ id, node }) => id === 'start' && node === 'w1') ?? expect.fail();
  const actions = JSON.parse(
    JSON.stringify(step.actions).replaceAll(',"--kubeconfig","/etc/kubernetes/admin.conf"', ''),
  );
  const { files } = lab.host('w1');
  const record = files.get(RECORD_FILE) ?? '';
  expect(record).toContain(computeStepDigest(lab, step));
  files.set(RECORD_FILE, record.replace(computeStepDigest(lab, step), computeStepDigest(lab, { ...step, actions })));
  expect((await lab.apply()).findings.map(({ id }) => id)).not.toContain('change-not-applied');
});

describe('the commands that print a token, in a real shell', () => {
  const HASH = `K10${'ab'.repeat(32)}`;
  function printToken(node: string, files: Record<string, string>, hasAgentToken = true) {
    const root = makeTempDir({ 'server/token': `${HASH}::server:of-the-server\n`, password: 'of-agents\n', ...files });
    if (files['server/agent-token'] === undefined) symlinkSync('token', join(root, 'server/agent-token'));
    const { steps } = buildValidPlan({ ...buildSpec('k3s'), config: { 'data-dir': root } }, undefined, {
      hasAgentToken,
    });
    const argv = listSecretCommands(steps, node)[0].map((word) => word.replace(/^\/etc\/.*/, join(root, 'password')));
    return execFileSync(argv[0], argv.slice(1), { encoding: 'utf8' }).trim();
  }

  test("a worker never gets the link to the server's token, unless the cluster has no other", () => {
    expect(printToken('w1', { 'server/agent-token': `${HASH}::node:as-written\n` })).toBe(`${HASH}::node:as-written`);
    expect(printToken('w1', {})).toBe(`${HASH}::node:of-agents`);
    expect(printToken('w1', {}, false)).toBe(`${HASH}::server:of-the-server`);
  });

  test('the first server generates a random agent token, or reuses the one that it runs with', () => {
    const generated = [printToken('a', {}), printToken('a', {})];
    expect([generated[0], generated[0] === generated[1]]).toEqual([expect.stringMatching(/^[0-9a-f]{48}$/), false]);
    expect(printToken('a', { 'server/agent-token': `${HASH}::node:in-use\n` })).toBe('in-use');
  });
});

function listSecretCommands(steps: readonly Step[], node: string) {
  return steps
    .filter((step) => step.node === node)
    .flatMap(({ actions }) => actions)
    .flatMap((action) =>
      action.kind === 'hand-over' && action.secret.from === 'node' ? [action.secret.command.argv] : [],
    );
}
