import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { createHostAt } from '../lab/in-memory-node.ts';
import { addNode, HOST_POD, workload } from '../lab/kubelet.ts';
import { CLAIM_SPEC, configMap, createClusterUsers, listErrorFindings, toYaml } from '../lab/shared-cluster.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, writeFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';

const SLOW = { timeout: 600_000 };

function useBuiltCluster() {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const makeFolder = (spec: object) => {
    const host = createHostAt(lab().env);
    const path = makeTempDir({
      'kubeusher.yaml': stringify({
        distro: 'k3s',
        kubernetes: '1.34',
        ingress: 'none',
        podSecurity: 'privileged',
        ...spec,
      }),
    });
    return {
      path,
      apply: (options = {}) => applyOn(host, buildHostFacts('debian-13'), path, { wait: false, ...options }),
      change: (keys: object) => edit(join(path, 'kubeusher.yaml'), (text) => stringify({ ...parse(text), ...keys })),
    };
  };
  return { lab, makeFolder, ...createClusterUsers(lab) };
}

describe("a node's labels and taints", () => {
  const { lab, makeFolder, get } = useBuiltCluster();

  test("follow the spec, and other people's stay", SLOW, async () => {
    await addNode(lab(), 'a');
    await lab().kubectl(['label', 'node', 'a', 'theirs=yes']);
    await lab().kubectl(['taint', 'node', 'a', 'theirs:PreferNoSchedule']);
    const withSettings = (settings: object) => ({
      nodes: [{ name: 'a', role: 'control-plane', host: 'local', ...settings }],
    });
    const readNode = async () => {
      const { metadata, spec } = await get('node/a');
      const { 'kubernetes.io/os': _, ...labels } = metadata.labels;
      return [labels, spec.taints.map(({ key, value }) => `${key}=${value ?? ''}`).sort()];
    };
    // A kubelet could not give itself the role label.
    const folder = makeFolder(
      withSettings({ labels: { zone: 'x', 'node-role.kubernetes.io/gpu': '' }, taints: ['gpu=1:PreferNoSchedule'] }),
    );
    expect((await folder.apply()).errors).toEqual([]);
    expect(await readNode()).toEqual([
      { theirs: 'yes', zone: 'x', 'node-role.kubernetes.io/gpu': '' },
      ['gpu=1', 'theirs='],
    ]);

    folder.change(withSettings({ labels: { zone: 'y' }, taints: ['gpu=2:PreferNoSchedule'] }));
    expect((await folder.apply()).errors).toEqual([]);
    expect(await readNode()).toEqual([{ theirs: 'yes', zone: 'y' }, ['gpu=2', 'theirs=']]);

    folder.change(withSettings({}));
    expect((await folder.apply()).errors).toEqual([]);
    expect(await readNode()).toEqual([{ theirs: 'yes' }, ['theirs=']]);
  });
});

describe('cni: none', () => {
  const { makeFolder, helm } = useBuiltCluster();

  test("installs the add-ons only after the user's own CNI", SLOW, async () => {
    const folder = makeFolder({ cni: 'none', ingress: 'nginx' });
    const bare = await folder.apply();
    expect([bare.errors, bare.findings.map(({ id }) => id)]).toEqual([[], expect.arrayContaining(['cni-missing'])]);
    expect((await helm('list', '--all-namespaces', '--short')).stdout).toBe('');

    const volumes = [{ name: 'config', hostPath: { path: '/etc/cni/net.d' } }];
    const cni = workload('DaemonSet', 'kube-system', 'own-network', { ...HOST_POD, volumes });
    writeFiles(folder.path, { 'app.yaml': toYaml(configMap('app')), 'cni.yaml': toYaml(cni) });
    folder.change({ manifests: ['app.yaml', 'cni.yaml'] });
    const { errors, steps } = await folder.apply();
    expect(errors).toEqual([]);
    expect(steps.flatMap(({ id }) => /cni\.yaml|helm\/ingress-nginx|app\.yaml/.exec(id)?.[0] ?? [])).toEqual([
      'cni.yaml',
      'helm/ingress-nginx',
      'app.yaml',
    ]);
  });
});

describe('a storage add-on on an existing cluster', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { folder, helm, theyApply, exists } = createClusterUsers(lab);

  test('is not removed from under a volume', SLOW, async () => {
    const own = folder({ addons: { longhorn: {} } });
    expect(listErrorFindings(await own.apply())).toEqual([]);
    const csi = { driver: 'driver.longhorn.io', volumeHandle: 'photos' };
    const spec = {
      accessModes: CLAIM_SPEC.accessModes,
      capacity: { storage: '1Mi' },
      storageClassName: 'longhorn',
      csi,
    };
    await theyApply({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'photos' }, spec });

    own.change({ addons: {} });
    for (const result of [await own.apply('--prune'), await own.destroy()]) {
      expect(JSON.stringify(result.json.findings)).toContain('PersistentVolume/photos');
      expect((await helm('list', '--all-namespaces', '--short')).stdout).toBe('longhorn');
      expect(await exists('persistentvolume/photos')).toBe(true);
    }
  });
});
