// What kubeusher generates for each pinned release of k3s and RKE2, as the stand-ins of those programs read it.

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CNIS, INGRESSES } from '../../src/addons/addons.ts';
import { K3S_RELEASES } from '../../src/catalog/k3s.ts';
import { RKE2_RELEASES } from '../../src/catalog/rke2.ts';
import { k3s } from '../../src/distros/k3s/index.ts';
import { listReleaseFiles } from '../../src/distros/rancher/artifacts.ts';
import { rke2 } from '../../src/distros/rke2/index.ts';
import { formatShellLine } from '../../src/model/command.ts';
import type { Plan } from '../../src/model/plan.ts';
import { POD_SECURITY_LEVELS, type Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { listPublished, startLoneNode } from '../lab/lone-node.ts';
import { checkCommand } from '../lab/stand-ins/rancher/check.mjs';
import { describeFlags } from '../lab/stand-ins/rancher/flags.mjs';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { buildTestInput, buildValidPlan } from '../support/plans.ts';

const PRODUCTS = [
  { distro: 'k3s', tags: K3S_RELEASES, datastore: k3s.datastore },
  { distro: 'rke2', tags: RKE2_RELEASES, datastore: rke2.datastore },
] as const;

const NODES = ['control-plane', 'control-plane', 'control-plane', 'worker'].map((role, index) => ({
  name: `node${index + 1}`,
  role,
  address: `192.0.2.${11 + index}`,
}));

/** As in Vagrant: every machine has the same address on its default route, and its own on a second device. */
const describeHost = (os: string) =>
  buildHostFacts(os, {
    network: {
      address: '10.0.2.15',
      routes: [
        { cidr: '0.0.0.0/0', device: 'nat' },
        { cidr: '10.0.2.0/24', device: 'nat' },
        { cidr: '192.0.2.0/24', device: 'private' },
      ],
    },
  });

/** Lists the files that the plan installs on a node before its service starts, by their paths there. */
function listInstalledFiles({ steps, files }: Plan, node: string) {
  const actions = steps
    .filter((step) => step.node === node && step.phase === 'install')
    .flatMap((step) => step.actions);
  const installs = actions.filter((action) => action.kind === 'install');
  return Object.fromEntries(installs.map(({ file, to }) => [to, files.find(({ path }) => path === file)?.text]));
}

/** Returns the settings that each node would run with. Throws if a stand-in rejects them. */
function startNodes(result: Plan) {
  const { distro, release, nodes } = result.cluster;
  let cluster: object | undefined;
  return nodes.map(({ name, role, address = '192.0.2.11' }) => {
    const devices = { nat: ['10.0.2.15'], private: [address], storage: ['172.16.0.5'] };
    const argv = [distro, role === 'worker' ? 'agent' : 'server'];
    const node = checkCommand(release.tag, argv, { files: listInstalledFiles(result, name), devices, cluster });
    cluster ??= node.cluster;
    return node;
  });
}

/** Plans each variant of the spec, and leaves out those that kubeusher rejects. */
const planEach = (base: Spec, variants: Partial<Spec>[], os = 'debian-12') =>
  variants
    .map((variant) => plan(buildTestInput({ ...base, ...variant }, describeHost(os))))
    .filter((result): result is Plan => result.findings.every(({ severity }) => severity !== 'error'));

describe.for(PRODUCTS)('$distro', ({ distro, tags, datastore }) => {
  describe.for(tags)('%s', (kubernetes) => {
    const base = { distro, kubernetes, nodes: NODES };

    test('knows every key and value that it is given', () => {
      const presets = PRESETS.map(({ text }) => parse(text)).filter((spec) => spec.distro === distro);
      const url = 'https://example.invalid';
      const plans = [
        ...planEach(base, [
          ...POD_SECURITY_LEVELS.map((podSecurity) => ({ podSecurity })),
          { api: { endpoint: 'api.example', sans: ['192.0.2.100'] }, network: { serviceCidr: '10.96.0.0/12' } },
          { proxy: { url }, mirrors: { 'docker.io': { url } }, artifacts: 'downloads' },
          ...presets,
        ]),
        ...planEach(base, [{}], 'rocky-8'),
      ];
      expect(plans.length).toBeGreaterThanOrEqual(4);
      for (const result of plans) {
        const names = result.cluster.nodes.map(({ name }) => name);
        expect(startNodes(result).map(({ name }) => name)).toEqual(names);
      }
    });

    test("runs the CNI that was chosen, on each node's address", () => {
      const plans = planEach(
        base,
        CNIS.map((cni) => ({ cni })),
      );
      expect(plans).not.toEqual([]);
      for (const result of plans) {
        const { name, bundled } = result.cluster.cni ?? {};
        const nodes = startNodes(result);
        expect(nodes[0].cni, name).toBe(bundled ? name : 'none');
        expect(nodes.map((node) => node.address)).toEqual(NODES.map(({ address }) => address));
        for (const node of nodes) expect(node.tunnel?.address, name).toBe(bundled ? node.address : undefined);
      }
    });

    test('runs the ingress that was chosen, and no other', () => {
      const plans = planEach(
        base,
        INGRESSES.map((ingress) => ({ ingress })),
      );
      expect(plans).not.toEqual([]);
      for (const result of plans) {
        const { ingress } = result.cluster;
        const onPort80 = startNodes(result)[0].workloads.filter(({ hostPorts }) => hostPorts?.includes(80));
        expect(onPort80.map(({ name }) => name)).toEqual(
          ingress?.bundled ? [expect.stringContaining(ingress.name)] : [],
        );
      }
    });

    test('has room on one node for every pod of its own', () => {
      const variants = CNIS.map((cni) => ({ cni, nodes: [NODES[0]] }));
      const workloads = planEach(base, variants).flatMap((result) => startNodes(result)[0].workloads);
      expect(workloads).not.toEqual([]);
      expect(workloads.filter(({ onePerNode, replicas }) => onePerNode && replicas > 1)).toEqual([]);
    });

    test('has published every file that an air gap needs', async () => {
      const variants = [...CNIS.map((cni) => ({ cni })), ...INGRESSES.map((ingress) => ({ ingress }))];
      const required = planEach({ ...base, artifacts: 'downloads' }, variants).flatMap(({ cluster }) => {
        const { binary, images } = listReleaseFiles(distro, cluster, cluster.nodes[0]);
        return [binary, ...images].map(({ path }) => path.replace('amd64/', ''));
      });
      expect(required).not.toEqual([]);
      expect(await listPublished(distro, kubernetes)).toEqual(expect.arrayContaining(required));
    });

    test('takes the snapshot command that comes before an upgrade', async () => {
      // The fake binary only records its arguments, and its data-dir keeps the script away from this machine's data.
      const folder = makeTempDir({
        help: describeFlags({ product: distro, tag: kubernetes }, 'etcd-snapshot'),
        [distro]: '#!/bin/sh\ncase "$*" in *--help) cat help ;; *) echo "$*" >call ;; esac\n',
      });
      chmodSync(join(folder, distro), 0o755);
      const config = { 'data-dir': folder, ...(distro === 'k3s' && { 'https-listen-port': 7443 }) };
      const result = buildValidPlan({ ...base, config }, describeHost('debian-12'));
      const [{ command }] = datastore.planSnapshot(result.cluster, 'before').actions;
      await execa(command.argv[0], command.argv.slice(1), {
        cwd: folder,
        env: { PATH: `${folder}:${process.env.PATH}` },
      });

      const argv = [distro, ...read(folder, 'call').trim().split(' ')];
      const { minor, flags, dataDir } = checkCommand(kubernetes, argv, { files: listInstalledFiles(result, 'node1') });
      expect({ name: flags.name, dataDir }).toEqual({ name: 'before', dataDir: folder });
      if (distro === 'k3s' && minor >= 27) expect(flags['etcd-server']).toBe('https://127.0.0.1:7443');
    });
  });

  test('is installed by its script in every pinned release, with a unit for the role', async (context) => {
    const node = await startLoneNode(context);
    for (const [index, kubernetes] of tags.toReversed().entries()) {
      const result = buildValidPlan({ distro, kubernetes, nodes: NODES }, describeHost('debian-12'));
      // The roles take turns, since the scripts differ in nothing else.
      const [name, role] = index % 2 === 0 ? ['node1', 'server'] : ['node4', 'agent'];
      const { actions, conditions } = result.steps.find((step) => step.node === name && step.id === 'install');
      const [{ file, args }] = actions;
      await node.run(`cat >/tmp/script && ${formatShellLine(['sh', '/tmp/script', ...args])}`, result.text(file));
      const printed = await node.run(conditions.map(({ command }) => formatShellLine(command.argv)).join(' && '));
      expect(printed).toContain(`${distro} version ${kubernetes} `);
      expect(printed).toMatch(new RegExp(`^ExecStart=\\S+/${distro} ${role}$`, 'm'));
    }
    expect(await node.readUnknownCalls()).toEqual([]);
  });
});
