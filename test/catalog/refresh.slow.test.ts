import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { loadCatalog } from '../../scripts/catalog/tables.js';
import { makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { type Publishers, startPublishers } from './publishers.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const WEBSITE = '/raw.githubusercontent.com/kubernetes/website/main/data/releases';
const K3S = '/update.k3s.io/v1-release/channels';
const RKE2 = '/update.rke2.io/v1-release/channels';
const RKE2_LIST = '/api.github.com/repos/rancher/rke2/releases?per_page=100';
const K3S_LIST = '/api.github.com/repos/k3s-io/k3s/releases?per_page=100';
const KIND = '/api.github.com/repos/kubernetes-sigs/kind/releases?per_page=100';

const digest = (letter: string) => letter.repeat(64);
const table = (name: string, ...rows: string[]) =>
  `export const ${name}: readonly unknown[] = [\n${rows.map((row) => `  ${row}\n`).join('')}];\n`;
const addon = (version: string) => `{ version: '${version}', from: 29, to: 30 },`;
const importReal = (name: string) => `import { ${name} as real } from '${ROOT}src/addons/${name}.ts';\n`;
/** The file of a real add-on with other releases. */
const makeAddonFile = (name: string, ...rows: string[]) =>
  `${importReal(name)}${table('RELEASES', ...rows)}export const ${name} = { ...real, releases: RELEASES };\n`;
const listAddons = (...names: string[]) =>
  `${names.map((name) => `import { ${name} } from './${name}.ts';\n`).join('')}export const ADDONS = [${names}];\n`;

const OLD_TABLES = {
  'catalog/kubernetes.ts': `export const CATALOG_DATE = '2024-05-01';\n${table(
    'KUBERNETES',
    "{ minor: 30, tag: 'v1.30.0', endOfLife: '2025-06-28' },",
    "{ minor: 29, tag: 'v1.29.4', endOfLife: '2025-01-01' },",
  )}`,
  'catalog/k3s.ts': table('K3S_RELEASES', "'v1.30.0+k3s1',", "'v1.29.9+k3s2',"),
  'catalog/rke2.ts': table('RKE2_RELEASES', "'v1.30.9+rke2r1',"),
  'catalog/kind.ts': table(
    'KIND_IMAGES',
    `{ tag: 'v1.30.0', digest: '${digest('a')}', kind: 'v0.23.0' },`,
    `{ tag: 'v1.29.2', digest: '${digest('b')}', kind: 'v0.22.0' },`,
  ),
  'addons/addons.ts': listAddons('flannel', 'canal', 'calico', 'cilium', 'traefik', 'nginx'),
  'addons/calico.ts': makeAddonFile('calico', addon('v3.28.0')),
  'addons/canal.ts': `${importReal('canal')}import { calico } from './calico.ts';
export const canal = { ...real, releases: calico.releases };`,
  'addons/cilium.ts': makeAddonFile('cilium', addon('1.15.9'), '// Why this one.', addon('1.14.1')),
  'addons/traefik.ts': makeAddonFile('traefik', addon('27.0.2')),
  'addons/nginx.ts': makeAddonFile('nginx', addon('4.1.4')),
  'addons/flannel.ts': makeAddonFile(
    'flannel',
    "{ images: { main: 'ghcr.io/flannel-io/flannel:v0.25.0', plugin: 'flannel/cni:v1.4.0' } },",
  ),
  'catalog/cni-plugins.ts': [
    `export const CNI_PLUGINS = { version: 'v1.4.1', sha256: { amd64: '${digest('0')}', arm64: '${digest('0')}' } };\n`,
    "export const RKE_CNI_PLUGINS_IMAGE = 'docker.io/rancher/plugins:v1.4.1';\n",
  ].join(''),
  'catalog/rke.ts': table(
    'RKE_RELEASES',
    "{ tag: 'v1.30.9-rancher1-1', rke: 'v1.7.3', provider: '1.7.5' },",
    "{ tag: 'v1.30.20-rancher1-1', rke: 'v1.8.14', provider: null, paid: true },",
  ),
  'catalog/tool-checksums.ts': [
    `export const HELM_CHECKSUMS = { 'v3.14.0': { 'darwin-arm64': '${digest('0')}' } };`,
    'export const KIND_CHECKSUMS = {};',
    "export const KUBECTL_CHECKSUMS = { 'v1.29.2': {} };",
  ].join('\n'),
  'catalog/connectivity-test-image.ts': read(ROOT, 'src/catalog/connectivity-test-image.ts'),
  'catalog/paid-releases.ts': read(ROOT, 'src/catalog/paid-releases.ts'),
  'catalog/versions.ts': read(ROOT, 'src/catalog/versions.ts'),
};

const channels = (latest: Record<string, string | undefined>) =>
  JSON.stringify({
    type: 'collection',
    data: Object.entries(latest).map(([id, tag]) => ({ id, name: id, latest: tag })),
  });
const entries = (name: string, versions: string[]) =>
  `  ${name}:\n${versions.map((version) => `  - { version: ${version}, appVersion: 9.${version}, urls: [${name}-${version}.tgz] }\n`).join('')}`;
const index = (name: string, ...versions: string[]) =>
  `apiVersion: v1\nentries:\n  other:\n  - version: 99.0.0\n${entries(name, versions)}`;
const image = (tag: string, letter: string) => `\`kindest/node:${tag}@sha256:${digest(letter)}\``;
const release = (tag_name: string, lines: string[], prerelease = false) => ({
  tag_name,
  draft: false,
  prerelease,
  body: lines.join('\r\n'),
});

/** Written for this test in the publishers' formats, with the traps that those have. */
const UPSTREAM: Record<string, string> = {
  [`${WEBSITE}/schedule.yaml`]: `schedules:
- { release: "1.32", endOfLifeDate: "2026-02-28" }
- { release: "1.31", endOfLifeDate: "2025-10-28", next: { release: 1.31.2 } }
- { release: 1.30, endOfLifeDate: 2025-07-15 }`,
  [`${WEBSITE}/eol.yaml`]: `branches:
- { release: "1.29", finalPatchRelease: 1.29.15, endOfLifeDate: "2025-03-11" }
- { release: "1.29", finalPatchRelease: 1.29.14, endOfLifeDate: "2025-02-28" }
- { release: "1.9", finalPatchRelease: 1.9.11, endOfLifeDate: "2018-09-29" }`,
  '/dl.k8s.io/release/stable-1.31.txt': 'v1.31.1\n',
  '/dl.k8s.io/release/stable-1.30.txt': 'v1.30.10',
  [K3S]: channels({
    testing: 'v1.32.0-rc1+k3s1',
    'v1.32': undefined,
    'v1.31': 'v1.31.1+k3s1',
    'v1.30': 'v1.30.0+k3s2',
    'v1.29': 'v1.29.9+k3s1',
    'v1.16': 'v1.16.15+k3s1',
  }),
  [RKE2]: channels({ 'v1.30': 'v1.30.10+rke2r1', 'v1.31': "v1.31.1+rke2r1'); evil('" }),
  [KIND]: JSON.stringify([
    release('v0.25.0', [`- v1.32.0: ${image('v1.32.0', 'f')}`], true),
    release('v0.24.0', [
      `Use exact images, like ${image('v1.29.9', 'e')}.`,
      `- v1.31.0: ${image('v1.31.0', 'c')}`,
      ` * 1.30: ${image('v1.30.0', 'd')}`,
    ]),
    release('v0.23.0', [`- v1.30.0: ${image('v1.30.0', 'a')}`]),
    release('v0.21.0', [`- v1.29.1: ${image('v1.29.1', 'e')}`]),
  ]),
  '/docs.tigera.io/calico/charts/index.yaml': index('tigera-operator', 'v3.28.2', 'v3.28.1', 'v3.28.0'),
  '/helm.cilium.io/index.yaml': index('cilium', '1.17.0-rc.1', '1.16.3', '1.15.10', '1.15.9', '1.14.2'),
  '/traefik.github.io/charts/index.yaml': index('traefik', '27.0.2', '27.0.1'),
  '/kubernetes.github.io/ingress-nginx/index.yaml': index('ingress-nginx', '4.1.4'),
};

const PACKAGED = [
  ...['v1.31.1', 'v1.30.10', 'v1.30.9', 'v1.30.0', 'v1.29.15', 'v1.29.4'],
  ...['v1.31.0+rke2r1', 'v1.30.9+rke2r1', ...[1, 2, 3, 4, 5].map((build) => `v1.30.10+rke2r${build}`)],
];

/** Runs the script against a local server that serves `UPSTREAM` with these differences. */
async function refresh(folder: string, { answers, ...more }: Partial<Publishers>, ...args: string[]) {
  const { via, asked } = await startPublishers({ answers: { ...UPSTREAM, ...answers }, packaged: PACKAGED, ...more });
  const script = ['scripts/refresh-catalog.js', '--via', via, '--src', folder, ...args];
  return { ...(await execa(process.execPath, script, { cwd: ROOT, reject: false })), asked };
}

test('it shows what is new, writes only when told to, and moves releases only forward', async () => {
  const folder = makeTempDir(OLD_TABLES);
  const shown = await refresh(folder, {});
  expect(shown.stdout).toContain("K3S_RELEASES: 'v1.31.1+k3s1'");
  expect(shown.stdout).toMatch(/To do manually:\n {2}Kubernetes 1\.31 is new.*\n {2}cilium has 1\.16\.3.*\n\n/);
  expect(readAllFiles(folder)).toEqual(OLD_TABLES);

  expect((await refresh(folder, {}, '--write')).exitCode).toBe(0);
  const catalog = await loadCatalog(folder);
  expect(catalog.CATALOG_DATE > '2024-05-01').toBe(true);
  expect({ ...catalog }).toMatchObject({
    KUBERNETES: [
      { minor: 31, tag: 'v1.31.1', endOfLife: '2025-10-28' },
      { minor: 30, tag: 'v1.30.10', endOfLife: '2025-07-15' },
      { minor: 29, tag: 'v1.29.15', endOfLife: '2025-02-28' },
    ],
    K3S_RELEASES: ['v1.31.1+k3s1', 'v1.30.0+k3s2', 'v1.29.9+k3s2'],
    RKE2_RELEASES: ['v1.30.10+rke2r1'],
    KIND_IMAGES: [
      { tag: 'v1.31.0', digest: digest('c'), kind: 'v0.24.0' },
      { tag: 'v1.30.0', digest: digest('d'), kind: 'v0.24.0' },
      { tag: 'v1.30.0', digest: digest('a'), kind: 'v0.23.0' },
      { tag: 'v1.29.2', digest: digest('b'), kind: 'v0.22.0' },
    ],
  });
  const addonFiles = Object.entries(OLD_TABLES).filter(([path]) => path.startsWith('addons/'));
  for (const [path, text] of addonFiles) {
    const moved = text.replace('v3.28.0', 'v3.28.2').replace('1.15.9', '1.15.10').replace('1.14.1', '1.14.2');
    expect(read(folder, path)).toBe(moved);
  }
  expect((await refresh(folder, {})).stdout).toMatch(/^Upstream has no release/);
});

const listReleases = (...tags: string[]) =>
  JSON.stringify(
    tags.map((tag) => release(tag.replace('?', ''), ['Notes, as a paid release has too.'], tag.endsWith('?'))),
  );
const nextPage = (number: number) => ({
  link: `<https://api.github.com/repositories/1/releases?page=${number}>; rel="next", <https://api.github.com/repositories/1/releases?page=9>; rel="last"`,
});

test('a release with notes and no files is replaced by the newest that has them, also on a later page', async () => {
  const folder = makeTempDir({ ...OLD_TABLES, 'catalog/rke2.ts': table('RKE2_RELEASES', "'v1.30.10+rke2r4',") });
  const answers = {
    [RKE2]: channels({ 'v1.30': 'v1.30.10+rke2r5', 'v1.31': 'v1.31.0+rke2r1' }),
    [RKE2_LIST]: { headers: nextPage(2), body: listReleases('v1.31.0+rke2r1', 'v1.30.10+rke2r5', 'v1.30.10+rke2r4') },
    '/api.github.com/repositories/1/releases?page=2': {
      headers: nextPage(3),
      body: listReleases('v1.30.10+rke2r3?', 'v1.30.10-rc1+rke2r3', 'v1.30.10+rke2r1', 'v1.30.10+rke2r2'),
    },
  };
  const { stdout, stderr } = await refresh(
    folder,
    { answers, absent: /download\/v1\.(30\.10\+rke2r[45]|31\.0\+rke2)/ },
    '--write',
  );
  expect([stderr, (await loadCatalog(folder)).RKE2_RELEASES]).toEqual(['', ['v1.30.10+rke2r2']]);
  expect(stdout).toContain('RKE2_RELEASES: v1.31.0+rke2r1 lacks https://github.com/rancher/rke2/releases/download/');
  expect(stdout).toContain('Existing locks may name v1.30.10+rke2r4');
});

test('a channel that names a known paid release is skipped without a request for it', async () => {
  const answers = {
    [RKE2]: channels({ 'v1.30': 'v1.30.14+rke2r4' }),
    [RKE2_LIST]: listReleases('v1.30.14+rke2r4', 'v1.30.10+rke2r2'),
  };
  const { stdout, asked } = await refresh(makeTempDir(OLD_TABLES), { answers });
  expect(stdout).toContain("RKE2_RELEASES: 'v1.30.10+rke2r2'");
  expect(asked.filter((path) => path.includes('rke2r4'))).toEqual([]);
});

const OLDER_RELEASES = {
  [K3S_LIST]: listReleases('v1.31.1+k3s1', 'v1.31.0+k3s1', 'v1.30.0+k3s2', 'v1.30.0+k3s1'),
  [RKE2_LIST]: listReleases('v1.30.10+rke2r1', 'v1.30.9+rke2r1'),
};

test.each([
  [
    'files',
    /1\.31\.1\+k3s1\/k3s-armhf|1\.30\.0\+k3s2\/k3s-airgap-images-arm64|1\.30\.10\+rke2r1\/sha256sum-arm64|v1\.30\.10\/bin\/linux\/arm64\/kubelet|v0\.24\.0\/kind-darwin-arm64$|v3\.28\.2\/manifests|cilium-1\.15\.10/,
  ],
  [
    'images',
    /for-v1\.31\.1-k3s1|for-v1\.30\.0-k3s2|rancher\/cilium:v1\.30\.10|kube-proxy:v1\.30\.10|node:sha256:[cd]{64}|calico\/node:v3\.28\.2|cilium\/cilium:v1\.15\.10/,
  ],
])('in each table, a release that lacks one of its %s is left out', async (_, absent) => {
  const folder = makeTempDir(OLD_TABLES);
  expect((await refresh(folder, { answers: OLDER_RELEASES, absent }, '--write')).stderr).toBe('');
  expect({ ...(await loadCatalog(folder)) }).toMatchObject({
    KUBERNETES: [{ tag: 'v1.31.1' }, { tag: 'v1.30.9' }, { tag: 'v1.29.15' }],
    K3S_RELEASES: ['v1.31.0+k3s1', 'v1.30.0+k3s1', 'v1.29.9+k3s2'],
    RKE2_RELEASES: ['v1.30.9+rke2r1'],
    KIND_IMAGES: [{ kind: 'v0.23.0' }, { kind: 'v0.22.0' }],
    calico: [{ version: 'v3.28.1' }],
    cilium: [{ version: '1.15.9' }, { version: '1.14.2' }],
  });
});

test('a release whose packages are not out yet is left out', async () => {
  const folder = makeTempDir(OLD_TABLES);
  const absent =
    /deb kubelet arm64 1\.30\.10|rpm kubeadm x86_64 1\.29\.15|stable:\/v1\.31|rpm rke2-agent aarch64 1\.30\.10/;
  expect((await refresh(folder, { answers: OLDER_RELEASES, absent }, '--write')).stderr).toBe('');
  expect({ ...(await loadCatalog(folder)) }).toMatchObject({
    KUBERNETES: [{ tag: 'v1.30.9' }, { tag: 'v1.29.4' }],
    RKE2_RELEASES: ['v1.30.9+rke2r1'],
  });
});

test('pins that nothing can replace are all named, and nothing is written', async () => {
  const folder = makeTempDir(OLD_TABLES);
  const publishers = {
    answers: OLDER_RELEASES,
    private: /rke2-runtime/,
    absent:
      /sha256:b{64}|flannel-io\/flannel|hyperkube|production\/microos|v1\.7\.3\/rke_darwin|provider\.zip|v1\.29\.2\/bin\/darwin\/arm64\/kubectl$/,
    getChecksum: (path: string) => (path.includes('helm') ? digest('1') : undefined),
  };
  const { exitCode, stderr } = await refresh(folder, publishers, '--write');
  expect([exitCode, readAllFiles(folder)]).toEqual([1, OLD_TABLES]);
  expect(stderr.split('\n').filter((line) => line.startsWith('  '))).toEqual(
    [
      'RKE2_RELEASES: v1.30.9+rke2r1 lacks the image docker.io/rancher/rke2-runtime:v1.30.9-rke2r1',
      'KIND_IMAGES: v1.29.2 for kind v0.22.0 lacks the image kindest/node:v1.29.2@sha256:',
      'v1.7.3/rke_darwin-amd64',
      'the image rancher/hyperkube:v1.30.9-rancher1',
      'v1.7.5/provider.zip',
      `${digest('0')} in https://get.helm.sh/helm-v3.14.0-darwin-arm64.tar.gz.sha256sum`,
      'v1.29.2/bin/darwin/arm64/kubectl',
      'rancher-selinux in https://rpm.rancher.io/rancher/production/microos/noarch',
      'the image ghcr.io/flannel-io/flannel:v0.25.0',
    ].map((part) => expect.stringContaining(part)),
  );
});

const BINARY = '/github.com/k3s-io/k3s/releases/download/v1.31.1+k3s1/k3s';
const MANIFEST = '/registry-1.docker.io/v2/rancher/rke2-runtime/manifests/v1.30.10-rke2r1';
const BUSY = { status: 429, headers: { 'retry-after': '0' } };

test('a server that is busy for a moment is retried', async () => {
  const answers = { [BINARY]: [BUSY, { ...BUSY, status: 503 }, undefined] };
  const { stdout, asked } = await refresh(makeTempDir(OLD_TABLES), { answers });
  expect(stdout).toContain("K3S_RELEASES: 'v1.31.1+k3s1'");
  expect(asked.filter((path) => path === BINARY)).toHaveLength(3);
});

test.each<[string, Publishers['answers'][string], string]>([
  [
    KIND,
    { status: 403, headers: { 'x-ratelimit-remaining': '0' } },
    'the server returned 403, because its rate limit is used up',
  ],
  [BINARY, BUSY, 'the server returned 429'],
  [BINARY, 403, 'the server returned 403'],
  [BINARY, { dropsConnection: true }, 'other side closed'],
  [BINARY, { headers: { 'content-type': 'text/html' } }, 'the server returned a web page instead of the file'],
  [BINARY, { status: 302, headers: { location: 'k3s' } }, 'there are too many redirects'],
  [MANIFEST, 401, 'the server returned 401'],
  [MANIFEST, 200, 'the response did not come from a registry'],
  [KIND, JSON.stringify([release('v0.24.0', ['Images are listed elsewhere now.'])]), 'the format has changed'],
  [K3S, '<html>', 'JSON'],
  [`${WEBSITE}/eol.yaml`, 'branches: [{ release: "1.29" }]', 'the format has changed at "branches.0.endOfLifeDate"'],
  ['/dl.k8s.io/release/stable-1.30.txt', 'v1.31.1', 'the format has changed'],
])('when %s is broken, it is named and nothing is written', async (path, answer, cause) => {
  const folder = makeTempDir(OLD_TABLES);
  const { exitCode, stderr } = await refresh(folder, { answers: { [path]: answer } }, '--write');
  expect([exitCode, stderr.split('\n')]).toEqual([
    1,
    [expect.stringContaining(`${path.replace('+', '%2B')}: `), 'The catalog was not refreshed.'],
  ]);
  expect(stderr).toContain(cause);
  expect(readAllFiles(folder)).toEqual(OLD_TABLES);
});

test('in the real tables it changes the new rows and the date, and no other byte', async () => {
  const copy = makeTempDir();
  for (const name of ['src', 'templates']) cpSync(`${ROOT}/${name}`, `${copy}/${name}`, { recursive: true });
  const folder = `${copy}/src`;
  writeFiles(folder, {
    'catalog/kubernetes.ts': read(folder, 'catalog/kubernetes.ts').replace(/(?<=CATALOG_DATE = ')[^']*/, '2020-01-01'),
  });
  const [before, catalog] = [readAllFiles(folder), await loadCatalog(folder)];
  const bumpPatch = (version: string) => version.replace(/(?<=^v?\d+\.\d+\.)\d+/, '99');
  const [minor, k3s, rke2, kind] = ['KUBERNETES', 'K3S_RELEASES', 'RKE2_RELEASES', 'KIND_IMAGES'].map(
    (name) => catalog[name][0],
  );
  const charts = catalog.ADDONS.filter(({ installer }) => installer?.chart?.repository.startsWith('https:')).map(
    ({ name, installer, releases }) => ({
      ...installer.chart,
      file: `addons/${name}.ts`,
      version: releases.at(-1).version,
      pins: releases.map(({ version }) => version),
    }),
  );
  expect(charts.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['tigera-operator', 'cilium', 'traefik', 'ingress-nginx']),
  );
  const answers = {
    [`${WEBSITE}/schedule.yaml`]: `schedules: [{ release: 1.${minor.minor}, endOfLifeDate: ${minor.endOfLife} }]`,
    [`/dl.k8s.io/release/stable-1.${minor.minor}.txt`]: bumpPatch(minor.tag),
    [K3S]: channels({ 'v1.0': bumpPatch(k3s) }),
    [RKE2]: channels({ 'v1.0': bumpPatch(rke2) }),
    [KIND]: JSON.stringify([release('v0.99.0', [`- ${image(kind.tag, 'c')}`])]),
    ...Object.fromEntries(
      charts.map(({ name, repository, version, pins }) => [
        `${repository.slice(7).replace(/\/$/, '')}/index.yaml`,
        index(name, bumpPatch(version), ...pins) + entries('crd.projectcalico.org.v1', pins),
      ]),
    ),
  };
  const tags = [...catalog.KUBERNETES.map(({ tag }: { tag: string }) => tag), ...catalog.RKE2_RELEASES];
  const packaged = [bumpPatch(minor.tag), bumpPatch(rke2), ...tags];
  const checksums = { helm: catalog.HELM_CHECKSUMS, kind: catalog.KIND_CHECKSUMS, kubectl: catalog.KUBECTL_CHECKSUMS };
  const getChecksum = (path: string) => {
    const [tool = '', version = '', system, arch = ''] = [
      /helm|kind|kubectl|plugins/,
      /v\d+\.\d+\.\d+/,
      /linux|darwin/,
      /a(md|rm)64/,
    ].map((part) => part.exec(path)?.[0]);
    return tool === 'plugins'
      ? catalog.CNI_PLUGINS.sha256[arch]
      : checksums[tool as 'helm']?.[version]?.[`${system}-${arch}`];
  };
  expect((await refresh(folder, { answers, packaged, getChecksum }, '--write')).stderr).toBe('');

  const { CATALOG_DATE } = await loadCatalog(folder);
  const moved = (text: string, version: string) => text.replace(`'${version}'`, `'${bumpPatch(version)}'`);
  const newImage = `  { tag: '${kind.tag}', digest: '${digest('c')}', kind: 'v0.99.0' },\n`;
  expect(CATALOG_DATE > '2020-01-01').toBe(true);
  expect(readAllFiles(folder)).toEqual({
    ...before,
    'catalog/kubernetes.ts': moved(before['catalog/kubernetes.ts'], minor.tag).replace(
      "= '2020-01-01'",
      `= '${CATALOG_DATE}'`,
    ),
    'catalog/k3s.ts': moved(before['catalog/k3s.ts'], k3s),
    'catalog/rke2.ts': moved(before['catalog/rke2.ts'], rke2),
    'catalog/kind.ts': before['catalog/kind.ts'].replace(/^(?= {2}\{ tag)/m, newImage),
    ...Object.fromEntries(charts.map(({ file, version }) => [file, moved(before[file], version)])),
  });
});

test('a new add-on is refreshed from the chart repository that it installs from', async () => {
  const releases = table('RELEASES', addon('2.0.0'));
  const definition = `export const gate = {
  name: 'gate',
  releases: RELEASES,
  installer: {
    chart: { name: 'gate-chart', repository: 'https://charts.example.org/' },
    listDownloads: ({ version }) => ({ images: ['example/gate:' + version] }),
  },
};`;
  const folder = makeTempDir({
    ...OLD_TABLES,
    'addons/addons.ts': listAddons('gate'),
    'addons/gate.ts': releases + definition,
  });
  const answers = { '/charts.example.org/index.yaml': index('gate-chart', '2.0.2', '2.0.1', '2.0.0') };
  expect((await refresh(folder, { answers, absent: /gate:2\.0\.2/ }, '--write')).stderr).toBe('');
  expect(read(folder, 'addons/gate.ts')).toBe(releases.replace('2.0.0', '2.0.1') + definition);
});

test("nothing is written if an add-on's file lacks the table of its releases", async () => {
  const files = { ...OLD_TABLES, 'addons/nginx.ts': OLD_TABLES['addons/nginx.ts'].replaceAll('RELEASES', 'PINS') };
  const folder = makeTempDir(files);
  const { exitCode, stderr } = await refresh(folder, {}, '--write');
  expect([exitCode, readAllFiles(folder)]).toEqual([1, files]);
  expect(stderr).toContain('addons/nginx.ts has no table RELEASES');
});
