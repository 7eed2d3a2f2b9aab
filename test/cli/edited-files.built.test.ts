import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../../src/model/finding.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const NODE = 'nodes/control-plane-1';
const [CONFIG, ADMISSION, KUBEADM] = ['config', 'admission', 'kubeadm'].map((name) => `${NODE}/${name}.yaml`);
const SPECS = {
  hardened: 'distro: rke2\npodSecurity: restricted\nconfig: { profile: cis, secrets-encryption: true }\n',
  k3s: 'distro: k3s\npodSecurity: baseline\ningress: nginx\n',
  psp: 'distro: k3s\nkubernetes: "1.20"\npodSecurity: restricted\n',
  kubeadm: 'distro: kubeadm\npodSecurity: baseline\ncni: flannel\n',
  bridge: 'distro: kubeadm\ncni: bridge\n',
  coreos: 'distro: kubeadm\ncni: calico\nnodes: [{ os: fedora-coreos }]\nskip: [kubeadm-packages-unavailable]\n',
  kind: 'distro: kind\npodSecurity: baseline\n',
  rke: 'distro: rke\npodSecurity: baseline\ncni: flannel\n',
  existing: 'distro: existing\npodSecurity: restricted\ningress: nginx\n',
};
type Name = keyof typeof SPECS;
type Change = (text: string) => string;

const replace =
  (from: string | RegExp, to: string): Change =>
  (text) =>
    text.replace(from, to);
const append =
  (lines: string): Change =>
  (text) =>
    `${text}${lines}\n`;
const generate = (cwd: string, ...args: string[]) => kubeusher(cwd, ['generate', '--json', ...args]);
const listCheckedIds = (findings: Finding[]) =>
  findings.filter(({ severity }) => severity === 'info').map(({ id }) => id);

const folders = new Map<Name, { files: Record<string, string>; findings: Finding[] }>();

/** Generates a folder, and edits the file whose path ends with `suffix`. */
async function generateAndEdit(name: Name, suffix: string, change: Change) {
  if (!folders.has(name)) {
    const first = makeTempDir({ 'kubeusher.yaml': SPECS[name] });
    await generate(first, '--os', 'rocky-9');
    folders.set(name, { findings: (await generate(first)).json.findings, files: readAllFiles(first) });
  }
  const { files = {}, findings: before = [] } = folders.get(name) ?? {};
  const file = Object.keys(files).find((path) => path.endsWith(suffix) && !path.startsWith('.')) ?? suffix;
  const cwd = makeTempDir(files);
  edit(join(cwd, file), change);
  expect(read(cwd, file)).not.toBe(files[file]);
  const findLine = (part: string) =>
    read(cwd, file)
      .split('\n')
      .findLastIndex((line) => line.includes(part)) + 1;
  return { cwd, file, before, findLine };
}

const LEVEL = 'podsecurity-violation';

