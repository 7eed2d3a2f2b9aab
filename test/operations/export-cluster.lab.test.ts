import { createDecipheriv } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { formatShellLine } from '../../src/model/command.ts';
import { gatherSetup } from '../../src/operations/export/setup.ts';
import { chooseNode } from '../../src/operations/export/target.ts';
import { loadPlannedFolder } from '../../src/operations/export.ts';
import { formatSetupScript, pickFunctions } from '../../src/plan/export/setup-script.ts';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode, withKubelet, workload } from '../lab/kubelet.ts';
import { getLabBinary } from '../lab/programs.ts';
import { generateForExport, listNodes, TOKEN } from '../support/exports.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';

const lab = useComponent('the API server', () =>
  startControlPlane(34, ['--enable-bootstrap-token-auth'], undefined, {
    hasScheduler: true,
    helm: 3,
    hasRealCharts: true,
  }),
);

function makeProgram(name: string, line: string) {
  const bin = makeTempDir({ [name]: `#!/bin/sh\n${line}\n` });
  chmodSync(join(bin, name), 0o755);
  return { ...lab().env, PATH: `${bin}:${lab().env.PATH}` };
}

/** Runs the first server's steps from the start of its API server on. None of those changes the machine. */
async function runClusterSteps(folder: string, home: string, flags = {}) {
  const { planned } = loadPlannedFolder(folder);
  const { parts } = await gatherSetup(folder, chooseNode(planned, 'cp1', false), flags, home);
  const steps = parts.steps.slice(parts.steps.findIndex(({ id }) => id === 'start') + 1);
  expect(steps[0].id).toBe('helm');
  const script = formatSetupScript({ ...parts, steps, configs: [] }, 'a test');
  mkdirSync(home, { recursive: true });
  writeFiles(home, { 'setup.sh': script });
  // No kubelet confirms that a pod has ended.
  const env = makeProgram('k3s', 'shift; case $* in *"delete pods"*) set -- "$@" --force ;; esac; exec kubectl "$@"');
  return execa('sh', [join(home, 'setup.sh')], { env, extendEnv: false, reject: false, all: true });
}

