import { describe, expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { getTypicalFacts } from '../../src/host/facts/typical.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding, listPlanFindings } from '../support/plans.ts';

const POLICY = '/etc/kubernetes/audit/policy.yaml';
const FILES = [{ from: 'audit.yaml', to: POLICY, role: 'control-plane' as const }];
const parse = (entries: string) => parseSpec(`distro: k3s\nfiles:\n${entries}`, 'spec', ADDONS).spec.files;

describe('files in the spec', () => {
  test.each(['0644', '644', '0o644', '"0644"'])('take the mode %s as octal', (mode) => {
    expect(parse(`- { from: a, to: /etc//a, role: server, mode: ${mode} }`)).toEqual([
      { from: 'a', to: '/etc/a', role: 'control-plane', mode: '0644' },
    ]);
  });

  test.each([
    ['- { from: a, to: etc/a }', 'files[0].to'],
    ['- { from: a, to: /etc/ }', 'files[0].to'],
    ['- { from: a, to: /etc/../a }', 'files[0].to'],
    ['- { from: a, to: /a, mode: 4755 }', 'files[0].mode'],
    ['- { from: a, to: /a }\n- { from: b, to: /a, role: worker }', 'files[1].to'],
  ])('refuse %j', (entries, key) => {
    expect(() => parse(entries)).toThrow(key);
  });

  test.each([
    ['k3s', '/etc/rancher/k3s/config.yaml', 'config-conflict'],
    ['existing', '/etc/a', 'node-settings-unusable'],
  ] as const)('cannot go to %s at %s', (distro, to, id) => {
    expect(getPlanFinding(id, { distro, files: [{ from: 'a', to }] })).toMatchObject({ severity: 'error' });
  });

  test("are mounted into kind's nodes of that role", () => {
    const { nodes } = buildValidPlan({ distro: 'kind', workers: 1, podSecurity: 'privileged', files: FILES }).yaml(
      'kind.yaml',
    );
    expect(nodes.map(({ extraMounts }) => extraMounts)).toEqual([
      [{ hostPath: './audit.yaml', containerPath: POLICY, readOnly: true }],
      undefined,
    ]);
  });
});

describe('a config key that names a file', () => {
  const volume = { name: 'audit', hostPath: '/etc/kubernetes/audit/', mountPath: '/audit' };
  const listWarned = (spec) =>
    listPlanFindings({ workers: 1, ...spec }).flatMap(({ id, host }) => (id === 'config-file-missing' ? host : []));

  test.each([
    ['rke2', { 'audit-policy-file': POLICY }],
    ['k3s', { 'kube-apiserver-arg': [`audit-policy-file=${POLICY}`, 'audit-log-path=/var/log/audit.log'] }],
    ['kubeadm', { ClusterConfiguration: { apiServer: { extraArgs: { 'audit-policy-file': POLICY } } } }],
    [
      'kubeadm',
      {
        ClusterConfiguration: {
          apiServer: {
            extraArgs: [{ name: 'audit-policy-file', value: '/audit/policy.yaml' }],
            extraVolumes: [volume],
          },
        },
      },
    ],
  ])('is a warning on %s until files has it: %j', (distro, config) => {
    expect(listWarned({ distro, config })).toEqual(['control-plane-1']);
    expect(listWarned({ distro, config, files: [{ ...FILES[0], role: 'worker' }] })).toEqual(['control-plane-1']);
    expect(listWarned({ distro, config, files: FILES })).toEqual([]);
    expect(listWarned({ distro, config, skip: ['config-file-missing'] })).toEqual([]);
  });

  test('is no warning if the file is written there, or the OS has it', () => {
    const config = {
      'write-kubeconfig': '/root/config',
      'resolv-conf': '/run/systemd/resolve/resolv.conf',
      'kubelet-arg': ['log-file=/var/log/k'],
    };
    expect(listWarned({ distro: 'k3s', config })).toEqual([]);
  });

  test('gets the join token from apply, except on the first server', () => {
    const spec = { distro: 'k3s', workers: 1, config: { 'token-file': '/srv/join' } } as const;
    expect(listWarned(spec)).toEqual(['control-plane-1']);
    expect(buildValidPlan(spec).commands).toContain('sudo install -D -m 600 /dev/stdin /srv/join');
  });
});

describe('network.nodeCidr', () => {
  const network = { nodeCidr: '192.0.2.0/24' };
  const nodes = [1, 2].map((n) => ({
    name: `control-plane-${n}`,
    role: 'control-plane' as const,
    address: `192.0.2.${n}`,
  }));
  const listRules = (spec, os = 'rocky-9') =>
    buildValidPlan({ network, ...spec }, getTypicalFacts(os))
      .text(`${FIRST_NODE_DIR}/firewall.sh`)
      .match(/(?<=^ {2}allow_from )\S+ \S+$/gm);

  test.each(['k3s', 'rke2', 'kubeadm'])(
    'opens the ports of %s to the range, and etcd only to listed control planes',
    (distro) => {
      const rules = listRules({ distro, nodes });
      expect(rules).toEqual(expect.arrayContaining(['192.0.2.0/24 10250/tcp', '192.0.2.0/24 8472/udp']));
      expect(rules.filter((rule) => / 2379|^192.0.2.2 /.test(rule))).toEqual([
        expect.stringMatching(/^192.0.2.2 2379-/),
      ]);
    },
  );

  test('opens them on an only node too', () => {
    expect(listRules({ distro: 'rke2', nodes: nodes.slice(0, 1) })).toContain('192.0.2.0/24 9345/tcp');
  });

  test('stays in the spec, and is reached without the proxy', () => {
    const plan = buildValidPlan({ distro: 'k3s', network, proxy: { url: 'http://proxy.example.com' } });
    expect(plan.yaml('kubeusher.yaml').network).toMatchObject(network);
    expect(plan.text(`${FIRST_NODE_DIR}/proxy.env`)).toMatch(/NO_PROXY=.*,192.0.2.0\/24,/);
  });

  test("moves a default range away, and refuses the user's own in it", () => {
    const nodeCidr = '10.42.7.0/24';
    expect(buildValidPlan({ distro: 'k3s', network: { nodeCidr } }).cluster.network.podCidr).toBe('10.44.0.0/16');
    const spec = { distro: 'k3s', network: { nodeCidr, podCidr: '10.42.0.0/16' } } as const;
    expect(getPlanFinding('network-overlap', spec)).toMatchObject({ severity: 'error' });
  });
});
