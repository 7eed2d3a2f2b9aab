import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PRESETS } from '../../src/spec/presets.ts';
import { listCodeBlocks } from '../docs/support.ts';
import { useComponent } from '../lab/component.ts';
import { DEBIAN, getLabBinary } from '../lab/programs.ts';
import { generateForExport, listNodes, SETUP_SCRIPT, unpackFiles } from '../support/exports.ts';
import { makeTempDir, read } from '../support/folders.ts';

const tools = useComponent('the validators', () => {
  if (!existsSync(join(DEBIAN, '.complete'))) throw new Error("Debian's cloud-init and ignition are not unpacked");
  return { shellcheck: getLabBinary('tools', 'shellcheck'), kubeadm: getLabBinary('kubernetes-1.34.3', 'kubeadm') };
});

/** Returns all that the validator says against the files, which is nothing for good ones. */
async function validate(format: string, texts: string[]) {
  const names = texts.map((_, index) => `file-${index}`);
  const cwd = makeTempDir(Object.fromEntries(names.map((name, index) => [name, texts[index]])));
  const env = { PYTHONPATH: join(DEBIAN, 'usr/lib/python3/dist-packages'), PYTHONDONTWRITEBYTECODE: '1' };
  const commands = {
    script: [[tools().shellcheck, ...names]],
    ignition: names.map((name) => [join(DEBIAN, 'usr/bin/ignition-validate'), name]),
    'cloud-init': names.map((name) => [
      '/usr/bin/python3',
      join(DEBIAN, 'usr/bin/cloud-init'),
      'schema',
      '--config-file',
      name,
    ]),
  }[format];
  const problems: string[] = [];
  for (const [program, ...args] of commands) {
    const { all, failed } = await execa(program, args, { cwd, env, all: true, reject: false });
    problems.push(failed ? `failed: ${all}` : all.replace(/^Valid (cloud-config|schema).*$/m, '').trim());
  }
  return problems.filter(Boolean);
}

async function expectValidExports(spec, files = {}, options = {}) {
  const cluster = await generateForExport(spec, files);
  const { nodes } = parse(read(cluster.folder, 'kubeusher.yaml'));
  const servers = nodes.filter(({ role }) => role === 'control-plane');
  const variants = [
    [nodes[0].name, { tokenFile: cluster.tokenFile }],
    [nodes.at(-1).name, { tokenCommand: `vault kv get -field=token "secret/\${CLUSTER:-it's}"` }],
    [undefined, { role: 'worker' }],
    ...(servers.length > 1 ? [[nodes[0].name, { join: true }]] : []),
  ];
  const exportAll = (format: string) =>
    Promise.all(variants.map(([node, flags]) => cluster.export(node, { ...flags, ...options, format })));
  for (const format of ['script', 'cloud-init', 'ignition']) {
    const exports = await exportAll(format);
    expect(
      await validate(
        format,
        exports.map(({ text }) => text),
      ),
    ).toEqual([]);
    if (format === 'ignition')
      expect(
        await validate(
          'script',
          exports.map(({ script }) => script),
        ),
      ).toEqual([]);
  }
}

const ON_MACHINES = PRESETS.map(({ id, text }) => ({ id, ...parse(text) })).filter(({ distro }) =>
  /^(k3s|rke2|kubeadm)$/.test(distro),
);

test.for(ON_MACHINES.flatMap((preset) => ['rocky-9', 'fedora-coreos', undefined].map((os) => ({ ...preset, os }))))(
  'the real validators accept the exports of $id on $os',
  async ({ id: _, os, nodes = [{ name: 'a' }], ...spec }) => {
    await expectValidExports({
      ...spec,
      nodes: nodes.map((node, index) => ({ ...node, os, address: `192.0.2.${index + 11}` })),
    });
  },
);

test.each(['ubuntu-24.04', 'rocky-9'])('they accept kubeadm on %s with all that a spec can add', async (os) => {
  const nodes = listNodes(os).map((node) => ({ ...node, labels: { zone: 'a' } }));
  await expectValidExports(
    {
      distro: 'kubeadm',
      cni: 'calico',
      ingress: 'traefik',
      nodes,
      api: { vip: '192.0.2.100' },
      network: { nodeCidr: '192.0.2.0/24' },
      addons: { 'metrics-server': {}, 'local-path': {} },
      proxy: { url: 'http://proxy.example.com:3128', credentials: { variable: 'PROXY' } },
      mirrors: { 'docker.io': { url: 'https://mirror.example.com', credentials: { variable: 'MIRROR' } } },
      manifests: ["it's $(odd).yaml"],
      files: [{ from: 'motd', to: "/etc/it's $HOME" }],
    },
    { "it's $(odd).yaml": '', motd: '  no: "line $end"' },
    { secretCommand: 'get "$1"' },
  );
});

