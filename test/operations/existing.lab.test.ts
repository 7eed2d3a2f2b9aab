import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, HOST_POD, withKubelet, workload } from '../lab/kubelet.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';

const spec = (settings: object) => ({ 'kubeusher.yaml': stringify({ distro: 'existing', ...settings }) });
const configMap = (name: string) => stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

describe('the built CLI on a real 1.34 API server', () => {
  const lab = useComponent('the API server', async () => {
    const started = await startControlPlane(34);
    await addNode(started, 'node-1', { isReady: false, podCIDR: '10.244.0.0/24' });
    return started;
  });
  const apply = (folder: string, ...args: string[]) => kubeusher(folder, ['apply', '--json', ...args], lab().env);
  const exists = async (...args: string[]) => !(await lab().attempt(['get', ...args])).failed;

  test('a dry run and a run without confirmation change nothing', async () => {
    const folder = makeTempDir({ ...spec({ manifests: ['app.yaml'] }), 'app.yaml': configMap('never') });
    expect((await apply(folder, '--dry-run')).exitCode).toBe(0);
    const unconfirmed = await apply(folder);
    expect([unconfirmed.exitCode, unconfirmed.json.findings[0].id]).toEqual([2, 'consent-needed']);
    expect([await exists('configmap/never'), existsSync(join(folder, 'kubeusher.lock'))]).toEqual([false, false]);
  });

  test('a wait that times out reports its last status; with a kubelet, the next run skips finished steps and succeeds', async () => {
    const folder = makeTempDir(spec({ cni: 'flannel', timeouts: { step: '6s' } }));
    const first = await apply(folder, '--yes');
    expect(first.exitCode).toBe(1);
    expect(first.finding('step-failed').message).toMatch(/timed out after 6 s, at: kube-flannel-ds 0\/1/);
    expect(first.finding('step-failed').fix).toContain(first.json.log);
    expect(read(folder, first.json.log)).toContain('daemonset.apps/kube-flannel-ds created');
    expect(read(folder, first.json.log)).not.toContain(lab().token);
    expect(statSync(join(folder, first.json.log)).mode & 0o777).toBe(0o600);
    expect(read(folder, 'kubeusher.yaml')).toMatch(/kubernetes: "1.34"[\s\S]*context: lab/);

    edit(join(folder, 'kubeusher.yaml'), (text) => text.replace('6s', '100s'));
    const second = await withKubelet(lab(), () => apply(folder, '--yes'));
    expect(second.json.steps.map(({ state }: { state: string }) => state)).toEqual(['skipped', 'skipped', 'done']);
    expect(second.stderr).toContain('kube-flannel-ds 1/1');

    edit(join(folder, 'manifests/20-flannel.yaml'), (text) => text.replace('memory: 50Mi', 'memory: 77Mi'));
    expect((await apply(folder, '--yes', '--no-wait')).exitCode).toBe(0);
    expect(await lab().kubectl(['get', 'daemonsets', '--namespace', 'kube-flannel', '--output', 'yaml'])).toContain(
      'memory: 77Mi',
    );
  });

  test('a changed current context does not redirect a run, and a context that points elsewhere is refused', async () => {
    const folder = makeTempDir({
      ...spec({ manifests: ['app.yaml'] }),
      'app.yaml': configMap('before'),
      config: lab().kubeconfig,
    });
    const env = { ...lab().env, KUBECONFIG: 'config' };
    expect((await kubeusher(folder, ['apply', '--yes'], env)).exitCode).toBe(0);
    edit(join(folder, 'config'), (text) => text.replace('current-context: lab', 'current-context: production'));
    writeFiles(folder, { 'app.yaml': configMap('after') });
    expect((await kubeusher(folder, ['apply', '--yes'], env)).exitCode).toBe(0);
    expect(await exists('configmap/after')).toBe(true);

    edit(join(folder, 'config'), (text) => text.replace('cluster: lab', 'cluster: lab\n      namespace: kube-public'));
    expect((await kubeusher(folder, ['apply', '--yes', '--json'], env)).finding('namespace-changed').severity).toBe(
      'error',
    );

    edit(join(folder, '.kubeusher/local/journal.json'), (text) =>
      text.replace(/"clusterId": ".*"/, '"clusterId": "another"'),
    );
    writeFiles(folder, { 'app.yaml': configMap('elsewhere') });
    expect((await apply(folder, '--yes')).finding('other-cluster').severity).toBe('error');
    expect(await exists('configmap/elsewhere')).toBe(false);
  });

  test.each([
    ['removed-api-version', 'apiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: { name: old }\n'],
    ['non-string-yaml-value', 'apiVersion: v1\nkind: Namespace\nmetadata: { name: infra, labels: { sync: false } }\n'],
  ])("the server's error is recognised as %s", async (id, manifest) => {
    const { exitCode, json } = await apply(
      makeTempDir({ ...spec({ manifests: ['apps'], skip: [id] }), 'apps/a.yaml': manifest }),
      '--yes',
    );
    expect([exitCode, json.findings[0].id, json.findings[1].id]).toEqual([1, id, 'step-failed']);
  });

  test('a workload whose pods are refused fails the wait, with that cause', async () => {
    const app = stringify(workload('Deployment', 'default', 'nosy', HOST_POD));
    const folder = makeTempDir({
      ...spec({
        podSecurity: 'restricted',
        manifests: ['app.yaml'],
        skip: ['podsecurity-violation'],
        timeouts: { step: '6s' },
      }),
      'app.yaml': app,
    });
    const { exitCode, json } = await apply(folder, '--yes');
    expect([exitCode, json.findings[0].id]).toEqual([1, 'podsecurity-violation']);
  });

  test('a custom resource is applied together with its CRD, and a kustomization is built', async () => {
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const definition = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'cups.example.com' },
      spec: { group: 'example.com', scope: 'Namespaced', names: { plural: 'cups', kind: 'Cup' }, versions },
    };
    const folder = makeTempDir({
      ...spec({ manifests: ['my apps', 'overlay'] }),
      'my apps/a.yaml': 'apiVersion: example.com/v1\nkind: Cup\nmetadata: { name: tea }\n',
      'my apps/deep/b.yaml': stringify(definition),
      'overlay/kustomization.yaml': 'namePrefix: built-\nresources: [map.yaml]\n',
      'overlay/map.yaml': configMap('map'),
    });
    expect((await apply(folder, '--yes')).exitCode).toBe(0);
    expect(await exists('cups/tea', 'configmap/built-map')).toBe(true);
  });

  test("settings that do not match the cluster's version or pod CIDR are refused", async () => {
    const old = await apply(makeTempDir(spec({ kubernetes: '1.20', podSecurity: 'baseline' })), '--yes');
    expect(old.finding('version-mismatch')).toMatchObject({ severity: 'error', fix: expect.stringContaining('1.34') });
    const range = await apply(makeTempDir(spec({ cni: 'flannel', network: { podCidr: '10.50.0.0/16' } })), '--yes');
    expect(range.finding('pod-range-mismatch').severity).toBe('error');
    await lab().create(workload('DaemonSet', 'kube-system', 'calico-node'));
    expect((await apply(makeTempDir(spec({ cni: 'cilium' })), '--yes')).finding('second-cni').severity).toBe('error');
  });
});

describe('an existing 1.20 cluster with PodSecurityPolicy admission', () => {
  const lab = useComponent('the API server', () =>
    startControlPlane(20, ['--enable-admission-plugins=PodSecurityPolicy']),
  );

  test('gets the files for the version that it reports', async () => {
    await addNode(lab(), 'node-1', { isReady: false });
    const folder = makeTempDir();
    await kubeusher(folder, [
      'generate',
      '--distro',
      'existing',
      '--cni',
      'flannel',
      '--pod-security',
      'restricted',
      '-o',
      '.',
    ]);
    const { json } = await withKubelet(lab(), () => kubeusher(folder, ['apply', '--yes', '--json'], lab().env));
    expect(json.steps.map(({ state }: { state: string }) => state)).toEqual(['done', 'done', 'done', 'done']);
    const [pod] = await lab().list('pods', '--namespace', 'kube-flannel');
    expect(pod.metadata.annotations['kubernetes.io/psp']).toBe('kubeusher-privileged');
  });
});
