import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import {
  binding,
  configMap,
  ENFORCE,
  errorsOf,
  ingressClass,
  namespace,
  objectsIn,
  PLAIN_POD,
  peopleAt,
  statesOf,
} from '../lab/in-use.ts';
import { addNode, workload } from '../lab/kubelet.ts';
import { edit, read, scratch, writeFiles } from '../support/folders.ts';

describe('a cluster that holds other people’s things', () => {
  const lab = useComponent('the API server', () => startControlPlane(34));
  const { folder, theyApply, theyInstall, get, exists, snapshot, helm } = peopleAt(lab);
  const defaultClasses = async () =>
    (await lab().list('ingressclasses'))
      .filter(({ metadata }) => metadata.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true')
      .map(({ metadata }) => metadata.name);

  test('check, a dry run and apply refuse a Helm release of the same name, and change nothing', async () => {
    await theyApply(namespace('traefik'));
    await theyInstall('traefik', 'traefik', '--set', 'persistence=true');
    const before = await get('secrets,persistentvolumeclaims,namespaces', '--all-namespaces');
    const own = folder({ ingress: 'traefik' }, [configMap('early')]);
    for (const args of [['check'], ['apply', '--dry-run'], ['apply', '--yes', '--no-wait']]) {
      const result = await own.run(...args);
      expect([result.exitCode, objectsIn(result, 'foreign-release')]).toEqual([1, ['Release/traefik']]);
      expect(result.finding('foreign-release').fix).toContain('--claim traefik/Release/traefik');
    }
    const uids = ({ items }) => items.map(({ metadata }) => [metadata.uid, metadata.labels]);
    expect(uids(await get('secrets,persistentvolumeclaims,namespaces', '--all-namespaces'))).toEqual(uids(before));
    expect([await exists('configmap/early'), existsSync(join(own.path, 'kubeusher.lock'))]).toEqual([false, false]);

    // Even a release that is claimed loses no volume without a plan that names it.
    const claimed = await own.apply('--claim', 'traefik/Release/traefik');
    expect(errorsOf(claimed)).toMatchObject([{ id: 'no-longer-wanted', object: 'PersistentVolumeClaim/traefik' }]);
    const pruned = await own.apply('--claim', 'traefik/Release/traefik', '--prune');
    expect(pruned.stderr).toMatch(/lost for good\n {2}- traefik\/PersistentVolumeClaim\/traefik/);
    expect([pruned.exitCode, (await own.destroy()).exitCode]).toEqual([0, 0]);
  });

  test('an object of the same name is refused, whether a manifest or a chart has it', async () => {
    await theyApply(configMap('settings', 'default', { owner: 'them' }), binding('admins'), ingressClass('traefik'));
    const result = await folder({ ingress: 'traefik' }, [configMap('settings'), binding('admins')]).apply();
    expect(result.exitCode).toBe(1);
    expect(objectsIn(result, 'foreign-object')).toEqual([
      'IngressClass/traefik',
      'ConfigMap/settings',
      'ClusterRoleBinding/admins',
    ]);
    expect([(await get('configmap/settings')).data, await exists('namespace/traefik')]).toEqual([
      { owner: 'them' },
      false,
    ]);

    const own = folder({}, [configMap('settings')]);
    expect((await own.apply('--claim', 'default/ConfigMap/settings')).exitCode).toBe(0);
    expect((await get('configmap/settings')).data).toEqual({ owner: 'the folder' });
    await own.destroy();
  });

  test('an object that somebody has made anew under the name of the folder’s own is theirs', async () => {
    const own = folder({}, [configMap('reborn')]);
    await own.apply();
    await lab().kubectl(['delete', 'configmap/reborn']);
    await theyApply(configMap('reborn', 'default', { owner: 'them' }));
    expect(objectsIn(await own.apply(), 'foreign-object')).toEqual(['ConfigMap/reborn']);
    expect([(await own.destroy()).exitCode, await exists('configmap/reborn')]).toEqual([0, true]);
  });

  test('a name that a failed run never got to create is not the folder’s', async () => {
    const broken = { ...configMap('broken'), data: { count: 1 } };
    const own = folder({}, [broken]);
    expect((await own.apply()).exitCode).toBe(1);
    await theyApply(configMap('broken', 'default', { owner: 'them' }));
    own.write(configMap('broken'));
    expect(objectsIn(await own.apply(), 'foreign-object')).toEqual(['ConfigMap/broken']);
    await own.destroy();
  });

  test('a run that was killed after it created an object knows that object next time', async () => {
    const own = folder({ ingress: 'traefik' }, [configMap('midway'), configMap('unborn')]);
    await own.apply();
    // As the inventory stands between the write before the steps and the one after them.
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
    for (const log of readdirSync(join(own.path, '.kubeusher/local')).filter((name) => name.endsWith('.log')))
      edit(join(own.path, '.kubeusher/local', log), (text) => text.replace('configmap/unborn created\n', ''));
    await theyApply(configMap('unborn', 'default', { owner: 'them' }));
    // The spec and the manifest have moved on since, so only the log can tell.
    own.change({ ingress: 'none' });
    own.write(configMap('midway', 'default', { edited: 'once' }), configMap('unborn'));
    expect(errorsOf(await own.apply())).toMatchObject([{ id: 'unclaimed', object: 'ConfigMap/unborn' }]);
    await own.destroy();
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
    expect(errorsOf(result)).toMatchObject([{ id: 'second-cni', object: `DaemonSet/${name}` }]);
    expect(await exists('namespace/kube-flannel')).toBe(false);
  });

  test('a second CNI is refused where nodes are Ready with no pod for it, as on k3s', async () => {
    await addNode(lab(), 'ready');
    onTestFinished(async () => void (await lab().kubectl(['delete', 'node/ready'])));
    expect(errorsOf(await folder({ cni: 'cilium' }).apply())).toMatchObject([{ id: 'second-cni' }]);
  });

  test('the default IngressClass stays the only one, and the folder’s is the default where there is none', async () => {
    await theyApply(ingressClass('corp'));
    const own = folder({ ingress: 'traefik' });
    expect([(await own.apply()).exitCode, await exists('ingressclass/traefik')]).toEqual([0, true]);
    expect(await defaultClasses()).toEqual(['corp']);
    expect(errorsOf(await folder({}, [ingressClass('second')]).apply())).toMatchObject([
      { id: 'second-default-class' },
    ]);
    await lab().kubectl(['delete', 'ingressclass/corp']);
    await own.apply();
    expect(await defaultClasses()).toEqual(['traefik']);
    await own.destroy();
  });

  test('a chart’s definition that is there already is used, and neither changed nor removed', async () => {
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
    const own = folder({ ingress: 'traefik' });
    expect([(await own.apply()).exitCode, (await own.destroy()).exitCode]).toEqual([0, 0]);
    expect(await get('crd/routes.chart.example.com')).toEqual(before);
    expect((await helm('list', '--all-namespaces', '--short')).stdout).toBe('edge');
  });

  test('a namespace that was there keeps its labels and its level', async () => {
    const theirs = { 'istio-injection': 'enabled', [ENFORCE]: 'restricted' };
    await lab().kubectl(['apply', '-f', '-'], namespace('default', theirs));
    onTestFinished(async () => void (await lab().kubectl(['apply', '-f', '-'], namespace('default'))));
    await theyApply(namespace('team', { team: 'blue' }), namespace('traefik', { [ENFORCE]: 'restricted' }));
    const labelsOf = async (name: string) => (await get(`namespace/${name}`)).metadata.labels;
    const before = await Promise.all(['default', 'team', 'traefik'].map(labelsOf));

    const own = folder({ podSecurity: 'baseline' }, [namespace('team', { backup: 'daily' })]);
    const applied = await own.apply();
    expect([applied.exitCode, objectsIn(applied, 'level-kept')]).toEqual([0, ['Namespace/default']]);
    expect(await labelsOf('default')).toMatchObject(theirs);
    expect(await labelsOf('team')).toMatchObject({ team: 'blue', backup: 'daily' });
    expect(statesOf(await own.apply())).toEqual(['skipped', 'skipped']);

    own.write(namespace('team', { team: 'red' }));
    expect(errorsOf(await own.apply())).toMatchObject([{ id: 'foreign-object', object: 'Namespace/team' }]);
    // The lab's chart takes a host port, which the level of its namespace forbids.
    expect(errorsOf(await folder({ ingress: 'traefik' }).apply())).toMatchObject([
      { id: 'podsecurity-violation', object: 'DaemonSet/traefik' },
    ]);
    await own.destroy();
    expect(await Promise.all(['default', 'team', 'traefik'].map(labelsOf))).toEqual(before);
  });

  test('a level that the folder raised goes back down, but not below what was there', async () => {
    await theyApply(namespace('raised', { [ENFORCE]: 'baseline' }));
    const own = folder({}, [namespace('raised', { [ENFORCE]: 'restricted' })]);
    const levelAfter = async (run: Promise<unknown>) =>
      run.then(async () => (await get('namespace/raised')).metadata.labels[ENFORCE]);
    expect(await levelAfter(own.apply())).toBe('restricted');
    own.write(namespace('raised', { [ENFORCE]: 'privileged' }));
    expect(await levelAfter(own.apply())).toBe('baseline');
    expect(await levelAfter(own.destroy())).toBe('baseline');
  });

  test('a level that workloads would fail is refused, also where they have no pod just now', async () => {
    const template = { spec: { ...PLAIN_POD, restartPolicy: 'Never' } };
    await theyApply(workload('Deployment', 'default', 'nginx', PLAIN_POD), {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'nightly' },
      spec: { schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec: { template } } },
    });
    const own = folder({ podSecurity: 'restricted' });
    for (const result of [await own.run('check'), await own.apply()])
      expect([result.exitCode, objectsIn(result, 'level-too-strict')]).toEqual([
        1,
        ['Deployment/nginx', 'CronJob/nightly'],
      ]);
    expect((await get('namespace/default')).metadata.labels[ENFORCE]).toBeUndefined();
    own.change({ podSecurity: 'baseline' });
    expect([(await own.apply()).exitCode, (await own.destroy()).exitCode]).toEqual([0, 0]);
  });

  test('a fresh clone knows what the folder owns, and refuses another cluster behind the same context', async () => {
    const own = folder({ ingress: 'traefik' }, [configMap('shared-name')]);
    await own.apply();
    const clone = own.clone();
    expect(statesOf(await clone.apply())).toEqual(['skipped', 'skipped', 'skipped']);

    const other = await startControlPlane(34);
    onTestFinished(other.stop);
    await other.create(configMap('shared-name', 'default', { owner: 'them' }));
    const stray = own.clone(other.env);
    for (const result of [await stray.apply(), await stray.destroy()])
      expect(errorsOf(result)).toMatchObject([{ id: 'other-cluster' }]);
    expect(await other.kubectl(['get', 'configmap/shared-name', '-o', 'jsonpath={.data.owner}'])).toBe('them');

    const moved = scratch({
      config: lab().kubeconfig.replace('cluster: lab', 'cluster: lab\n      namespace: kube-public'),
    });
    const elsewhere = own.clone({ ...lab().env, KUBECONFIG: join(moved, 'config') });
    expect(errorsOf(await elsewhere.apply())).toMatchObject([{ id: 'namespace-changed' }]);
    expect([(await clone.destroy()).exitCode, await exists('configmap/shared-name')]).toEqual([0, false]);
  });

  test('a user who is confined to one namespace keeps the inventory there', async () => {
    const admin = { ...binding('tenant'), kind: 'RoleBinding', metadata: { name: 'tenant', namespace: 'tenant' } };
    await theyApply(namespace('tenant'), admin);
    const config = lab()
      .kubeconfig.replace('cluster: lab', 'cluster: lab\n      namespace: tenant')
      .replace('token:', 'as: somebody\n      as-groups: [tenant, "system:authenticated"]\n      token:');
    const env = { ...lab().env, KUBECONFIG: join(scratch({ config }), 'config') };
    const own = folder({}, [configMap('mine'), workload('Deployment', 'tenant', 'mine', PLAIN_POD)], env);
    expect([(await own.apply()).exitCode, statesOf(await own.clone().apply())]).toEqual([0, ['skipped']]);

    const lost = own.clone();
    edit(join(lost.path, '.kubeusher/cluster.json'), (text) => text.replace(/"id": ".*"/, '"id": "another"'));
    expect(errorsOf(await lost.apply())).toMatchObject([{ id: 'other-cluster' }]);
    expect((await own.destroy()).exitCode).toBe(0);
    expect(
      (await lab().list('configmaps,deployments', '--namespace=tenant')).map(({ metadata }) => metadata.name),
    ).toEqual(['kube-root-ca.crt']);
  });

  test('a folder with no inventory claims what the cluster shows that it created, and names the rest', async () => {
    await theyApply(configMap('taken', 'default', { owner: 'them' }));
    const own = folder({ ingress: 'traefik' }, [
      namespace('made'),
      configMap('made', 'made'),
      configMap('taken'),
      binding('dropped'),
    ]);
    await own.apply('--claim', 'default/ConfigMap/taken');
    // Release 0.1.0 left just this: the same objects, log and journal, and neither of the two records.
    await lab().kubectl([
      'delete',
      'configmaps',
      '--namespace=kube-system',
      '-l',
      'app.kubernetes.io/managed-by=kubeusher',
    ]);
    rmSync(join(own.path, '.kubeusher/cluster.json'));

    own.write(namespace('made'), configMap('made', 'made', { edited: 'once' }), configMap('taken'));
    const next = await own.apply();
    expect([next.exitCode, objectsIn(next, 'unclaimed'), objectsIn(next, 'no-longer-wanted')]).toEqual([
      0,
      ['ConfigMap/taken'],
      ['ClusterRoleBinding/dropped'],
    ]);
    expect(JSON.parse(read(own.path, '.kubeusher/cluster.json')).existing.namespace).toBe('default');
    own.write(namespace('made'), configMap('taken', 'default', { edited: 'once' }));
    expect(errorsOf(await own.apply())).toMatchObject([{ id: 'unclaimed', object: 'ConfigMap/taken' }]);

    expect(objectsIn(await own.destroy(), 'not-removed')).toEqual(['ConfigMap/taken']);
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
    const own = folder({ ingress: 'traefik' }, [secret('marked-one'), web('example.invalid/app:1', 'marked-two')]);
    await own.apply();
    own.write(
      secret('marked-three'),
      web('example.invalid/app:2', 'marked-four'),
      namespace('new'),
      configMap('new', 'new'),
    );
    writeFiles(own.path, {
      'helm/traefik.values.yaml': `${read(own.path, 'helm/traefik.values.yaml')}persistence: true\n`,
    });
    const { exitCode, json, stdout, stderr } = await own.run('apply', '--dry-run');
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
    await own.destroy();
  });

  test('a mistyped key is no reason to skip a manifest, and a null is no reason to apply it again', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'typo', creationTimestamp: null, annotations: null },
    };
    const own = folder({}, [{ ...secret, stringData: { password: 'first' } }]);
    expect([statesOf(await own.apply()), statesOf(await own.apply())]).toEqual([['done'], ['skipped']]);
    own.write({ ...secret, stringdata: { password: 'second' } });
    expect(statesOf(await own.apply())).toEqual(['failed']);
    await own.destroy();
  });

  test('an ingress that has no node to run on is not ready', async () => {
    const own = folder({ ingress: 'traefik', timeouts: { step: '15s' } }, [
      workload('DaemonSet', 'default', 'traefik-mine', PLAIN_POD),
    ]);
    const result = await own.run('apply', '--yes');
    expect([result.exitCode, result.finding('step-failed').message]).toEqual([
      1,
      expect.stringContaining('traefik has no pod on any node'),
    ]);
    await own.destroy();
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

  test('gets no looser label', async () => {
    const { folder, get } = peopleAt(lab);
    const result = await folder({ podSecurity: 'baseline' }).apply();
    expect([result.exitCode, objectsIn(result, 'level-kept')]).toEqual([0, ['Namespace/default']]);
    expect((await get('namespace/default')).metadata.labels[ENFORCE]).toBeUndefined();
  });
});
