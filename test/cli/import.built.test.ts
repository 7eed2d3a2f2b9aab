import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import type { Finding } from '../../src/model/finding.ts';
import type { Spec } from '../../src/model/spec.ts';
import { type ImportOptions, importSpec } from '../../src/operations/import.ts';
import { surveyFolder } from '../../src/operations/survey.ts';
import { reportImport } from '../../src/ui/reports/import.ts';
import { BIN, kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { getSharedPath } from '../support/shared-data.ts';

const K3S = 'write-kubeconfig-mode: 0644\ncluster-init: true\ntoken: hunter2\n';

async function runImport(file: string, flags: ImportOptions) {
  const report = reportImport(importSpec(file, flags));
  return { ...report, data: report.data as { findings: Finding[]; folder: string; file: string; spec: Spec } };
}

async function generateAndParse(folder: string, file: string) {
  const { exitCode, json } = await kubeusher(folder, ['generate', '--os', 'ubuntu-24.04', '--json']);
  expect(json.findings.filter(({ severity }: Finding) => severity === 'error')).toEqual([]);
  expect(exitCode).toBe(0);
  return parse(read(folder, file));
}

it('writes the spec, and puts the token in a file that git ignores', async () => {
  const folder = makeTempDir({ 'config.yaml': K3S, 'out/.gitignore': 'mine' });
  const output = join(folder, 'out');
  const report = await runImport(join(folder, 'config.yaml'), { output });
  expect(report).toMatchObject({ exitCode: 0, data: { folder: output, file: join(output, 'kubeusher.yaml') } });
  expect(report.lines.at(-1)?.text).toContain(`generate -f ${report.data.file}`);
  expect(parse(read(report.data.file))).toEqual(report.data.spec);
  expect(JSON.stringify(report)).not.toContain('hunter2');
  expect(read(output, '.kubeusher/local/token')).toBe('hunter2\n');
  expect(statSync(join(output, '.kubeusher/local/token')).mode & 0o777).toBe(0o600);
  expect(read(output, '.gitignore')).toBe('mine\n.kubeusher/local/\n');
  expect(await generateAndParse(output, 'nodes/control-plane-1/config.yaml')).toMatchObject({
    'write-kubeconfig-mode': '0644',
  });
});

it('reads CRLF, a byte order mark and UTF-16 like a clean file, and runs twice', async () => {
  const windows = `\ufeff${K3S.replaceAll('\n', '\r\n')}`;
  const folder = makeTempDir({ a: K3S, b: windows, c: Buffer.from(windows, 'utf16le') });
  const output = join(folder, 'out');
  const { data } = await runImport(join(folder, 'a'), { output });
  for (const name of ['b', 'c']) expect((await runImport(join(folder, name), { output })).data.spec).toEqual(data.spec);
});

it('writes nothing where another spec exists', async () => {
  const files = { 'config.yaml': K3S, 'kubeusher.yaml': 'distro: kind\n' };
  const folder = makeTempDir(files);
  await expect(runImport(join(folder, 'config.yaml'), { output: folder })).rejects.toMatchObject({ id: 'file-exists' });
  expect(readAllFiles(folder)).toEqual(files);
});

it('lets a setting override the remedy that contradicts it', async () => {
  const folder = makeTempDir({ 'source.yaml': 'selinux: false\n' });
  const { exitCode, data } = await runImport(join(folder, 'source.yaml'), { distro: 'k3s', output: folder });
  expect(exitCode).toBe(0);
  expect(data.spec.skip).toHaveLength(1);
  expect(await generateAndParse(folder, 'nodes/control-plane-1/config.yaml')).toMatchObject({ selinux: false });
});

it('exits 1 for settings that cannot work', async () => {
  const folder = makeTempDir({ 'source.yaml': 'cluster-cidr: 10.43.0.0/16\n' });
  const report = await runImport(join(folder, 'source.yaml'), { distro: 'k3s', output: folder });
  expect(report).toMatchObject({ exitCode: 1, problems: [{ id: 'network-overlap' }] });
});

it('regenerates the RKE sample, and converts it to RKE2', async (context) => {
  const file = getSharedPath(context, 'cases/rke-cluster.yml');
  const [rke, rke2] = [makeTempDir(), makeTempDir()];
  const source = parse(read(file));
  await runImport(file, { output: rke });
  expect(await generateAndParse(rke, 'cluster.yml')).toMatchObject(source);
  await runImport(file, { output: rke2, distro: 'rke2' });
  expect(await generateAndParse(rke2, `nodes/${source.nodes[0].address}/config.yaml`)).toMatchObject({
    'cluster-cidr': source.services['kube-controller'].cluster_cidr,
    'kube-controller-manager-arg': [expect.stringContaining('flex-volume-plugin-dir=')],
  });
});

it('regenerates the kind sample, with policies for its PSP admission', async (context) => {
  const file = getSharedPath(context, 'cases/kind-v1alpha3.yaml');
  const output = makeTempDir();
  const source = parse(read(file));
  await runImport(file, { output });
  const config = await generateAndParse(output, 'kind.yaml');
  expect(config.nodes).toMatchObject(source.nodes);
  const patches = source.kubeadmConfigPatches.map((text: string) => ({
    ...parse(text),
    apiVersion: undefined,
    metadata: undefined,
  }));
  expect(config.kubeadmConfigPatches.map((text: string) => parse(text))).toEqual(patches);
  expect(read(output, 'manifests/10-pod-security-policies.yaml')).toContain('PodSecurityPolicy');
});

it.each([
  ['an RKE config', 'nodes:\n- { address: 192.0.2.1, role: [controlplane] }\ningress: { provider: nginx }\n'],
  ['a kind config', 'kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n'],
  ['a k3s config', 'write-kubeconfig-mode: "0644"\nflannel-backend: host-gw\n'],
])('-f with %s says so, and names the import command', async (format, text) => {
  const { exitCode, stderr } = await kubeusher(makeTempDir({ 'c.yml': text }), ['generate', '-f', 'c.yml']);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(new RegExp(`This is ${format}[^]* import c\\.yml$`))]);
});