describe('an edit that undoes a remedy shown with a ✔', () => {
  test.each<[Name, string, string, string, Change]>([
    ['hardened', CONFIG, 'selinux-unused', 'selinux:', replace('selinux: true', 'selinux: false')],
    ['hardened', CONFIG, 'selinux-unused', '', replace('selinux: true\n', '')],
    ['hardened', CONFIG, 'cis-host-unprepared', '', replace('profile: cis\n', '')],
    ['hardened', CONFIG, 'cis-host-unprepared', 'profile:', replace('profile: cis', 'profile: etcd')],
    ['hardened', CONFIG, 'cis-host-unprepared', 'protect-', append('protect-kernel-defaults: false')],
    ['hardened', CONFIG, LEVEL, '', replace(/pod-security-admission.*\n/, '')],
    ['hardened', CONFIG, LEVEL, 'disable-', append('kube-apiserver-arg: [disable-admission-plugins=PodSecurity]')],
    ['hardened', CONFIG, 'selinux-unused', '', () => ''],
    ['hardened', ADMISSION, LEVEL, 'enforce:', replace('enforce: restricted', 'enforce: baseline')],
    ['hardened', ADMISSION, LEVEL, '', replace('kube-system', 'other')],
    ['hardened', 'sysctl-cis.conf', 'cis-host-unprepared', 'kernel.panic=', append('kernel.panic=0')],
    ['k3s', CONFIG, 'ingress-port-clash', '', replace('- traefik', '- servicelb')],
    ['k3s', CONFIG, LEVEL, '', append('kube-apiserver-arg+: admission-control-config-file=/dev/null')],
    ['psp', CONFIG, 'psp-no-usable-policy', 'NodeRestriction', replace(',PodSecurityPolicy', '')],
    ['psp', 'policies.yaml', 'psp-no-usable-policy', '', replace('privileged: false', 'privileged: true')],
    ['kubeadm', KUBEADM, LEVEL, '', replace('name: admission-control-config-file', 'name: audit-log-path')],
    ['kubeadm', 'flannel.yaml', 'selinux-xtables-lock', '', (text) => text.replaceAll('spc_t', 'container_t')],
    ['kubeadm', 'sysctl-forward.conf', 'ip-forward-off', 'ip_forward', replace('= 1', '= 0')],
    [
      'kubeadm',
      'sysctl-forward.conf',
      'br-netfilter-missing',
      'bridge',
      append('net.bridge.bridge-nf-call-iptables = 0'),
    ],
    ['coreos', 'values.yaml', 'read-only-usr', 'flexVolumePath', replace('/opt/kubernetes', '/usr/libexec')],
    ['kind', 'kind.yaml', LEVEL, 'config-file', replace(/(config-file:).*/, '$1 /other.yaml')],
    ['kind', 'kind.yaml', LEVEL, 'hostPath: ./', replace(/(hostPath: \.\/).*/, '$1mine.yaml')],
    [
      'kind',
      'kind.yaml',
      LEVEL,
      '',
      append('  - |\n    kind: ClusterConfiguration\n    apiServer: { extraVolumes: [] }'),
    ],
    ['rke', 'cluster.yml', LEVEL, 'enforce:', replace('enforce: baseline', 'enforce: privileged')],
    ['existing', 'namespaces.yaml', LEVEL, '', replace('enforce: restricted', 'enforce: privileged')],
  ])('is refused: %s, %s, %s (%#)', async (name, suffix, id, lineText, change) => {
    const { cwd, file, before, findLine } = await generateAndEdit(name, suffix, change);
    const files = readAllFiles(cwd);
    const { exitCode, json, finding } = await generate(cwd);
    expect([listCheckedIds(before).includes(id), listCheckedIds(json.findings).includes(id)]).toEqual([true, false]);
    expect(finding('config-conflict')).toMatchObject({
      severity: 'error',
      file,
      line: lineText ? findLine(lineText) : expect.any(Number),
    });
    expect([exitCode, readAllFiles(cwd)]).toEqual([1, files]);
  });

  test.each<[Name, string, string, Change]>([
    ['hardened', ADMISSION, LEVEL, replace('- kube-system', '- kube-system\n          - shop')],
    ['k3s', ADMISSION, LEVEL, replace('enforce: baseline', 'enforce: restricted')],
    [
      'psp',
      'policies.yaml',
      'psp-no-usable-policy',
      replace('privileged: false', 'privileged: false\n  allowedUnsafeSysctls: ["*"]'),
    ],
    ['kubeadm', 'swap-off.sh', 'swap-on', replace('\n', '\nexit 0\n')],
    ['k3s', 'selinux-policy.sh', 'selinux-policy-rpm-missing', () => '#!/bin/sh\n'],
    ['k3s', CONFIG, 'firewall-blocks-api', append('https-listen-port: 7443')],
  ])('or may undo it, is applied with a warning instead of the ✔: %s, %s, %s', async (name, suffix, id, change) => {
    const { cwd, file, before } = await generateAndEdit(name, suffix, change);
    const { exitCode, json, finding } = await generate(cwd);
    expect([listCheckedIds(before).includes(id), listCheckedIds(json.findings).includes(id)]).toEqual([true, false]);
    expect([exitCode, finding(id)]).toMatchObject([0, { severity: 'warning', file, line: expect.any(Number) }]);
  });

  test('is accepted once skip lists the pitfall', async () => {
    const { cwd } = await generateAndEdit('hardened', CONFIG, replace('selinux: true', 'selinux: false'));
    edit(join(cwd, 'kubeusher.yaml'), append('skip: [selinux-unused]'));
    const { exitCode, finding } = await generate(cwd);
    expect([exitCode, finding('selinux-unused').fix]).toEqual([0, expect.stringContaining('skip lists')]);
    expect(read(cwd, CONFIG)).toMatch(/^[^#].*\nselinux: false$/m);
  });

  test('and also conflicts with new settings gives one error, and still no ✔', async () => {
    const { cwd } = await generateAndEdit('k3s', CONFIG, replace('selinux: true', 'selinux: false'));
    edit(join(cwd, 'kubeusher.yaml'), replace('10.42.0.0/16', '10.70.0.0/16'));
    edit(join(cwd, CONFIG), replace('10.42.0.0/16', '10.60.0.0/16'));
    const findings: Finding[] = (await generate(cwd)).json.findings;
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ id: 'edit-conflict' }]);
    expect(listCheckedIds(findings)).not.toContain('selinux-unused');
  });

  test('stops upgrade too, and is named by its line on disk when the merge would move it', async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': 'distro: k3s\nkubernetes: "1.33"\n' });
    await generate(cwd, '--os', 'rocky-9');
    edit(join(cwd, CONFIG), replace('selinux: true', 'selinux: false'));
    edit(join(cwd, 'kubeusher.yaml'), append('api: { sans: [a.example, b.example] }'));
    const line = read(cwd, CONFIG).split('\n').indexOf('selinux: false') + 1;
    const { exitCode, finding, json } = await kubeusher(cwd, ['upgrade', '--to', '1.34', '--write', '--json']);
    expect([exitCode, json.changed, finding('config-conflict')]).toMatchObject([1, [], { file: CONFIG, line }]);
  });
});

