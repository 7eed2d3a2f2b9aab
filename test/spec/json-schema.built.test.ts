import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ADDONS } from '../../src/addons/addons.ts';
import { formatEditorSchema } from '../../src/engine/folder/editor-schema.ts';
import { makeKeyDocs } from '../../src/spec/key-docs.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir, read, writeFiles } from '../support/folders.ts';

const schema = JSON.parse(formatEditorSchema());
const compileValidator = (jsonSchema: object) => new Ajv({ strict: true, allowUnionTypes: true }).compile(jsonSchema);
const isValid = compileValidator(schema);

function listDescribedPaths(node: typeof schema, path = ''): string[] {
  const children = [
    ...Object.entries(node.properties ?? {}).map(([key, child]) => [path ? `${path}.${key}` : key, child]),
    ...(node.items ? [[`${path}[]`, node.items]] : []),
    ...(node.additionalProperties ? [[`${path}.*`, node.additionalProperties]] : []),
  ];
  return children.flatMap(([at, child]) => [...(at.endsWith('[]') ? [] : [at]), ...listDescribedPaths(child, at)]);
}

function isParsed(text: string) {
  try {
    return parseSpec(text, 'spec', ADDONS) !== undefined;
  } catch {
    return false;
  }
}

test('the key docs describe exactly the keys of the spec, in the same order', () => {
  expect(Object.keys(makeKeyDocs(ADDONS))).toEqual(listDescribedPaths(schema));
});

test.each([
  ['kubernetes: 1.30', true],
  ['name: 42', true],
  ['proxy: http://proxy.example.com:3128', true],
  ['proxy: { url: "http://p:1", credentials: { variable: P }, noProxy: [.example.com] }', true],
  ['mirrors: { docker.io: "https://m", quay.io: { url: "https://m/q", credentials: { file: f } } }', true],
  ['nodes: [{ role: worker, os: rocky-8.10, config: { any: [thing] } }]', true],
  ['skip: [swap-on]', true],
  ['network: { podCidr: [10.42.0.0/16, "fd00:42::/56"], serviceCidr: 10.43.0.0/16 }', true],
  ['addons: { hello: null, metallb: { addresses: [192.0.2.200/30], values: { a: 1 } } }', true],
  ['addons: { metalb: {} }', false],
  ['version: 2', false],
  ['cin: flannel', false],
  ['cni: weave', false],
  ['nodes: [{ role: boss }]', false],
  ['nodes: [{ adress: 192.0.2.1 }]', false],
  ['nodes: { name: a }', false],
  ['manifests: apps/', false],
  ['config: [a]', false],
  ['network: 10.0.0.0/16', false],
  ['proxy: { noProxy: [a] }', false],
  ['proxy: { url: "http://p:1", credentials: "user:password" }', false],
  ['mirrors: { docker.io: { url: "https://m", password: x } }', false],
])('the schema and the parser agree on %s', (line, isAccepted) => {
  const text = `distro: k3s\n${line}\n`;
  expect([isValid(parse(text)), isParsed(text)]).toEqual([isAccepted, isAccepted]);
});

test('every choice that the schema offers is accepted by the parser, and every preset is valid', () => {
  const inLists = {
    'nodes[].role': (role) => `nodes: [role: ${role}]`,
    'files[].role': (role) => `files: [{ from: a, to: /a, role: ${role} }]`,
    'charts[].podSecurity': (level) => `charts: [{ name: a, chart: ./a, podSecurity: ${level} }]`,
  };
  const choices = Object.entries(makeKeyDocs(ADDONS)).flatMap(([path, doc]) =>
    (doc.choices ?? []).map((choice) => inLists[path]?.(choice) ?? `${path}: ${choice}`),
  );
  expect(choices).toContain('cni: cilium');
  expect(choices.filter((text) => !isParsed(text))).toEqual([]);
  expect(PRESETS.filter(({ text }) => !isValid(parse(text)))).toEqual([]);
});

function expectEditorsToAccept(folder: string) {
  const text = read(folder, 'kubeusher.yaml');
  const modelines = [...text.matchAll(/^# yaml-language-server: \$schema=(.*)$/gm)];
  expect(modelines).toHaveLength(1);
  expect(compileValidator(JSON.parse(read(folder, modelines[0][1])))(parse(text))).toBe(true);
}

test('a generated spec points editors to a schema beside it, which is renewed without a conflict', async () => {
  const cwd = makeTempDir();
  await kubeusher(cwd, ['generate', '--preset', 'k3s-ha', '--os', 'rocky-9']);
  expectEditorsToAccept(join(cwd, 'k3s-ha'));
  writeFiles(cwd, { 'k3s-ha/.kubeusher/schema.json': '{ "not": {} }' });
  expect((await kubeusher(cwd, ['generate', '-f', 'k3s-ha', '--cni', 'calico'])).exitCode).toBe(0);
  expectEditorsToAccept(join(cwd, 'k3s-ha'));
});

test('a hand-written spec gets the schema comment once, and not again after the user removes it', async () => {
  const cwd = makeTempDir({ 'kubeusher.yaml': '# Ours\ndistro: k3s\n' });
  await kubeusher(cwd, ['generate', '--os', 'rocky-9']);
  expectEditorsToAccept(cwd);
  expect(read(cwd, 'kubeusher.yaml')).toMatch(/^# yaml-language-server.*\n\n# Ours\ndistro: k3s\n/);
  writeFiles(cwd, { 'kubeusher.yaml': read(cwd, 'kubeusher.yaml').replace(/# yaml-language.*/, '') });
  await kubeusher(cwd, ['generate', '--cni', 'calico']);
  expect(read(cwd, 'kubeusher.yaml')).not.toContain('yaml-language');
});
