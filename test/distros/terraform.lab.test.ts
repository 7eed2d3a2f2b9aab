import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { RKE_RELEASES } from '../../src/catalog/rke.ts';
import { useComponent } from '../lab/component.ts';
import { getLabBinary } from '../lab/programs.ts';
import { applyWithProvider, readAsRke } from '../lab/terraform-provider.ts';
import { kubeusher } from '../support/cli.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';

const tofu = useComponent('OpenTofu', () => ({ path: getLabBinary('opentofu', 'tofu') }));
const runTofu = (cwd: string, args: string[], input = '') =>
  execa(tofu().path, args, { cwd, input, env: { TF_VAR_secrets: '{ HUB = "from a variable" }' } });

/** The provider cannot be downloaded here, so its resource becomes a local value, and each block in that a list. */
function replaceProvider(cwd: string) {
  const toValue = (body: string) =>
    body.replace(
      /^( +)(\w+) \{$([\s\S]*?)^\1\}/gm,
      (_, indent, name, inner) => `${name} = [{${toValue(inner)}${indent}}]`,
    );
  edit(join(cwd, 'main.tf'), (text) =>
    text
      .replace(/^(terraform|output "kubeconfig") \{[\s\S]*?^\}/gm, '')
      .replace(/^resource "rke_cluster" "cluster" \{([\s\S]*?)^\}/m, (_, body) => {
        return `locals {\n  arguments = {${toValue(body.replace(/^ *depends_on.*/m, ''))}}\n}`;
      }),
  );
  return async (expression: string) => {
    const { stdout } = await runTofu(cwd, ['console'], `base64encode(jsonencode(${expression}))`);
    return JSON.parse(Buffer.from(JSON.parse(stdout), 'base64').toString());
  };
}

async function generate(spec: object) {
  const cwd = makeTempDir({ 'kubeusher.yaml': stringify({ distro: 'rke', ...spec }) });
  expect((await kubeusher(cwd, ['generate', '--os', 'debian-13'])).exitCode).toBe(0);
  return cwd;
}

async function evaluate(spec: object) {
  const cwd = await generate(spec);
  await runTofu(cwd, ['fmt', '-check', 'main.tf']);
  const compute = replaceProvider(cwd);
  await runTofu(cwd, ['validate']);
  return compute;
}

/** Generates a folder for two nodes whose Docker is newer than any rke supports, to be read by rke and by Terraform. */
function prepareFolder(kubernetes: string, settings: object = {}) {
  const facts = buildHostFacts('debian-13', { engines: [buildEngine({ version: '28.5.1' })] });
  const plan = buildValidPlan({ distro: 'rke', kubernetes, workers: 1, podSecurity: 'privileged', ...settings }, facts);
  const cwd = makeTempDir(Object.fromEntries(plan.files.map(({ path, text }) => [path, text])));
  const provider = /^ +version = "(.*)"/m.exec(plan.text('main.tf'))?.[1] ?? '';
  const compute = replaceProvider(cwd);
  return {
    cwd,
    compute,
    warnings: plan.findings.filter(({ id, severity }) => id === 'rke-terraform-differs' && severity === 'warning'),
    editConfig: (change: (config) => object) =>
      edit(join(cwd, 'cluster.yml'), (text) => stringify(change(parse(text)))),
    withRke: () => readAsRke(plan.cluster.release.rke?.program ?? '', read(cwd, 'cluster.yml')),
    withTerraform: async (earlier?: object) => applyWithProvider(provider, await compute('local.arguments'), earlier),
  };
}

test.each(RKE_RELEASES.map(({ tag }) => tag))('main.tf builds %s as rke does, or generate warns', async (tag) => {
  const hasPolicies = /^v1\.(1\d|2[0-2])\./.test(tag);
  const folder = prepareFolder(tag, hasPolicies ? { podSecurity: 'baseline' } : {});
  expect(folder.withRke()).toMatchObject({
    ignore_docker_version: true,
    upgrade_strategy: { drain: true, node_drain_input: { delete_local_data: true } },
    ...(hasPolicies && { services: { 'kube-api': { pod_security_policy: true } } }),
  });
  if (folder.warnings.length === 0) expect(await folder.withTerraform()).toEqual(folder.withRke());
  else await expect(folder.withTerraform()).rejects.toThrow('kubernetes_version');
});

const ONE_FOR_EACH_PROVIDER = ['1.17', '1.21', '1.23', '1.26', '1.27', '1.31'];

test.each(ONE_FOR_EACH_PROVIDER)('main.tf for %s follows edits to cluster.yml', async (kubernetes) => {
  const folder = prepareFolder(kubernetes);
  const node_drain_input = { force: true, ignore_daemonsets: false, grace_period: 30, timeout: 600 };
  folder.editConfig((config) => ({
    ...config,
    ssh_agent_auth: true,
    ...(kubernetes !== '1.17' && { enable_cri_dockerd: true }),
    upgrade_strategy: { max_unavailable_worker: '30%', max_unavailable_controlplane: 2, drain: true, node_drain_input },
  }));
  const earlier = await folder.withTerraform();
  expect(earlier).toEqual(folder.withRke());

  folder.editConfig(({ ssh_agent_auth, enable_cri_dockerd, ignore_docker_version, upgrade_strategy, ...rest }) => rest);
  expect(await folder.withTerraform(earlier)).toEqual(folder.withRke());
});