test.each<[Name, string, string, string, Change]>([
  ['hardened', CONFIG, 'invalid-yaml', 'broken', append('\tbroken: 1')],
  ['hardened', CONFIG, 'invalid-yaml', 'selinux', append('selinux: false')],
  ['hardened', CONFIG, 'invalid-yaml', 'debug', append('---\ndebug: true')],
  ['hardened', CONFIG, 'invalid-config', 'tls-sans', append('tls-sans: [a]')],
  ['hardened', CONFIG, 'invalid-config', 'debug', append('debug: perhaps')],
  ['hardened', ADMISSION, 'invalid-config', 'namespace:', replace('usernames: []', 'namespace: [shop]')],
  ['kubeadm', KUBEADM, 'invalid-config', 'maxPod', replace('cgroupDriver', 'maxPod: 200\ncgroupDriver')],
  ['kubeadm', 'flannel.yaml', 'invalid-yaml', '{ name: a }', append('---\nmetadata: { name: a }')],
  ['kubeadm', 'swap-off.sh', 'invalid-syntax', 'fi # stray', append('fi # stray')],
  ['bridge', '.conflist', 'invalid-syntax', ',,', replace(',', ',,')],
  [
    'kind',
    'kind.yaml',
    'invalid-config',
    'extraMount:',
    replace('    extraMounts:', '    extraMount: [a]\n    extraMounts:'),
  ],
  ['kind', 'kind.yaml', 'invalid-yaml', 'kind: Twice', append('    kind: Twice')],
  ['rke', 'cluster.yml', 'invalid-config', 'ssh_agent', append('ssh_agent: true')],
  ['k3s', 'values.yaml', 'invalid-yaml', 'b: c', append('a: b: c')],
  ['k3s', CONFIG, 'invalid-config', 'profile', append('profile: cis')],
])(
  'an edited file gets the same checks as the config in the spec: %s, %s, %s (%#)',
  async (name, suffix, id, lineText, change) => {
    const { cwd, file, findLine } = await generateAndEdit(name, suffix, change);
    const { exitCode, finding } = await generate(cwd);
    expect([exitCode, finding(id)]).toMatchObject([1, { severity: 'error', file, line: findLine(lineText) }]);
  },
);

test('no ✔ is shown for remedies in a file that does not parse', async () => {
  const { cwd } = await generateAndEdit('hardened', CONFIG, append('a: [b'));
  const checkedIds = listCheckedIds((await generate(cwd)).json.findings);
  expect(checkedIds.filter((id) => ['selinux-unused', 'cis-host-unprepared', LEVEL].includes(id))).toEqual([]);
});