test("the first server's steps install everything, stop at an error, and go on from there", async () => {
  const kubeconfig = lab().env.KUBECONFIG;
  const configMap = (name: string, data: object, namespace = 'shop') =>
    stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });
  const cluster = await generateForExport(
    {
      distro: 'k3s',
      kubernetes: '1.34',
      ingress: 'none',
      podSecurity: 'privileged',
      timeouts: { step: '40s' },
      config: { 'write-kubeconfig': kubeconfig, disable: ['local-storage', 'metrics-server'] },
      nodes: listNodes('debian-13', 1, 1).map((node) => ({ ...node, labels: { zone: node.name } })),
      charts: [{ name: 'shop', chart: './shop', namespace: 'shop', values: { password: '$(secretVariable:SHOP)' } }],
      manifests: ['apps', '../overlay', 'db.yaml'],
    },
    {
      'shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'shop/templates/map.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: chart }\ndata: { given: {{ .Values.password | toJson }} }\n',
      'apps/web.yaml': stringify(
        workload('Deployment', 'shop', 'web', { containers: [{ name: 'web', image: 'web' }] }),
      ),
      'apps/map.yaml': configMap('apps', { count: 1 }),
      '../overlay/kustomization.yaml': 'resources: [../base]\nnamePrefix: own-\n',
      '../base/kustomization.yaml': 'resources: [map.yaml]\n',
      '../base/map.yaml': configMap('base', {}),
      'db.yaml':
        'apiVersion: v1\nkind: Secret\nmetadata: { name: db, namespace: shop }\nstringData: { password: MARKED }\n',
      '../vault/SHOP': 'a "quoted" \\ one\n',
    },
  );
  writeFiles(cluster.root, { 'vault/db.yaml': read(cluster.folder, 'db.yaml') });
  const home = join(cluster.root, 'node');
  const run = () =>
    withKubelet(lab(), () =>
      runClusterSteps(cluster.folder, home, { secretCommand: `cat ${cluster.root}/vault/"$1"` }),
    );
  for (const name of ['cp1', 'w1']) {
    await addNode(lab(), name);
    await lab().kubectl(['label', 'node', name, `kubernetes.io/hostname=${name}`]);
  }
  await lab().create(workload('Deployment', 'kube-system', 'coredns'));

  const failed = await run();
  expect(failed.exitCode).toBe(1);
  expect(failed.all).toMatch(/cannot unmarshal number[\s\S]*The set-up failed at this step: Apply apps\n/);
  expect([failed.all.includes('Apply ../overlay'), existsSync(join(home, 'done'))]).toEqual([false, false]);

  // This is what a helm leaves that was killed in the middle of an installation.
  await lab().kubectl(['label', 'secret', '-n=shop', '--selector=owner=helm', '--overwrite', 'status=pending-install']);
  rmSync(join(home, 'steps'), { recursive: true });
  edit(join(cluster.folder, 'apps/map.yaml'), () => configMap('apps', { count: '1' }));
  const finished = await run();
  expect(finished.all).toMatch(/pod\/client created[\s\S]*This node is set up\.$/);
  expect(finished.all).not.toContain('MARKED');
  const maps = Object.fromEntries(
    (await lab().list('configmaps', '-n=shop')).map(({ metadata, data }) => [metadata.name, data]),
  );
  expect(maps).toMatchObject({ chart: { given: 'a "quoted" \\ one' }, apps: { count: '1' } });
  expect(Object.keys(maps)).toContain('own-base');
  expect(await lab().list('secrets', '-n=shop', '--field-selector=metadata.name=db')).toMatchObject([
    { data: { password: btoa('MARKED') } },
  ]);
  expect((await lab().list('nodes')).map(({ metadata }) => metadata.labels.zone)).toEqual(['cp1', 'w1']);

  const readVersions = async () =>
    (await lab().list('configmaps,secrets', '-n=shop')).map(
      ({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`,
    );
  await lab().kubectl(['patch', 'configmap', 'apps', '-n=shop', '--patch={"data":{"count":"2"}}']);
  const before = await readVersions();
  const again = await run();
  expect([again.exitCode, again.all.includes('pod/client created'), await readVersions()]).toEqual([0, false, before]);

  edit(join(cluster.folder, 'kubeusher.yaml'), (text) => text.replace('40s', '1s'));
  await cluster.regenerate();
  await lab().kubectl(['scale', 'deployment', 'web', '-n=shop', '--replicas=2']);
  const stalled = await runClusterSteps(cluster.folder, home, { secretCommand: `cat ${cluster.root}/vault/"$1"` });
  expect(stalled.all).toMatch(
    /web has 1 of 2 pods ready\n.*Gave up waiting after 1 s.\n.*Wait until the workloads are ready\n.*get events/,
  );
});

test("kubeadm's first node lets in the token that a worker has, and keeps the certificates for a control plane's key", async () => {
  const cluster = await generateForExport({ distro: 'kubeadm', kubernetes: '1.34', nodes: listNodes('ubuntu-24.04') });
  const options = { tokenFile: cluster.tokenFile };
  const home = makeTempDir();
  const { text } = (await cluster.export('cp1', options)).files['/etc/kubeusher/kubeadm.yaml'];
  writeFiles(home, { config: text.replace('clusterName:', `certificatesDir: ${home}/pki\nclusterName:`) });
  const kubeadm = getLabBinary('kubernetes-1.34.3', 'kubeadm');
  await execa(lab().enter[0], [
    ...lab().enter.slice(1),
    kubeadm,
    'init',
    'phase',
    'certs',
    'all',
    '--config',
    join(home, 'config'),
  ]);
  const lines = 'split_join_token true; publish_join_token kubectl; publish_certificates config kubectl';
  const env = makeProgram(
    'kubeadm',
    `exec ${formatShellLine([...lab().enter, kubeadm])} "$@" --kubeconfig "$KUBECONFIG"`,
  );
  const { all } = await execa('sh', ['-euc', `home=$PWD\n${pickFunctions(lines)}\n${lines}`], {
    cwd: home,
    env: { ...env, secret: TOKEN },
    all: true,
  });

  const [, token, , key] = (await cluster.export('cp2', options)).files['/etc/kubeusher/token'].text.trim().split(' ');
  expect([all.includes(key), all.includes(token), existsSync(join(home, 'upload.yaml'))]).toEqual([
    false,
    false,
    false,
  ]);
  const { status } = JSON.parse(await lab().kubectl(['auth', 'whoami', '--token', token, '--output=json']));
  expect(status.userInfo.groups).toContain('system:bootstrappers:kubeadm:default-node-token');
  const secret = JSON.parse(
    await lab().kubectl(['get', 'secret', 'kubeadm-certs', '-n=kube-system', '--token', token, '--output=json']),
  );
  expect(secret.metadata.ownerReferences).toBeUndefined();
  const sealed = Buffer.from(secret.data['ca.key'], 'base64');
  const decipher = createDecipheriv('aes-256-gcm', Buffer.from(key, 'hex'), sealed.subarray(0, 12)).setAuthTag(
    sealed.subarray(-16),
  );
  expect(String(Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()]))).toBe(
    read(home, 'pki/ca.key'),
  );
});
