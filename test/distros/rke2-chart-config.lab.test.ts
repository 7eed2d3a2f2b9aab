import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { CHART_CONFIG_DEFINITION } from '../lab/stand-ins/rancher/deploy.mjs';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const OBJECT = ['helmchartconfig', 'rke2-canal', '--namespace', 'kube-system'];

describe("RKE2's HelmChartConfig, with its node in memory and a real API server", () => {
  const lab = useComponent('the API server', () => startControlPlane(34));

  test('follows the spec until the user has their own', async () => {
    await lab().kubectl(['apply', '-f', '-'], CHART_CONFIG_DEFINITION);
    const server = { name: 'a', role: 'control-plane', host: 'admin@a' } as const;
    const worker = { name: 'later', role: 'worker', address: '198.51.100.1' } as const;
    const cluster = createScriptedCluster({ distro: 'rke2', kubernetes: '1.34', nodes: [server, worker] });
    cluster.workstation.when(/^kubectl .*(helmchartconfigs|helm\/rke2-)/, async ({ argv }, { cwd }) => {
      const options = { cwd, env: lab().env, extendEnv: false, reject: false };
      const { exitCode, stdout, stderr } = await execa('kubectl', argv.slice(3), options);
      return { exitCode, stdout, stderr };
    });
    const applyWith = async (address: string) => {
      cluster.change((spec) => Object.assign(spec, { nodes: [server, { ...worker, address }] }));
      const { errors, findings } = await cluster.apply();
      expect(errors).toEqual([]);
      const values = await lab().kubectl(['get', ...OBJECT, '--output', 'jsonpath={.spec.valuesContent}']);
      return { values, isKept: findings.some(({ id }) => id === 'chart-config-kept') };
    };
    const replaceSpec = (value: object) =>
      lab().kubectl([
        'patch',
        ...OBJECT,
        '--type',
        'json',
        '--patch',
        JSON.stringify([{ op: 'replace', path: '/spec', value }]),
      ]);

    for (const address of ['198.51.100.1', '198.51.100.2'])
      expect(await applyWith(address)).toEqual({
        values: expect.stringContaining(`--iface=${address}`),
        isKept: false,
      });
    // Left there, the file would be applied over the user's changes at every start.
    expect([...cluster.host('a').files.keys()].filter((path) => path.includes('/server/manifests/'))).toEqual([]);

    await replaceSpec({ valuesContent: 'flannel: { iface: eth1 }' });
    expect(await applyWith('198.51.100.3')).toEqual({ values: 'flannel: { iface: eth1 }', isKept: true });
    await replaceSpec({ values: { flannel: { iface: 'eth1' } } });
    expect(await applyWith('198.51.100.4')).toEqual({ values: '', isKept: true });
  });
});
