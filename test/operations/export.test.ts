import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportNode } from '../../src/operations/export.ts';
import { generateForExport, listNodes, TOKEN, unpackFiles } from '../support/exports.ts';
import { edit, makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { buildNodeSpecs, startCluster } from '../support/running-cluster.ts';

const CONFIG = '/etc/rancher/rke2/config.yaml';
const HARDENED = { distro: 'rke2', podSecurity: 'restricted', config: { profile: 'cis' }, nodes: listNodes() };
const KUBEADM = { distro: 'kubeadm', api: { endpoint: 'api.example.com' }, nodes: listNodes('ubuntu-24.04') };
const isBefore = (titles: string[], ...patterns: RegExp[]) => {
  const places = patterns.map((pattern) => titles.findIndex((title) => pattern.test(title)));
  expect(places, titles.join('\n')).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
};

describe("one node's export", () => {
  test.each(['cloud-init', 'ignition'])(
    "in %s has each config at its real path, with the user's edits",
    async (format) => {
      const cluster = await generateForExport(HARDENED);
      edit(join(cluster.folder, 'nodes/cp2/config.yaml'), (text) => `${text}# Größer\netcd-snapshot-retention: 9\n`);
      edit(join(cluster.folder, 'nodes/cp2/install-rke2.sh'), (text) => `${text}echo "\${MINE:-END_OF_FILE}"\n`);
      const before = readAllFiles(cluster.folder);
      const { files, script } = await cluster.export('cp2', { format, tokenFile: cluster.tokenFile });
      expect(files[CONFIG]).toEqual({ mode: 0o644, text: read(cluster.folder, 'nodes/cp2/config.yaml') });
      expect(files['/etc/rancher/rke2/admission.yaml'].text).toContain('enforce: restricted');
      expect(files['/etc/sysctl.d/99-zz-kubeusher-cis.conf'].text).toContain('kernel.panic = 10');
      expect(script).toContain(`${read(cluster.folder, 'nodes/cp2/install-rke2.sh')}END_OF_FILE_\n`);
      expect(readAllFiles(cluster.folder)).toEqual(before);
    },
  );

  test("of the first server has the cluster's steps, also where apply would run them on the workstation", async () => {
    const nodes = listNodes().map((node) => ({ ...node, host: `admin@${node.address}` }));
    const cluster = await generateForExport({ ...HARDENED, nodes, addons: { 'cert-manager': {} } });
    isBefore(
      (await cluster.export('cp1')).titles,
      ...[/SELinux/, /firewalld/, /Install RKE2/, /Get the token/, /Start rke2-server/, /Get helm/, /namespaces/],
      ...[/all 4 nodes have joined/, /chart cert-manager/, /workloads are ready/, /Test that a pod/],
    );
    const { titles, script } = await cluster.export('cp2');
    expect(titles.slice(-2)).toEqual(['Wait until the cluster answers at 192.0.2.11:9345', 'Start rke2-server']);
    expect(script).toMatch(/until timeout .* restart rke2-server 9>&-; do prepare_next_try; done/s);
  });

  test.each([
    [
      'rocky-9',
      [/^if is_firewalld_on && /m, /^is_firewalld_on \|\| ! is_ufw_on \|\| fail /m, /disable nm-cloud-setup/],
    ],
    ['ubuntu-24.04', [/^if is_ufw_on && /m, /^is_ufw_on \|\| ! is_firewalld_on \|\| fail /m]],
    ['raspberry-pi-os', [/cgroup_enable=memory/, /^if quietly systemctl is-active NetworkManager && /m]],
    [undefined, [/^! is_firewalld_on \|\| fail /m, /^! is_ufw_on \|\| fail /m, /disable nm-cloud-setup/]],
  ])('for %s leaves it to the machine which of the fixes that differ by image it needs', async (os, patterns) => {
    const cluster = await generateForExport({ distro: 'k3s', nodes: listNodes().map((node) => ({ ...node, os })) });
    for (const exported of [await cluster.export('cp2'), await cluster.export(undefined, { role: 'worker' })]) {
      for (const pattern of patterns) expect(exported.script).toMatch(pattern);
      expect(Object.keys(exported.files).join()).not.toContain('NetworkManager');
    }
  });

  test('keeps an advertised IPv6 route before it turns forwarding on', async () => {
    const network = { podCidr: ['10.42.0.0/16', 'fd00:42::/56'], serviceCidr: ['10.43.0.0/16', 'fd00:43::/112'] };
    const cluster = await generateForExport({ distro: 'k3s', network, nodes: listNodes('debian-13', 1, 0) });
    isBefore((await cluster.export('cp1')).titles, /IPv6 default route/, /Forward .* IPv6 packets/);
  });

  test('has none of those fixes if the spec skips them', async () => {
    const skip = ['firewall-blocks-api', 'nm-cloud-setup', 'network-manager-interferes'];
    const { script } = await (await generateForExport({ ...HARDENED, skip })).export('cp2');
    expect(script).not.toMatch(/firewalld|ufw|nm-cloud-setup|NetworkManager/);
  });

  test('does not start a static pod before its step', async () => {
    const cluster = await generateForExport({ ...KUBEADM, api: { vip: '192.0.2.100' } });
    const { files, script } = await cluster.export('cp2');
    expect(Object.keys(files).filter((path) => path.startsWith('/etc/kubernetes/'))).toEqual([]);
    expect(script).toMatch(/Join the cluster[\s\S]*install -D -m 644 \S+ \/etc\/kubernetes\/manifests\/kube-vip.yaml/);
  });

  test("has the files that the user's manifests, kustomizations and charts need, and no others", async () => {
    const charts = [{ name: 'shop', chart: './shop', values: 'shop.yaml' }];
    const cluster = await generateForExport(
      { distro: 'k3s', nodes: listNodes('debian-13', 1, 0), manifests: ['apps', '../overlay'], charts },
      {
        'apps/deep/a.yml': '# from apps\n',
        'apps/notes.txt': 'left out',
        '../overlay/kustomization.yaml':
          'resources: [../base]\nconfigMapGenerator: [{ name: c, files: [key=page.html] }]\n',
        '../overlay/page.html': 'from the generator\n',
        '../overlay/unlisted.yaml': '# left out\n',
        '../base/kustomization.yaml': 'resources: [b.yaml]\n',
        '../base/b.yaml': '# from the base\n',
        'shop/Chart.yaml': 'name: shop\n',
        'shop/logo.png': new Uint8Array([0xff, 0, 1]),
        'shop.yaml': 'from: the values\n',
      },
    );
    const { script } = await cluster.export(undefined);
    const root = '/var/lib/kubeusher/setup/files/folder';
    for (const path of ['_/apps/deep/a.yml', 'overlay/page.html', 'base/b.yaml', '_/shop/Chart.yaml', '_/shop.yaml'])
      expect(script).toContain(`write_private ${root}/${path} <<`);
    expect(script).toContain(`write_private ${root}/_/shop/logo.png\n/wAB\n`);
    expect(script).toContain(`--install shop ${root}/_/shop --namespace default --values ${root}/_/shop.yaml`);
    expect(script).toContain(`apply -k ${root}/overlay\n`);
    expect(script).not.toContain('left out');
  });

  test("installs the user's own CNI before the add-ons, and stops early if there is none", async () => {
    const spec = { distro: 'k3s', cni: 'none', addons: { 'cert-manager': {} }, nodes: listNodes('debian-13', 1, 0) };
    const own = await generateForExport(
      { ...spec, manifests: ['issuer.yaml', 'antrea.yaml'] },
      { 'issuer.yaml': '', 'antrea.yaml': '' },
    );
    isBefore((await own.export('cp1')).titles, /antrea/, /chart cert-manager/, /issuer/);
    const { titles, ids } = await (await generateForExport(spec)).export('cp1');
    expect([titles.at(-1), ids]).toEqual([
      'Wait until the node has registered',
      expect.arrayContaining(['cni-missing']),
    ]);
  });

  test('continues after a reboot under OpenRC too', async () => {
    const { files, script } = await (
      await generateForExport({ distro: 'k3s', nodes: listNodes('alpine', 1, 0) })
    ).export('cp1');
    expect(files['/etc/local.d/kubeusher-setup.start'].mode).toBe(0o755);
    expect(script).toContain('rc-update add local');
    expect(script).not.toContain('systemctl enable');
  });

  test.each([
    ['rocky-9', 'ignition', true],
    ['fedora-coreos', 'cloud-init', true],
    ['fedora-coreos', 'ignition', false],
  ])('for %s as %s has a warning: %s', async (os, format, isWarned) => {
    const { ids } = await (await generateForExport({ distro: 'k3s', nodes: listNodes(os, 1, 0) })).export('cp1', {
      format,
    });
    expect(ids.includes('export-format-unusual')).toBe(isWarned);
  });
});

describe('export refuses', () => {
  test('a stale folder', async () => {
    const cluster = await generateForExport(HARDENED);
    edit(join(cluster.folder, 'kubeusher.yaml'), (text) => text.replace('192.0.2.11', '192.0.2.21'));
    expect(await cluster.attempt('w1')).toEqual({
      folder: cluster.folder,
      findings: [expect.objectContaining({ id: 'folder-stale', severity: 'error' })],
    });
    await cluster.regenerate();
    expect((await cluster.export('w1')).yaml(CONFIG).server).toBe('https://192.0.2.21:9345');
  });

  test.each([
    [
      'a first server without an address',
      { nodes: [{ name: 'a', os: 'rocky-9' }, { name: 'w1' }] },
      'node-address-missing',
    ],
    [
      "a preset's example address",
      { api: { vip: '192.0.2.100' }, nodes: [{ name: 'a', address: '10.0.0.5' }, { name: 'w1' }] },
      'address-in-use',
    ],
  ])('%s', async (_, spec, id) => {
    const { exported, findings } = await (await generateForExport({ distro: 'k3s', ...spec })).attempt('w1');
    expect([exported, findings]).toEqual([undefined, [expect.objectContaining({ id, severity: 'error' })]]);
  });

  test('a pool whose only server has no address', async () => {
    const cluster = await generateForExport({ distro: 'k3s', nodes: [{ name: 'a', os: 'rocky-9' }] });
    expect((await cluster.attempt(undefined, { role: 'worker' })).findings).toMatchObject([
      { id: 'node-address-missing' },
    ]);
  });

  test.each([
    ['cp9', {}, /no node "cp9"/],
    [undefined, {}, /Name the node/],
    ['cp1', { role: 'worker' }, /cannot be used together/],
    ['cp1', { format: 'butane' }, /--format cannot be/],
    ['cp1', { tokenCommand: ' ' }, /is empty/],
    ['cp1', { tokenFile: '/nonexistent' }, /no such file/],
  ])('the node %s with %o', async (node, options, message) => {
    await expect((await generateForExport(HARDENED)).attempt(node, options)).rejects.toThrow(message);
  });

  test('RKE, whose own program sets the nodes up', async () => {
    const cluster = await generateForExport({
      distro: 'rke',
      nodes: [{ name: 'a', host: 'admin@192.0.2.1', os: 'rocky-9' }],
    });
    await expect(cluster.attempt('a')).rejects.toThrow('This spec is for RKE.');
  });
});

describe('the token', () => {
  test.each([
    ['a plain one', `${TOKEN}\n`, TOKEN],
    ['one saved on Windows', `\uFEFF ${TOKEN} \r\n\r\n`, TOKEN],
    ['a full one', `K10ab::server:${TOKEN}`, `K10ab::server:${TOKEN}`],
  ])('reaches every RKE2 node from %s, and a worker gets only its own', async (_, text, joinToken) => {
    const cluster = await generateForExport(HARDENED);
    writeFiles(cluster.root, { token: text });
    const [first, second, worker] = await Promise.all(
      ['cp1', 'cp2', 'w1'].map((name) => cluster.export(name, { tokenFile: cluster.tokenFile })),
    );
    const readNamed = (node: typeof first, key: string) => node.files[node.yaml(CONFIG)[key]];
    expect(readNamed(first, 'token-file')).toEqual({ mode: 0o600, text: `${TOKEN}\n` });
    expect(readNamed(second, 'token-file')).toEqual({ mode: 0o600, text: `${joinToken}\n` });
    const workerToken = { mode: 0o600, text: expect.stringMatching(/^worker-[0-9a-f]{64}\n$/) };
    expect(readNamed(worker, 'token-file')).toEqual(workerToken);
    for (const server of [first, second])
      expect(readNamed(server, 'agent-token-file')).toEqual(readNamed(worker, 'token-file'));
    expect(worker.all).not.toContain(TOKEN);
    expect([first.ids, worker.ids]).toEqual(Array(2).fill(expect.arrayContaining(['export-has-secret'])));
  });

  test("goes to the paths that the user's config names", async () => {
    const config = { 'token-file': '/srv/join', 'agent-token-file': '/srv/agents' };
    const cluster = await generateForExport({ ...HARDENED, config });
    const { files, ids } = await cluster.export('cp1', { tokenFile: cluster.tokenFile });
    expect(files['/srv/join'].text).toBe(`${TOKEN}\n`);
    expect(ids).not.toContain('config-file-missing');
    expect((await cluster.export('w1', { tokenFile: cluster.tokenFile })).files['/srv/join']).toEqual(
      files['/srv/agents'],
    );
    expect((await cluster.export('cp1', { tokenCommand: 'get' })).script).toMatch(
      /write_private \/srv\/join\n.*write_private \/srv\/agents/,
    );
  });

  test.each([
    ['config', { config: { token: '$(secretFile:../token)' } }],
    ['files', { config: { 'token-file': '/srv/join' }, files: [{ from: '../token', to: '/srv/join' }] }],
  ])("in the spec's %s is a secret like any other, and never reaches a worker", async (_, spec) => {
    const cluster = await generateForExport({ ...HARDENED, ...spec });
    await expect(cluster.attempt('cp1')).rejects.toThrow('needs the secrets in ../token');
    const first = await cluster.export('cp1', { embedSecrets: true });
    expect(first.files[first.yaml(CONFIG)['token-file']].text).toBe(`${TOKEN}\n`);
    expect((await cluster.export('w1', { embedSecrets: true })).all).not.toContain(TOKEN);
    expect((await cluster.export('w1', { secretCommand: 'get "$1"' })).script).toContain(
      `fetch_secret 'set -- ../token; get "$1"'`,
    );
  });

  test("of the user's own for workers is the one that they get", async () => {
    const cluster = await generateForExport(
      { ...HARDENED, config: { 'agent-token': '$(secretFile:../agents)' } },
      { '../agents': 'for-the-agents\n' },
    );
    const options = { tokenFile: cluster.tokenFile, embedSecrets: true };
    expect((await cluster.export('cp1', options)).yaml(CONFIG)['agent-token']).toBe('for-the-agents');
    expect((await cluster.export('w1', options)).files['/etc/rancher/rke2/token'].text).toBe('for-the-agents\n');
  });

  test.each(['', 'two words', 'abcdef.0123456789abcdef', 'a\nb\nc'])('cannot be %j', async (token) => {
    const cluster = await generateForExport(HARDENED, { '../token': token });
    await expect(cluster.attempt('cp1', { tokenFile: cluster.tokenFile })).rejects.toMatchObject({
      id: 'invalid-token',
    });
  });

  test('is refused where another file would carry it to a worker', async () => {
    const cluster = await generateForExport({ ...HARDENED, files: [{ from: '../token', to: '/root/copy' }] });
    await expect(cluster.attempt('w1', { tokenFile: cluster.tokenFile, embedSecrets: true })).rejects.toThrow(
      "/root/copy would carry the server's token to a worker.",
    );
  });

  test('of a worker cannot export a server, and a missing one is a warning unless the node is alone', async () => {
    const cluster = await generateForExport(HARDENED);
    writeFiles(cluster.root, { token: 'K10ab::node:password\n' });
    await expect(cluster.attempt('cp2', { tokenFile: cluster.tokenFile })).rejects.toThrow('can only join a worker');
    expect((await cluster.export('w1')).ids).toContain('export-token-missing');
    const alone = await generateForExport({ ...HARDENED, nodes: listNodes('rocky-9', 1, 0) });
    expect((await alone.export('cp1')).ids).not.toContain('export-token-missing');
  });

  test("gives kubeadm's workers a join token, and only control planes the key of the certificates", async () => {
    const cluster = await generateForExport(KUBEADM);
    const [first, second, worker] = await Promise.all(
      ['cp1', 'cp2', 'w1'].map((name) => cluster.export(name, { tokenFile: cluster.tokenFile })),
    );
    const [, flag] =
      /^(--token \w{6}\.\w{16}) --certificate-key \w{64}\n$/.exec(first.files['/etc/kubeusher/token'].text) ?? [];
    expect(second.files['/etc/kubeusher/token']).toEqual(first.files['/etc/kubeusher/token']);
    expect(worker.files['/etc/kubeusher/token']).toEqual({ mode: 0o600, text: `${flag}\n` });
    expect(first.all + worker.all).not.toContain(TOKEN);
    isBefore(first.titles, /Create the control plane/, /Let the other nodes join/, /flannel/, /have joined/);
  });
});

describe('a cluster that apply built', () => {
  test('takes only its own tokens, and warns against founding it again', async () => {
    const { folder } = await startCluster({ distro: 'k3s', nodes: buildNodeSpecs('a', 'b', 'c', 'w1') });
    const root = makeTempDir({ server: 'K10ab::server:secret\n', both: 'K10ab::server:secret\nK10ab::node:agents\n' });
    const run = (node: string, name: string) =>
      exportNode(node, { file: folder, format: 'cloud-init', tokenFile: join(root, name) });
    const readTokens = async (node: string) => {
      const files = unpackFiles((await run(node, 'both')).exported?.text ?? '');
      return ['token', 'agent-token'].map((name) => files[`/etc/rancher/k3s/${name}`]?.text);
    };
    await expect(run('w1', 'server')).rejects.toThrow('cannot be derived');
    expect(await readTokens('w1')).toEqual(['K10ab::node:agents\n', undefined]);
    expect(await readTokens('b')).toEqual(['K10ab::server:secret\n', 'agents\n']);
    expect((await run('a', 'server')).findings).toContainEqual(
      expect.objectContaining({ id: 'export-founds-cluster' }),
    );
  });
});

describe('other secrets', () => {
  const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData: { url: MARKED-manifest }\n';
  const POD = `apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: web, image: web, env: [{ name: PASSWORD, valueFrom: { secretKeyRef: { name: db, key: password } } }] }]
  volumes: [{ name: tls, secret: { secretName: web-tls } }]
`;
  const generateWithSecrets = () =>
    generateForExport(
      {
        distro: 'k3s',
        podSecurity: 'privileged',
        nodes: listNodes('debian-13', 1, 1),
        proxy: { url: 'http://proxy.example.com:3128', credentials: { file: '../proxy' } },
        mirrors: { 'docker.io': { url: 'https://mirror.example.com', credentials: { file: '../mirror' } } },
        config: { 'etcd-s3-secret-key': '$(secretFile:../s3)' },
        manifests: ['db.yaml', 'web.yaml', 'https://me:$(secretFile:../url)@example.com/app.yaml'],
      },
      {
        '../proxy': 'me:MARKED/proxy\n',
        '../mirror': 'me:MARKED\n',
        '../s3': 'MARKED: s3\n',
        '../url': 'MARKED-url',
        'db.yaml': SECRET,
        'web.yaml': POD,
      },
    );

  test('are refused by name, and only where the node needs them', async () => {
    const cluster = await generateWithSecrets();
    await expect(cluster.attempt('cp1', { tokenFile: cluster.tokenFile })).rejects.toThrow(
      'needs the secrets in ../proxy, ../s3, ../mirror, db.yaml and ../url,',
    );
    await expect(cluster.attempt('w1')).rejects.toThrow('needs the secrets in ../proxy and ../mirror,');
  });

  test('are embedded on request, in private files and never in a command', async () => {
    const { files, yaml, script, ids } = await (await generateWithSecrets()).export('cp1', { embedSecrets: true });
    expect(files['/etc/kubeusher/proxy.env']).toEqual({
      mode: 0o600,
      text: expect.stringContaining('me:MARKED%2Fproxy@'),
    });
    expect(files['/etc/rancher/k3s/registries.yaml'].text).toContain(btoa('me:MARKED'));
    expect([
      yaml('/etc/rancher/k3s/config.yaml')['etcd-s3-secret-key'],
      files['/etc/rancher/k3s/config.yaml'].mode,
    ]).toEqual(['MARKED: s3', 0o600]);
    expect(script.slice(0, script.indexOf('\nbegin_step resume')).match(/MARKED-\w+/g)).toEqual([
      'MARKED-manifest',
      'MARKED-url',
    ]);
    expect(script.slice(script.indexOf('\nbegin_step resume'))).not.toContain('MARKED');
    expect(ids).toContain('export-has-secret');
  });

  test('are fetched on the node before anything is downloaded', async () => {
    const { all, titles, ids } = await (await generateWithSecrets()).export('cp1', { secretCommand: 'get "$1"' });
    expect(all).not.toMatch(/MARKED|bWU6TUFSS0VE/);
    expect(all.match(/Apply \S+\nis_private=yes/g)?.map((lines) => lines.slice(6, 11))).toEqual(['db.ya', 'https']);
    expect(all).toMatch(/write_secret \S+\/db.yaml db.yaml\n/);
    isBefore(titles, /Fetch the secrets/, /Use the proxy/, /Download https/, /Install k3s/);
    expect(ids).not.toContain('export-has-secret');
  });
});

describe('a pool', () => {
  test("gets what the spec's workers share, and each machine's own name and address", async () => {
    const workers = listNodes('rocky-9', 1, 2).map((node, index) =>
      index === 0
        ? node
        : {
            ...node,
            taints: ['pool=a:NoSchedule'],
            config: { 'node-label': ['pool=a'], 'node-external-ip': ['198.51.100.1'], debug: index === 1 },
          },
    );
    const cluster = await generateForExport({ ...HARDENED, nodes: workers, network: { nodeCidr: '192.0.2.0/24' } });
    edit(join(cluster.folder, 'nodes/w1/config.yaml'), (text) => `${text}snapshotter: native\n`);
    const { yaml, script, ids } = await cluster.export(undefined, { role: 'worker', tokenCommand: 'get' });
    const { 'node-name': name, 'node-ip': address, ...rest } = yaml(CONFIG);
    expect(script).toContain(`find_own_address 192.0.2.0/24\n`);
    expect(script).toContain(`fill ${CONFIG} ${name} "$own_name"\nfill ${CONFIG} ${address} "$own_address"\n`);
    expect(rest).toEqual({
      server: 'https://192.0.2.11:9345',
      'token-file': '/etc/rancher/rke2/token',
      profile: 'cis',
      selinux: true,
      'node-label': ['pool=a'],
      snapshotter: 'native',
    });
    expect(yaml(`${CONFIG}.d/50-kubeusher-taints.yaml`)).toEqual({ 'node-taint+': ['pool=a:NoSchedule'] });
    expect(ids).not.toContain('firewall-blocks-api');
  });

  test('is warned about where the firewalls would shut it out', async () => {
    const cluster = await generateForExport({ distro: 'k3s', nodes: listNodes('rocky-9', 1, 0) });
    const { ids, yaml } = await cluster.export(undefined, { role: 'worker' });
    expect(ids).toContain('firewall-blocks-api');
    expect(yaml('/etc/rancher/k3s/config.yaml')).not.toHaveProperty('node-ip');
  });
});

describe('--join', () => {
  test('has the first server join the second, with its edits and without the steps that found a cluster', async () => {
    const nodes = listNodes('debian-13').map((node, index) =>
      index === 0 ? { ...node, address: 'cp1.example.com' } : node,
    );
    const cluster = await generateForExport({ distro: 'k3s', nodes });
    edit(join(cluster.folder, 'nodes/cp1/config.yaml'), (text) => `${text}etcd-snapshot-retention: 9\n`);
    const path = '/etc/rancher/k3s/config.yaml';
    expect((await cluster.export('cp1')).yaml(path)).toHaveProperty('cluster-init', true);
    const { yaml, titles } = await cluster.export('cp1', { join: true });
    expect(yaml(path)).not.toHaveProperty('cluster-init');
    expect(yaml(path)).toMatchObject({
      server: 'https://192.0.2.12:6443',
      'etcd-snapshot-retention': 9,
      'tls-san': expect.arrayContaining(['cp1.example.com']),
    });
    expect(titles.at(-1)).toBe('Start k3s');
  });

  test("gives kubeadm's first node a join config, whatever was edited in the cluster's settings", async () => {
    const cluster = await generateForExport(KUBEADM);
    edit(join(cluster.folder, 'nodes/cp1/kubeadm.yaml'), (text) =>
      text.replace('cgroupDriver:', 'maxPods: 200\ncgroupDriver:'),
    );
    const { yaml, files } = await cluster.export('cp1', { join: true });
    expect(files).not.toHaveProperty(['/etc/kubeusher/kubeadm.yaml']);
    expect(yaml('/etc/kubeusher/kubeadm-join.yaml')).toMatchObject({
      kind: 'JoinConfiguration',
      controlPlane: { localAPIEndpoint: { advertiseAddress: '192.0.2.11' } },
      discovery: { bootstrapToken: { apiServerEndpoint: 'api.example.com:6443' } },
    });
  });

  test.each([
    [{ distro: 'k3s', nodes: listNodes('debian-13', 1, 1) }, 'the only control plane'],
    [{ ...KUBEADM, api: undefined }, 'an API address that does not depend on cp1'],
  ])('is refused where nothing could be joined', async (spec, message) => {
    await expect((await generateForExport(spec)).attempt('cp1', { join: true })).rejects.toThrow(message);
  });
});
