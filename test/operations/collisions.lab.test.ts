import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, workload } from '../lab/kubelet.ts';
import {
  binding,
  configMap,
  createClusterUsers,
  ENFORCE,
  ingressClass,
  listErrorFindings,
  listFindingObjects,
  listStepStates,
  namespace,
  PLAIN_POD,
} from '../lab/shared-cluster.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';

describe("a cluster that contains other people's objects", () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { folder, theyApply, theyInstall, get, exists, snapshot, helm } = createClusterUsers(lab);
  const listDefaultClasses = async () =>
    (await lab().list('ingressclasses'))
      .filter(({ metadata }) => metadata.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true')
      .map(({ metadata }) => metadata.name);

  test('check, a dry run and apply refuse a Helm release of the same name, and change nothing', async () => {
    await theyApply(namespace('traefik'));
    await theyInstall('traefik', 'traefik', '--set', 'persistence=true');
    const before = await get('secrets,persistentvolumeclaims,namespaces', '--all-namespaces');
    const project = folder({ ingress: 'traefik' }, [configMap('early')]);
    for (const args of [['check'], ['apply', '--dry-run'], ['apply', '--yes', '--no-wait']]) {
      const result = await project.run(...args);
      expect([result.exitCode, listFindingObjects(result, 'foreign-release')]).toEqual([1, ['Release/traefik']]);
      expect(result.finding('foreign-release').fix).toContain('--claim traefik/Release/traefik');
    }
    const uids = ({ items }) => items.map(({ metadata }) => [metadata.uid, metadata.labels]);
    expect(uids(await get('secrets,persistentvolumeclaims,namespaces', '--all-namespaces'))).toEqual(uids(before));
    expect([await exists('configmap/early'), existsSync(join(project.path, 'kubeusher.lock'))]).toEqual([false, false]);

    // Even a claimed release loses no volume unless the plan lists that volume.
    const claimed = await project.apply('--claim', 'traefik/Release/traefik');
    expect(listErrorFindings(claimed)).toMatchObject([
      { id: 'no-longer-wanted', object: 'PersistentVolumeClaim/traefik' },
    ]);
    const pruned = await project.apply('--claim', 'traefik/Release/traefik', '--prune');
    expect(pruned.stderr).toMatch(/permanently lost\n {2}- traefik\/PersistentVolumeClaim\/traefik/);
    expect([pruned.exitCode, (await project.destroy()).exitCode]).toEqual([0, 0]);
  });

  test('an object of the same name is refused, whether a manifest or a chart has it', async () => {
    await theyApply(configMap('settings', 'default', { owner: 'them' }), binding('admins'), ingressClass('traefik'));
    const result = await folder({ ingress: 'traefik' }, [configMap('settings'), binding('admins')]).apply();
    expect(result.exitCode).toBe(1);
    expect(listFindingObjects(result, 'foreign-object')).toEqual([
      'IngressClass/traefik',
      'ConfigMap/settings',
      'ClusterRoleBinding/admins',
    ]);
    expect([(await get('configmap/settings')).data, await exists('namespace/traefik')]).toEqual([
      { owner: 'them' },
      false,
    ]);

    const project = folder({}, [configMap('settings')]);
    expect((await project.apply('--claim', 'default/ConfigMap/settings')).exitCode).toBe(0);
    expect((await get('configmap/settings')).data).toEqual({ owner: 'the folder' });
    await project.destroy();
  });

  test('an object that someone has recreated under the same name no longer belongs to the folder', async () => {
    const project = folder({}, [configMap('reborn')]);
    await project.apply();
    await lab().kubectl(['delete', 'configmap/reborn']);
    await theyApply(configMap('reborn', 'default', { owner: 'them' }));
    expect(listFindingObjects(await project.apply(), 'foreign-object')).toEqual(['ConfigMap/reborn']);
    expect([(await project.destroy()).exitCode, await exists('configmap/reborn')]).toEqual([0, true]);
  });

  test('an object that a failed run never created does not belong to the folder', async () => {
    const broken = { ...configMap('broken'), data: { count: 1 } };
    const project = folder({}, [broken]);
    expect((await project.apply()).exitCode).toBe(1);
    await theyApply(configMap('broken', 'default', { owner: 'them' }));
    project.write(configMap('broken'));
    expect(listFindingObjects(await project.apply(), 'foreign-object')).toEqual(['ConfigMap/broken']);
    await project.destroy();
  });

  test('an object that a killed run created is recognised by the next run', async () => {
    const project = folder({ ingress: 'traefik' }, [configMap('midway'), configMap('unborn')]);
    await project.apply();
    // Rewind the inventory to its state between the write before the steps and the write after them.
    const [stored] = await lab().list(
      'configmaps',
      '--namespace=kube-system',
      '-l',
      'app.kubernetes.io/managed-by=kubeusher',
    );
    const intended = JSON.parse(stored.data['inventory.json'], (key, value) =>
      /^(uid|firstDeployed|digest)$/.test(key) ? undefined : value,
    );
    await lab().kubectl(['replace', '-f', '-'], { ...stored, data: { 'inventory.json': JSON.stringify(intended) } });
    await lab().kubectl(['delete', 'configmap/unborn']);
    for (const log of readdirSync(join(project.path, '.kubeusher/local')).filter((name) => name.endsWith('.log')))
      edit(join(project.path, '.kubeusher/local', log), (text) => text.replace('configmap/unborn created\n', ''));
    await theyApply(configMap('unborn', 'default', { owner: 'them' }));
    // The spec and the manifest have changed since, so only the log shows what the run created.
    project.change({ ingress: 'none' });
    project.write(configMap('midway', 'default', { edited: 'once' }), configMap('unborn'));
    expect(listErrorFindings(await project.apply())).toMatchObject([{ id: 'unclaimed', object: 'ConfigMap/unborn' }]);
    await project.destroy();
    expect([
      await exists('configmap/midway'),
      await exists('namespace/traefik'),
      await exists('configmap/unborn'),
    ]).toEqual([false, false, true]);
  });

  test.each([
    ['kube-flannel', PLAIN_POD],
    ['fabric-agent', { ...PLAIN_POD, volumes: [{ name: 'config', hostPath: { path: '/etc/cni/net.d' } }] }],
  ])('a second CNI is refused beside the DaemonSet %s', async (name, pod) => {
    await theyApply(workload('DaemonSet', 'kube-system', name, pod));
    const result = await folder({ cni: 'flannel' }).apply();
    expect(listErrorFindings(result)).toMatchObject([{ id: 'second-cni', object: `DaemonSet/${name}` }]);
    expect(await exists('namespace/kube-flannel')).toBe(false);
  });

  test('a second CNI is refused where nodes are Ready with no pod for it, as on k3s', async () => {
    await addNode(lab(), 'ready');
    onTestFinished(async () => void (await lab().kubectl(['delete', 'node/ready'])));
    expect(listErrorFindings(await folder({ cni: 'cilium' }).apply())).toMatchObject([{ id: 'second-cni' }]);
  });

  test('the default IngressClass stays the only one, and the folder’s is the default where there is none', async () => {
    await theyApply(ingressClass('corp'));
    const project = folder({ ingress: 'traefik' });
    expect([(await project.apply()).exitCode, await exists('ingressclass/traefik')]).toEqual([0, true]);
    expect(await listDefaultClasses()).toEqual(['corp']);
    expect(listErrorFindings(await folder({}, [ingressClass('second')]).apply())).toMatchObject([
      { id: 'second-default-class' },
    ]);
    await lab().kubectl(['delete', 'ingressclass/corp']);
    await project.apply();
    expect(await listDefaultClasses()).toEqual(['traefik']);
    await project.destroy();
  });

  test("a chart's CRD that already exists is used, and neither changed nor removed", async () => {
    await theyApply(namespace('edge'));
    await theyInstall('edge', 'edge');
    const schema = '/spec/versions/0/schema/openAPIV3Schema/description';
    const patch = JSON.stringify([{ op: 'add', path: schema, value: 'theirs' }]);
    await lab().kubectl(['patch', 'crd/routes.chart.example.com', '--type=json', '--patch', patch]);
    await lab().kubectl([
      'patch',
      'crd/routes.chart.example.com',
      '--type=merge',
      '--patch={"metadata":{"managedFields":[{}]}}',
    ]);
    const before = await get('crd/routes.chart.example.com');
    const project = folder({ ingress: 'traefik' });
    expect([(await project.apply()).exitCode, (await project.destroy()).exitCode]).toEqual([0, 0]);
    expect(await get('crd/routes.chart.example.com')).toEqual(before);
    expect((await helm('list', '--all-namespaces', '--short')).stdout).toBe('edge');
  });

  test('an existing namespace keeps its labels and its Pod Security level', async () => {
    const theirs = { 'istio-injection': 'enabled', [ENFORCE]: 'restricted' };
    await lab().kubectl(['apply', '-f', '-'], namespace('default', theirs));
    onTestFinished(async () => void (await lab().kubectl(['apply', '-f', '-'], namespace('default'))));
    await theyApply(namespace('team', { team: 'blue' }), namespace('traefik', { [ENFORCE]: 'restricted' }));
    const readLabels = async (name: string) => (await get(`namespace/${name}`)).metadata.labels;
    const before = await Promise.all(['default', 'team', 'traefik'].map(readLabels));

    const project = folder({ podSecurity: 'baseline' }, [namespace('team', { backup: 'daily' })]);
    const applied = await project.apply();
    expect([applied.exitCode, listFindingObjects(applied, 'level-kept')]).toEqual([0, ['Namespace/default']]);
    expect(await readLabels('default')).toMatchObject(theirs);
    expect(await readLabels('team')).toMatchObject({ team: 'blue', backup: 'daily' });
    expect(listStepStates(await project.apply())).toEqual(['skipped', 'skipped']);

    project.write(namespace('team', { team: 'red' }));
    expect(listErrorFindings(await project.apply())).toMatchObject([
      { id: 'foreign-object', object: 'Namespace/team' },
    ]);
    // The lab's chart takes a host port, which the level of its namespace forbids.
    expect(listErrorFindings(await folder({ ingress: 'traefik' }).apply())).toMatchObject([
      { id: 'podsecurity-violation', object: 'DaemonSet/traefik' },
    ]);
    await project.destroy();
    expect(await Promise.all(['default', 'team', 'traefik'].map(readLabels))).toEqual(before);
  });

  test('a Pod Security level that the folder raised can be lowered again, but not below the original one', async () => {
    await theyApply(namespace('raised', { [ENFORCE]: 'baseline' }));
    const project = folder({}, [namespace('raised', { [ENFORCE]: 'restricted' })]);
    const readLevelAfter = async (run: Promise<unknown>) =>
      run.then(async () => (await get('namespace/raised')).metadata.labels[ENFORCE]);
    expect(await readLevelAfter(project.apply())).toBe('restricted');
    project.write(namespace('raised', { [ENFORCE]: 'privileged' }));
    expect(await readLevelAfter(project.apply())).toBe('baseline');
    expect(await readLevelAfter(project.destroy())).toBe('baseline');
  });

  test('a Pod Security level that workloads would violate is refused, even if they have no pod right now', async () => {
    const template = { spec: { ...PLAIN_POD, restartPolicy: 'Never' } };
    await theyApply(workload('Deployment', 'default', 'nginx', PLAIN_POD), {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec: { schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec: { template } } },
    });
    const project = folder({ podSecurity: 'restricted' });
    for (const result of [await project.run('check'), await project.apply()])
      expect([result.exitCode, listFindingObjects(result, 'level-too-strict')]).toEqual([
        1,
        ['Deployment/nginx', 'CronJob/nightly'],
      ]);
    expect((await get('namespace/default')).metadata.labels[ENFORCE]).toBeUndefined();
    project.change({ podSecurity: 'baseline' });
    expect([(await project.apply()).exitCode, (await project.destroy()).exitCode]).toEqual([0, 0]);
  });

  test('a fresh clone knows what the folder owns, and refuses another cluster behind the same context', async () => {
    const project = folder({ ingress: 'traefik' }, [configMap('shared-name')]);
    await project.apply();
    const clone = project.clone();
    expect(listStepStates(await clone.apply())).toEqual(['skipped', 'skipped', 'skipped']);

    const other = await startControlPlane(34);
    onTestFinished(other.stop);
    await other.create(configMap('shared-name', 'default', { owner: 'them' }));
    const cloneOnOtherCluster = project.clone(other.env);
    for (const result of [await cloneOnOtherCluster.apply(), await cloneOnOtherCluster.destroy()])
      expect(listErrorFindings(result)).toMatchObject([{ id: 'other-cluster' }]);
    expect(await other.kubectl(['get', 'configmap/shared-name', '-o', 'jsonpath={.data.owner}'])).toBe('them');

    const moved = makeTempDir({
      config: lab().kubeconfig.replace('cluster: lab', 'cluster: lab\n      namespace: kube-public'),
    });
    const elsewhere = project.clone({ ...lab().env, KUBECONFIG: join(moved, 'config') });
    expect(listErrorFindings(await elsewhere.apply())).toMatchObject([{ id: 'namespace-changed' }]);
    expect([(await clone.destroy()).exitCode, await exists('configmap/shared-name')]).toEqual([0, false]);
  });

  test('a user who is confined to one namespace keeps the inventory there', async () => {
    const admin = { ...binding('tenant'), kind: 'RoleBinding', metadata: { name: 'tenant', namespace: 'tenant' } };
    await theyApply(namespace('tenant'), admin);
    const config = lab()
      .kubeconfig.replace('cluster: lab', 'cluster: lab\n      namespace: tenant')
      .replace('token:', 'as: somebody\n      as-groups: [tenant, "system:authenticated"]\n      token:');
    const env = { ...lab().env, KUBECONFIG: join(makeTempDir({ config }), 'config') };
    const project = folder({}, [configMap('mine'), workload('Deployment', 'tenant', 'mine', PLAIN_POD)], env);
    expect([(await project.apply()).exitCode, listStepStates(await project.clone().apply())]).toEqual([0, ['skipped']]);

    const cloneWithOtherId = project.clone();
    edit(join(cloneWithOtherId.path, '.kubeusher/cluster.json'), (text) =>
      text.replace(/"id": ".*"/, '"id": "another"'),
    );
    expect(listErrorFindings(await cloneWithOtherId.apply())).toMatchObject([{ id: 'other-cluster' }]);
    expect((await project.destroy()).exitCode).toBe(0);
    expect(
      (await lab().list('configmaps,deployments', '--namespace=tenant')).map(({ metadata }) => metadata.name),
    ).toEqual(['kube-root-ca.crt']);
  });

  test('a folder with no inventory claims the objects that it provably created, and reports the rest', async () => {
    await theyApply(configMap('taken', 'default', { owner: 'them' }));
    const project = folder({ ingress: 'traefik' }, [
      namespace('made'),
      configMap('made', 'made'),
      configMap('taken'),
      binding('dropped'),
    ]);
    await project.apply('--claim', 'default/ConfigMap/taken');
    // Release 0.1.0 left the same objects, log and journal, but neither the inventory nor cluster.json.
    await lab().kubectl([
      'delete',
      'configmaps',
      '--namespace=kube-system',
      '-l',
      'app.kubernetes.io/managed-by=kubeusher',
    ]);
    rmSync(join(project.path, '.kubeusher/cluster.json'));

    project.write(namespace('made'), configMap('made', 'made', { edited: 'once' }), configMap('taken'));
    const next = await project.apply();
    expect([
      next.exitCode,
      listFindingObjects(next, 'unclaimed'),
      listFindingObjects(next, 'no-longer-wanted'),
    ]).toEqual([0, ['ConfigMap/taken'], ['ClusterRoleBinding/dropped']]);
    expect(JSON.parse(read(project.path, '.kubeusher/cluster.json')).existing.namespace).toBe('default');
    project.write(namespace('made'), configMap('taken', 'default', { edited: 'once' }));
    expect(listErrorFindings(await project.apply())).toMatchObject([{ id: 'unclaimed', object: 'ConfigMap/taken' }]);

    expect(listFindingObjects(await project.destroy(), 'not-removed')).toEqual(['ConfigMap/taken']);
    const left = Object.keys(await snapshot()).filter((name) => /made|taken|dropped|traefik|routes/.test(name));
    expect(left).toEqual(['default/ConfigMap/taken']);
  });

  test('a dry run shows the server’s diff of each object, and no secret', async () => {
    const secret = (password: string) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db' },
      stringData: { password },
    });
    const web = (image: string, value: string) =>
      workload('Deployment', 'default', 'web', {
        containers: [{ name: 'main', image, env: [{ name: 'DB_PASSWORD', value }] }],
      });
    const project = folder({ ingress: 'traefik' }, [secret('marked-one'), web('example.invalid/app:1', 'marked-two')]);
    await project.apply();
    project.write(
      secret('marked-three'),
      web('example.invalid/app:2', 'marked-four'),
      namespace('new'),
      configMap('new', 'new'),
    );
    writeFiles(project.path, {
      'helm/traefik.values.yaml': `${read(project.path, 'helm/traefik.values.yaml')}persistence: true\n`,
    });
    const { exitCode, json, stdout, stderr } = await project.run('apply', '--dry-run');
    const diffs = Object.fromEntries(json.objectDiffs.map(({ object, diff }) => [object, diff]));
    expect([exitCode, Object.keys(diffs)]).toEqual([
      0,
      ['PersistentVolumeClaim/traefik', 'Secret/db', 'Deployment/web', 'Namespace/new', 'ConfigMap/new'],
    ]);
    expect(diffs['Deployment/web']).toMatch(
      /^- +image: example.invalid\/app:1\n[\s\S]*^\+ +image: example.invalid\/app:2$/m,
    );
    expect(diffs['Secret/db']).toMatch(/^\+ +password: .*hidden, changed/m);
    expect(stderr).toContain('image: example.invalid/app:2');
    expect(stdout + stderr).not.toMatch(/marked-|bWFya2Vk/);
    expect(await exists('namespace/new')).toBe(false);
    await project.destroy();
  });

  test('a mistyped key is no reason to skip a manifest, and a null is no reason to apply it again', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'typo', creationTimestamp: null, annotations: null },
    };
    const project = folder({}, [{ ...secret, stringData: { password: 'first' } }]);
    expect([listStepStates(await project.apply()), listStepStates(await project.apply())]).toEqual([
      ['done'],
      ['skipped'],
    ]);
    project.write({ ...secret, stringdata: { password: 'second' } });
    expect(listStepStates(await project.apply())).toEqual(['failed']);
    await project.destroy();
  });

  test('an ingress that has no node to run on is not ready', async () => {
    const project = folder({ ingress: 'traefik', timeouts: { step: '15s' } }, [
      workload('DaemonSet', 'default', 'traefik-mine', PLAIN_POD),
    ]);
    const result = await project.run('apply', '--yes');
    expect([result.exitCode, result.finding('step-failed').message]).toEqual([
      1,
      expect.stringContaining('traefik has no pod on any node'),
    ]);
    await project.destroy();
  });
});

describe('a cluster whose API server enforces restricted where a namespace has no label', () => {
  const lab = useComponent('the API server', () => {
    const configuration = {
      apiVersion: 'pod-security.admission.config.k8s.io/v1',
      kind: 'PodSecurityConfiguration',
      defaults: { enforce: 'restricted' },
    };
    const plugins = [{ name: 'PodSecurity', configuration }];
    const admission = { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration', plugins };
    return startControlPlane(34, [], admission);
  });

  test('gets no label with a less strict level', async () => {
    const { folder, get } = createClusterUsers(lab);
    const result = await folder({ podSecurity: 'baseline' }).apply();
    expect([result.exitCode, listFindingObjects(result, 'level-kept')]).toEqual([0, ['Namespace/default']]);
    expect((await get('namespace/default')).metadata.labels[ENFORCE]).toBeUndefined();
  });
});
