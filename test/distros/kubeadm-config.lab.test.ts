import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { getLabBinary } from '../lab/programs.ts';
import { makeTempDir } from '../support/folders.ts';
import { ON_CGROUP_V1, startKubeadm } from '../support/kubeadm-cluster.ts';

const lab = useComponent('the API server', () => startControlPlane(34));

test('an upgrade leaves ConfigMaps in a real API server that the real kubeadm accepts', async () => {
  const kubeadm = getLabBinary('kubernetes-1.34.3', 'kubeadm');
  const cluster = await startKubeadm({}, ON_CGROUP_V1);
  const makeConfigMap = (name: string, key: string, document: object) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: 'kube-system', annotations: { note: 'stays' } },
    data: { [key]: stringify(document) },
  });
  await lab().create(
    makeConfigMap('kubeadm-config', 'ClusterConfiguration', cluster.stored.cluster),
    makeConfigMap('kubelet-config', 'kubelet', cluster.stored.kubelet),
  );
  cluster.host('a').when(/ (get configmaps|replace) /, async ({ argv }, { input }) => {
    const { exitCode, stdout, stderr } = await lab().attempt(argv.slice(3), input && JSON.parse(input));
    return { exitCode, stdout, stderr };
  });
  const config = { ClusterConfiguration: { scheduler: { extraArgs: { profiling: false } } } };
  expect((await cluster.applyWith({ kubernetes: 'v1.35.2', config })).errors).toEqual([]);

  const [kubeadmConfigMap, kubeletConfigMap] = await lab().list(
    'configmaps',
    'kubeadm-config',
    'kubelet-config',
    '-n=kube-system',
  );
  expect(kubeletConfigMap).toMatchObject({
    metadata: { annotations: { note: 'stays' } },
    data: { kubelet: expect.stringContaining('failCgroupV1: false') },
  });
  expect(kubeadmConfigMap.data.ClusterConfiguration).toMatch(/- name: profiling\n\s+value: "false"/);
  const init = stringify({
    apiVersion: 'kubeadm.k8s.io/v1beta4',
    kind: 'InitConfiguration',
    localAPIEndpoint: { advertiseAddress: '192.0.2.10' },
    nodeRegistration: { criSocket: 'unix:///run/containerd/containerd.sock' },
  });
  const folder = makeTempDir({
    all: [init, kubeadmConfigMap.data.ClusterConfiguration, kubeletConfigMap.data.kubelet].join('---\n'),
  });
  expect(await execa(kubeadm, ['config', 'validate', '--config', join(folder, 'all')])).toMatchObject({
    stdout: 'ok',
    stderr: '',
  });
});