test.each<[string, Change]>([
  ['cluster-cidr', replace('10.42.0.0/16', '10.60.0.0/16')],
  ['secrets-encryption', replace('encryption: true', 'encryption: false')],
])('an edit of %s, which the spec has set, is applied with a warning', async (key, change) => {
  const { cwd, findLine } = await generateAndEdit('hardened', CONFIG, change);
  const { exitCode, finding } = await generate(cwd);
  expect([exitCode, finding('edit-overrides-spec')]).toMatchObject([0, { severity: 'warning', line: findLine(key) }]);
});

test.each<[Name, string, Change]>([
  [
    'hardened',
    CONFIG,
    (text) => `# Ours\n${text.replace('selinux: true', 'selinux: "yes"')}debug: true\nnode-label+: [a=b]\n`,
  ],
  ['hardened', ADMISSION, replace('warn: restricted', 'warn: baseline')],
  ['hardened', 'sysctl-cis.conf', (text) => `${text.replaceAll(' = ', '=')}vm.swappiness = 0\n`],
  ['k3s', CONFIG, replace(/disable:[\s\S]*- traefik/, 'disable: metrics-server,traefik')],
  ['k3s', CONFIG, replace('kube-apiserver-arg:', 'kube-apiserver-arg:\n  - audit-log-maxage=30')],
  ['k3s', 'selinux-policy.sh', append('# Reviewed\n')],
  ['k3s', 'values.yaml', append('commonLabels: { team: ours }')],
  ['psp', CONFIG, replace(',PodSecurityPolicy', ',AlwaysPullImages,PodSecurityPolicy')],
  ['kubeadm', KUBEADM, replace('cgroupDriver', 'maxPods: 200\ncgroupDriver')],
  ['kubeadm', 'flannel.yaml', (text) => text.replace(/image: \S+\//g, 'image: mirror.example/')],
  ['kubeadm', 'flannel.yaml', replace(/( +)containers:\n( +)/, '$1containers:\n$2- { name: first, image: a }\n$2')],
  ['kind', 'kind.yaml', replace('nodes:', 'featureGates: { Mine: true }\nnodes:')],
  ['rke', 'cluster.yml', append('ssh_agent_auth: true')],
])('a harmless edit changes no finding: %s, %s (%#)', async (name, suffix, change) => {
  const { cwd, before } = await generateAndEdit(name, suffix, change);
  const { exitCode, json } = await generate(cwd);
  expect([exitCode, json.findings, json.written]).toEqual([0, before, []]);
});

test.each([
  'distro: rke2\nkubernetes: "1.22"\ncni: flannel\npodSecurity: baseline',
  'distro: k3s\ncni: calico\ningress: nginx',
  'distro: kubeadm\ncni: canal\ningress: traefik\nskip: [swap-on]',
  'distro: kubeadm\nkubernetes: "1.30"\ncni: cilium',
  'distro: rke\ncni: flannel',
  'distro: kind\ncni: flannel\npodSecurity: restricted',
])('a comment in every generated file changes no finding: %j', async (spec) => {
  const login = spec.includes('kind') ? '' : ', credentials: { variable: LOGIN }';
  const downloadSettings = `proxy: { url: "http://proxy.example:3128"${login} }\nmirrors: { docker.io: { url: "https://m.example"${login} } }`;
  const nodes = 'nodes: [{ role: control-plane }, { role: control-plane }, { role: worker }]';
  const cwd = makeTempDir({ 'kubeusher.yaml': `${spec}\n${downloadSettings}\n${nodes}\n` });
  const { files } = (await generate(cwd)).json;
  const before = (await generate(cwd)).json.findings;
  for (const file of files) if (!/^(kubeusher|facts)/.test(file)) edit(join(cwd, file), append('# Reviewed'));
  const { exitCode, json } = await generate(cwd);
  expect([exitCode, json.findings, json.written]).toEqual([0, before, []]);
});

describe('a credential in an edited file', () => {
  const MARK = 'Zq8vN2xK7pL4';
  const SECRET = `---\napiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData:\n  anything: ${MARK}`;
  const findFilesWithSecret = (cwd: string) =>
    Object.entries(readAllFiles(cwd)).flatMap(([path, text]) => (text.includes(MARK) ? path : []));

  test.each<[Name, string, string]>([
    ['hardened', CONFIG, `token: ${MARK}`],
    ['hardened', CONFIG, `# token: ${MARK}`],
    ['k3s', CONFIG, `datastore-endpoint: postgres://k3s:${MARK}@db.example/k3s`],
    ['k3s', 'values.yaml', `extraEnvs:\n  - name: DB_PASSWORD\n    value: ${MARK}`],
    ['k3s', 'install-k3s.sh', `export API_TOKEN=${MARK}`],
    ['kubeadm', 'flannel.yaml', SECRET],
    ['kind', 'kind.yaml', `containerdConfigPatches:\n  - password = "${MARK}"`],
    ['rke', 'cluster.yml', `private_registries:\n  - { url: a.example, password: ${MARK} }`],
  ])('is moved to a private file, and shown nowhere: %s, %s (%#)', async (name, suffix, lines) => {
    const { cwd, file, findLine } = await generateAndEdit(name, suffix, append(lines));
    const line = findLine(MARK);
    const { exitCode, stdout, stderr, finding } = await generate(cwd);
    expect([exitCode, finding('secret-moved')]).toMatchObject([
      0,
      { file, line, fix: expect.stringContaining('rotate') },
    ]);
    expect(stdout + stderr).not.toContain(MARK);
    expect(findFilesWithSecret(cwd)).toEqual([expect.stringMatching(/^\.kubeusher\/local\//)]);
    expect(statSync(join(cwd, findFilesWithSecret(cwd)[0])).mode & 0o777).toBe(0o600);
    const again = await generate(cwd);
    expect([again.json.written, again.finding('secret-moved')]).toEqual([[], undefined]);
  });

  test.each<[string, Name, string, string]>([
    ['rke opens the file itself', 'rke', 'flannel.yaml', SECRET],
    ['the file does not parse', 'hardened', CONFIG, `token: ${MARK}\na: [b`],
  ])('is refused where %s', async (_, name, suffix, lines) => {
    const { cwd, file, findLine } = await generateAndEdit(name, suffix, append(lines));
    const { exitCode, stdout, stderr, finding } = await generate(cwd);
    expect([exitCode, finding('invalid-config'), findFilesWithSecret(cwd)]).toMatchObject([
      1,
      { file, line: findLine(MARK) },
      [file],
    ]);
    expect(stdout + stderr).not.toContain(MARK);
  });

  test("is in no conflict, and in no diff of upgrade's", async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': 'distro: k3s\nkubernetes: "1.33"\n' });
    await generate(cwd, '--os', 'rocky-9');
    edit(join(cwd, CONFIG), replace(/cluster-cidr: .*/, `cluster-cidr: 10.60.0.0/16\ntoken: ${MARK}`));
    const diff = await kubeusher(cwd, ['upgrade', '--to', '1.34']);
    edit(join(cwd, 'kubeusher.yaml'), replace('10.42.0.0/16', '10.70.0.0/16'));
    const conflict = await generate(cwd);
    expect([diff.stdout, conflict.finding('edit-conflict').evidence]).toEqual(
      Array(2).fill(expect.stringContaining('token: ')),
    );
    expect([diff, conflict].map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain(MARK);
  });
});

describe('apply', () => {
  async function generateLab() {
    const nodes = [{ name: 'a', role: 'control-plane', host: 'admin@a', os: 'rocky-9' } as const];
    const lab = createScriptedCluster({ distro: 'k3s', nodes }, () => ['rocky-9']);
    await generate(lab.folder);
    return { ...lab, config: join(lab.folder, 'nodes/a/config.yaml') };
  }

  test.each([{ dryRun: true }, {}])('%j refuses an undone remedy before any change', async (flags) => {
    const { apply, api, config, host } = await generateLab();
    edit(config, replace('selinux: true', 'selinux: false'));
    const { exitCode, errors, findings } = await apply(flags);
    expect([exitCode, errors, api.history]).toMatchObject([1, [{ id: 'config-conflict', file: config }], []]);
    expect([listCheckedIds(findings).includes('selinux-unused'), host('a').files.size]).toEqual([false, 0]);
  });

  test('sends a moved credential as it was written, and stops early if its file is missing', async () => {
    const { apply, clone, config, host } = await generateLab();
    edit(config, append('token: Zq8vN2xK7pL4'));
    const written = read(config);
    expect((await apply()).errors).toEqual([]);
    expect([host('a').files.get('/etc/rancher/k3s/config.yaml'), read(config).includes('Zq8v')]).toEqual([
      written,
      false,
    ]);
    expect((await clone().apply({ dryRun: true })).errors).toMatchObject([{ id: 'credentials-missing' }]);
  });
});