test.each([
  ['ingress.extra_envs', { ingress: { extra_envs: [{ name: 'TZ', value: 'UTC' }] } }],
  ['ingress.extra_volumes', { ingress: { extra_volumes: [{ name: 'cache', emptyDir: { medium: 'Memory' } }] } }],
  ['ingress.extra_volume_mounts', { ingress: { extra_volume_mounts: [{ name: 'cache', mountPath: '/cache' }] } }],
  ['network.update_strategy.rollingUpdate', { network: { update_strategy: { rollingUpdate: { maxUnavailable: 2 } } } }],
  ['dns.update_strategy.rollingUpdate', { dns: { update_strategy: { rollingUpdate: { maxSurge: '20%' } } } }],
  ['upgrade_strategy.node_drain_input.timeout', { upgrade_strategy: { node_drain_input: { timeout: 0 } } }],
  [undefined, { network: { update_strategy: { strategy: 'OnDelete' } }, ingress: { extra_envs: [] } }],
])('generate warns of %s exactly if the provider cannot carry it', async (key, config) => {
  const folder = prepareFolder('1.31', { config });
  const built = await folder.withTerraform().catch((error) => error);
  if (key === undefined) expect(built).toEqual(folder.withRke());
  else expect(built).not.toEqual(folder.withRke());
  expect(folder.warnings.map(({ message }) => message)).toEqual(key ? [expect.stringContaining(key)] : []);
});

test.each([
  ['extra_envs', 'ingress:\n', '  extra_envs: [{ name: TZ, value: UTC }]\n'],
  ['admission_configuration', '  kube-api:\n', '    admission_configuration: { kind: AdmissionConfiguration }\n'],
])('generate warns of %s in an edited cluster.yml', async (key, parent, line) => {
  const cwd = await generate({ kubernetes: '1.31', podSecurity: 'privileged' });
  edit(join(cwd, 'cluster.yml'), (text) => text.replace(parent, parent + line));
  const { findings } = JSON.parse((await kubeusher(cwd, ['generate', '--json'])).stdout);
  expect(findings).toContainEqual(
    expect.objectContaining({
      id: 'rke-terraform-differs',
      severity: 'warning',
      message: expect.stringContaining(key),
      file: expect.stringContaining('cluster.yml'),
    }),
  );
});

test('a changed manifest changes an argument, so that Terraform runs rke again', async () => {
  const { cwd, compute } = prepareFolder('1.22', { podSecurity: 'baseline' });
  const before = await compute('local.arguments');
  edit(join(cwd, 'manifests/10-pod-security-policies.yaml'), (text) => text.replace('hostPID: true', 'hostPID: false'));
  expect(await compute('local.arguments')).not.toEqual(before);
});

test.each(['1.23', '1.31'])(
  'main.tf for %s gives the API server its Pod Security config as a file',
  async (kubernetes) => {
    const apiSettings = { extra_args: { 'audit-log-maxage': '9' }, extra_binds: ['/srv/a:/a'] };
    const compute = await evaluate({
      kubernetes,
      podSecurity: 'baseline',
      config: { services: { 'kube-api': apiSettings } },
    });
    const built = applyWithProvider(kubernetes === '1.23' ? '1.4.3' : '1.7.5', await compute('local.arguments'));
    const api = built.services['kube-api'];
    const file = api.extra_args['admission-control-config-file'];
    expect(api).toMatchObject({
      extra_args: apiSettings.extra_args,
      extra_binds: ['/srv/a:/a', `${file}:${file}:ro,z`],
    });
    expect(await compute('local.admission_file')).toBe(file);
    expect(parse(await compute('local.admission')).plugins[0]).toMatchObject({
      name: 'PodSecurity',
      configuration: { defaults: { enforce: 'baseline' } },
    });
    expect(built.kubernetes_version).toContain(`v${kubernetes}.`);
  },
);

test.each(['privileged', 'baseline'])(
  'main.tf fills in the secrets of cluster.yml at the level %s',
  async (podSecurity) => {
    const registries = [
      { url: 'a.example.com', password: 'a "b" \\ $1 <c>\nd' },
      { url: 'b.example.com', password: '$(secretVariable:HUB)' },
    ];
    const compute = await evaluate({ kubernetes: '1.31', podSecurity, config: { private_registries: registries } });
    expect(parse(await compute('local.arguments.cluster_yaml')).private_registries).toEqual([
      registries[0],
      { ...registries[1], password: 'from a variable' },
    ]);
  },
);
