import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import type { NodeSpec } from '../../src/model/spec.ts';
import { NODE_DIR } from '../../src/model/step.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read, writeFiles } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';

type Firewall = 'ufw' | 'firewalld' | 'nftables';

function planWith(firewall: Firewall, peer: Partial<NodeSpec>) {
  const nodes: NodeSpec[] = [
    { name: 'a', role: 'control-plane', address: '192.0.2.1' },
    { name: 'b', role: 'control-plane', address: '192.0.2.2' },
    { name: 'c', role: 'control-plane', ...peer },
  ];
  return buildValidPlan(
    { distro: 'k3s', ingress: 'none', nodes },
    buildHostFacts('debian-13', { firewall, network: { address: null } }),
  );
}

/** Runs a node's script with its state and its rules in a scratch folder, and only stand-ins for the firewalls. */
function nodeWithStandIns() {
  const root = makeTempDir({ 'rules/saved': '', 'rules/running': '', 'state/.keep': '', hosts: '' });
  const firewalls = read(import.meta.dirname, 'stand-ins/firewalls')
    .replace('. /lab/stand-ins/lib/common.sh', 'fail() { exit "$2"; }; unknown() { exit 99; }')
    .replace(/\/(srv|tmp|lab)\/(rules|stopped|zone)/g, (_, folder, name) =>
      join(root, folder === 'tmp' ? 'part' : name),
    );
  writeFiles(join(root, 'bin'), {
    ...Object.fromEntries(['ufw', 'firewall-cmd', 'firewall-offline-cmd'].map((name) => [name, firewalls])),
    ip: '#!/bin/sh\n',
    // As glibc prints it: a line for each address and socket type.
    getent: `#!/bin/sh\nawk -v name="$2" '$2 == name { print $1 " STREAM " name; print $1 " DGRAM"; n++ } END { exit n ? 0 : 2 }' ${root}/hosts\n`,
  });
  for (const name of readdirSync(join(root, 'bin'))) chmodSync(join(root, 'bin', name), 0o755);
  const run = (script: string, ...args: string[]) => {
    const confined = script
      .replace(NODE_DIR, join(root, 'state'))
      .replaceAll('/etc/firewalld', join(root, 'firewalld'));
    const env = { PATH: `${root}/bin:/usr/bin:/bin` };
    return execa('sh', ['-c', confined, 'firewall.sh', ...args], { env, extendEnv: false });
  };
  const etcdRules = () =>
    read(root, 'rules/saved')
      .split('\n')
      .filter((rule) => rule.includes('2379'));
  return {
    run,
    setHosts: (hosts: string) => writeFiles(root, { hosts }),
    etcdIsOpenTo: () => etcdRules().map((rule) => /192\.0\.2\.\d+|127[\d.]+/.exec(rule)?.[0] ?? 'anywhere'),
  };
}

describe.each(['ufw', 'firewalld'] as const)('%s', (firewall) => {
  const scriptWith = (peer: Partial<NodeSpec>) => planWith(firewall, peer).text('nodes/a/firewall.sh');

  test("follows a peer's DNS name, and keeps its rules while the name does not resolve", async () => {
    const { run, setHosts, etcdIsOpenTo } = nodeWithStandIns();
    const script = scriptWith({ address: 'c.example.com' });
    setHosts('127.0.1.1 c.example.com\n192.0.2.3 c.example.com\n');
    await run(script);
    expect(etcdIsOpenTo()).toEqual(['192.0.2.2', '192.0.2.3']);
    setHosts('');
    expect((await run(script)).stderr).toContain('c.example.com does not resolve');
    expect(etcdIsOpenTo()).toEqual(['192.0.2.2', '192.0.2.3']);
    setHosts('192.0.2.4 c.example.com\n');
    await expect(run(script, 'check')).rejects.toThrow('Not yet done');
    await run(script);
    expect(etcdIsOpenTo()).toEqual(['192.0.2.2', '192.0.2.4']);
  });

  test.each([{}, { address: 'c.example.com' }])(
    'removes an earlier rule that was open to everyone, with the peer %j',
    async (peer) => {
      const { run, etcdIsOpenTo } = nodeWithStandIns();
      const script = scriptWith(peer);
      await run(script.replace(/^rules\(\) \{[^}]*/m, 'rules() {\n  allow 2379-2380/tcp\n'));
      expect(etcdIsOpenTo()).toEqual(['anywhere']);
      await run(script);
      expect(etcdIsOpenTo()).toEqual(['192.0.2.2']);
      await run(script, 'check');
    },
  );

  test.each([{}, { host: 'alias' }, { host: 'ssh://192.0.2.3:2222' }])('says what to add for the peer %j', (peer) => {
    expect(planWith(firewall, peer).finding('firewall-blocks-api')).toMatchObject({
      severity: 'warning',
      host: 'c',
      fix: expect.stringContaining('give the node an address'),
    });
  });

  test.each([{ host: 'ops@192.0.2.3' }, { config: { 'node-ip': '192.0.2.3' } }])(
    'takes the address from %j',
    (peer) => {
      expect(scriptWith(peer)).toContain('allow_from 192.0.2.3 2379-2380/tcp');
    },
  );
});

test("the advice for nftables limits the cluster's ports to the nodes", () => {
  expect(planWith('nftables', {}).finding('firewall-blocks-api')?.fix).toMatch(
    /allow 6443\/tcp; .*2379.* from the nodes/,
  );
});