test('each validator refuses a mistake', async () => {
  const cluster = await generateForExport({ distro: 'k3s', nodes: listNodes('rocky-9', 1, 0) });
  const mistakes = {
    script: ['"$home/setup.sh"', '$1'],
    'cloud-init': ['permissions:', 'permission:'],
    ignition: ['"/etc/', '"etc/'],
  };
  for (const [format, [right, wrong]] of Object.entries(mistakes)) {
    const { text } = await cluster.export('cp1', { format });
    expect(await validate(format, [text.replaceAll(right, () => wrong)]), format).toEqual([
      expect.stringMatching(/^failed/),
    ]);
  }
});

test("kubeadm accepts a joining node's config, with and without the hash of the CA", async () => {
  const cluster = await generateForExport({ distro: 'kubeadm', kubernetes: '1.34', nodes: listNodes('ubuntu-24.04') });
  for (const node of ['cp2', 'w1']) {
    const { text } = (await cluster.export(node)).files['/etc/kubeusher/kubeadm-join.yaml'];
    const cwd = makeTempDir({ pinned: text, unpinned: text.replace(/.*- sha256:0+\n/, '') });
    expect(read(cwd, 'unpinned')).not.toContain('sha256');
    for (const name of ['pinned', 'unpinned'])
      expect((await execa(tools().kubeadm, ['config', 'validate', '--config', name], { cwd })).stdout).toBe('ok');
  }
});

test.each(['rocky-9', 'ubuntu-24.04', 'sles-15', undefined])(
  "a hardened node's cloud-init fits EC2 on %s",
  async (os) => {
    const { text } = PRESETS.find(({ id }) => id === 'rke2-hardened');
    const nodes = listNodes().map((node) => ({ ...node, os }));
    const cluster = await generateForExport({
      ...parse(text),
      nodes,
      api: { vip: '192.0.2.100' },
      network: { nodeCidr: '192.0.2.0/24' },
    });
    for (const { name } of nodes)
      expect((await cluster.export(name, { tokenFile: cluster.tokenFile })).text.length, name).toBeLessThan(16_000);
  },
);

test.each(['rocky-9', 'ubuntu-24.04'])(
  "kubeadm's first node on %s fits EC2 once it is compressed, as the guide says",
  async (os) => {
    const cluster = await generateForExport({ distro: 'kubeadm', podSecurity: 'restricted', nodes: listNodes(os) });
    const { text, ids } = await cluster.export('cp1', { tokenFile: cluster.tokenFile });
    expect(ids.includes('export-too-large')).toBe(text.length > 16_384);
    expect(gzipSync(text).length).toBeLessThan(16_000);
  },
);

test("the guide's Terraform passes an export on unchanged, which templatefile cannot", async () => {
  const cluster = await generateForExport({ distro: 'rke2', nodes: listNodes() });
  const { text: script } = await cluster.export('cp1', { format: 'script' });
  const { text } = await cluster.export('cp1');
  const [{ text: example }] = listCodeBlocks('docs/export.md').filter(({ language }) => language === 'hcl');
  // The provider cannot be downloaded here, so the resource's arguments become the input of a built-in one.
  const main = example.replace(
    /resource "aws_instance" (".*") \{\n(.*for_each.*\n)([\s\S]*?)\n\}/,
    'resource "terraform_data" $1 {\n$2input = {\n$3\n}\n}',
  );
  const cwd = makeTempDir({ 'main.tf': main, 'user-data/a.yaml': text, 'user-data/b.yaml': script });
  const env = { TF_VAR_ami: 'a', TF_VAR_subnet: 'b', TF_VAR_profile: 'c', CHECKPOINT_DISABLE: '1' };
  const tofu = (args: string[], input = '') =>
    execa(getLabBinary('opentofu', 'tofu'), args, { cwd, env, input, reject: false });
  expect(await tofu(['apply', '-auto-approve', '-no-color'])).toMatchObject({ exitCode: 0 });
  const { instances } = JSON.parse(read(cwd, 'terraform.tfstate')).resources[0];
  const sent = instances.map(({ attributes }) => attributes.input.value.user_data);
  expect(sent).toEqual([text, script]);
  expect(unpackFiles(sent[0])[SETUP_SCRIPT].text).toContain('${');
  expect((await tofu(['console'], 'templatefile("user-data/b.yaml", {})')).failed).toBe(true);
});