it.each([
  ['k3s', '\ufeffcurl -sfL https://get.k3s.io | sh -s - \\\r\n --token hunter2\r\n'],
  ['rke', 'resource "rke_cluster" "a" {\n nodes {\n address = "a"\n role = ["controlplane", "etcd"]\n }\n}'],
])('reads the source of a %s spec from stdin', async (distro, input) => {
  const cwd = makeTempDir();
  const { stdout } = await execa(process.execPath, [BIN, 'import', '-', '--json'], { cwd, input });
  expect(JSON.parse(stdout)).toMatchObject({ folder: distro, spec: { distro } });
  expect(stdout).not.toContain('hunter2');
  expect((await kubeusher(cwd, ['generate', '-f', distro])).exitCode).toBe(0);
});

it.each([
  ['main.tf', 'resource "rke_cluster" "a" {}', 'terraform'],
  ['other.tf', 'resource "aws_instance" "a" {}', undefined],
  ['terraform.tfstate', '{"terraform_version": "1.5.7", "resources": [{"type": "rke_cluster"}]}', 'state'],
  ['install.sh', '#!/bin/sh\ncurl -sfL https://get.k3s.io | sh -', 'script'],
  ['notes.sh', '# curl -sfL https://get.k3s.io | sh -\nls', undefined],
  ['play.yml', '- shell: curl -sfL https://get.k3s.io | sh -', undefined],
  ['k3d.yaml', 'apiVersion: k3d.io/v1alpha5\nkind: Simple', 'k3d'],
  ['init.yaml', 'apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration', 'kubeadm'],
])("the wizard's survey takes %s for what it is", (name, text, format) => {
  expect(surveyFolder(makeTempDir({ [name]: text })).configs[0]?.format).toBe(format);
});

it.each([
  ['main.tf', 'resource "rke_cluster" "a" {\n  nodes {\n    labels = { a: "b" }\n  }\n}', "Terraform's rke_cluster"],
  ['k.yaml', 'apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\n---\nkind: Other', 'a kubeadm config'],
])('-f %s points to import', async (name, text, format) => {
  const { json } = await kubeusher(makeTempDir({ [name]: text }), ['generate', '-f', name, '--json']);
  expect(json.findings).toMatchObject([{ message: `This is ${format}, and not a spec.` }]);
});
