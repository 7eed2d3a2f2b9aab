import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { createHostAt } from '../lab/in-memory-node.ts';
import { workload } from '../lab/kubelet.ts';
import { binding, configMap, createClusterUsers, namespace, PLAIN_POD, toYaml } from '../lab/shared-cluster.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, writeFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';

describe('a cluster that the folder built, with its node in memory and a real API server', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { theyApply, exists, helm, get } = createClusterUsers(lab);

  test('keeps an inventory too', { timeout: 600_000 }, async () => {
    const host = createHostAt(lab().env);
    const spec = {
      distro: 'k3s',
      kubernetes: '1.34',
      ingress: 'nginx',
      podSecurity: 'privileged',
      manifests: ['app.yaml'],
    };
    const coredns = configMap('coredns', 'kube-system');
    const folder = makeTempDir({
      'kubeusher.yaml': stringify(spec),
      'app.yaml': toYaml(binding('contractors'), coredns),
    });
    const apply = (options = {}) => applyOn(host, buildHostFacts('debian-13'), folder, { wait: false, ...options });
    const change = (keys) => edit(join(folder, 'kubeusher.yaml'), (text) => stringify({ ...parse(text), ...keys }));

    // The folder may change the objects that the distribution installed.
    await theyApply(configMap('coredns', 'kube-system', { owner: 'the distribution' }));
    expect((await apply()).errors).toEqual([]);
    expect((await get('configmap/coredns', '--namespace=kube-system')).data).toEqual({ owner: 'the folder' });

    // It may not change objects that others add later, and reports that before it touches the node.
    await theyApply(namespace('team'), configMap('theirs', 'team'), workload('Deployment', 'team', 'root', PLAIN_POD));
    writeFiles(folder, { 'app.yaml': toYaml(configMap('theirs', 'team')) });
    change({ podSecurity: 'restricted' });
    const changes = host.changes.length;
    expect((await apply()).errors.map(({ id, object }) => [id, object])).toEqual([
      ['foreign-object', 'ConfigMap/theirs'],
      ['level-too-strict', 'Deployment/root'],
    ]);
    expect(host.changes).toHaveLength(changes);

    writeFiles(folder, { 'app.yaml': toYaml(configMap('mine')) });
    change({ podSecurity: 'privileged', ingress: 'traefik' });
    expect((await apply()).errors).toMatchObject([{ id: 'no-longer-wanted', object: 'Release/ingress-nginx' }]);
    expect((await apply({ prune: true })).errors).toEqual([]);
    expect((await helm('list', '--all-namespaces', '--short')).stdout).toBe('');
    expect([
      await exists('clusterrolebinding/contractors'),
      await exists('configmap/coredns', '--namespace=kube-system'),
    ]).toEqual([false, true]);
  });
});
