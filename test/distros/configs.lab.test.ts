import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Facts } from '../../src/model/facts.ts';
import { isMap, type Spec } from '../../src/model/spec.ts';
import { useComponent } from '../lab/component.ts';
import { useKind } from '../lab/kind.ts';
import { getLabBinary, type LabMinor, MINORS } from '../lab/programs.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { buildValidPlan, parseYamlDocuments, type TestSpec } from '../support/plans.ts';

const LAB_MINORS = [20, 25, 34] as const;
const TRICKY_HOST = buildHostFacts('fedora-coreos', { swapMiB: 2048 });
const NODES: Spec['nodes'] = ['a', 'b', 'c', 'd'].map((name, index) => ({
  name,
  role: index < 3 ? 'control-plane' : 'worker',
  address: `192.0.2.${index + 1}`,
}));

const DUAL_STACK = { podCidr: ['10.42.0.0/16', 'fd00:42::/56'], serviceCidr: ['10.43.0.0/16', 'fd00:43::/112'] };

const writeFolder = ({ files }: ReturnType<typeof buildValidPlan>) =>
  makeTempDir(Object.fromEntries(files.map(({ path, text }) => [path, text])));

/** Lists kubeadm's errors. In releases without `config validate`, `config migrate` reads and checks every document. */
async function listKubeadmErrors(minor: LabMinor, text: string) {
  const file = join(makeTempDir({ 'config.yaml': text }), 'config.yaml');
  const args = minor >= 28 ? ['config', 'validate', '--config', file] : ['config', 'migrate', '--old-config', file];
  const { failed, stderr } = await execa(getLabBinary(MINORS[minor], 'kubeadm'), args, { reject: false });
  return stderr.split('\n').filter((line) => failed || /strict|unknown|unmarshal|invalid/i.test(line));
}

describe('real kubeadm', () => {
  useComponent('kubeadm', () => ({ path: getLabBinary(MINORS[34], 'kubeadm') }));

  test.each(LAB_MINORS)('1.%i rejects a misspelled key, which shows that it checks the config', async (minor) => {
    const text = buildValidPlan({ distro: 'kubeadm', kubernetes: `1.${minor}`, nodes: NODES }).text(
      'nodes/a/kubeadm.yaml',
    );
    expect((await listKubeadmErrors(minor, text.replace('podSubnet', 'podSubnett'))).join()).toContain('podSubnett');
  });

  test.each(LAB_MINORS)('1.%i accepts the config of every node', async (minor) => {
    const config = {
      ClusterConfiguration: {
        apiServer: { extraArgs: { 'audit-log-maxage': 30, profiling: false } },
        scheduler: { extraArgs: [{ name: 'v', value: '2' }] },
      },
      KubeletConfiguration: { maxPods: 60 },
      KubeProxyConfiguration: { mode: 'iptables' },
    };
    const api = { endpoint: 'k8s.example.com', sans: ['192.0.2.100'] };
    const plans = [
      buildValidPlan(
        {
          distro: 'kubeadm',
          kubernetes: `1.${minor}`,
          podSecurity: 'restricted',
          nodes: NODES,
          api,
          config,
          artifacts: 'downloads',
        },
        TRICKY_HOST,
      ),
      buildValidPlan({ distro: 'kubeadm', kubernetes: `1.${minor}`, cni: 'bridge', nodes: NODES.slice(0, 1) }),
    ];
    const texts = plans.flatMap(({ files }) => files.filter(({ path }) => path.endsWith('kubeadm.yaml')));
    expect(texts).toHaveLength(5);
    for (const { text } of texts) expect(await listKubeadmErrors(minor, text)).toEqual([]);
  });

  test.each([25, 34] as const)(
    '1.%i accepts a dual-stack cluster with a shared address, and checks its ranges',
    async (minor) => {
      const facts = buildHostFacts('debian-12');
      facts.network.ipv6 = {
        enabled: true,
        addresses: [{ address: 'fd12::1', prefix: 64, device: 'eth0', static: true }],
        advertisedOn: [],
      };
      const spec = {
        distro: 'kubeadm',
        kubernetes: `1.${minor}`,
        nodes: NODES,
        api: { vip: '192.0.2.100' },
        network: DUAL_STACK,
      } as const;
      const texts = NODES.map(({ name }) => buildValidPlan(spec, facts).text(`nodes/${name}/kubeadm.yaml`));
      for (const [index, text] of texts.entries()) {
        expect(text).toContain(`192.0.2.${index + 1},fd12::1`);
        expect(await listKubeadmErrors(minor, text)).toEqual([]);
      }
      // The spec's limits for the pod range are kubeadm's.
      for (const [pods, services, isAccepted] of [
        [48, 108, true],
        [64, 123, true],
        [47, 112, false],
        [65, 112, false],
      ]) {
        const changed = texts[0].replace('::/56', `::/${pods}`).replace('::/112', `::/${services}`);
        const errors = await listKubeadmErrors(minor, changed);
        expect(errors.length === 0, `${pods} ${services}`).toBe(isAccepted);
      }
    },
  );

  /** Applies a JSON merge patch (RFC 7386), as kind does. */
  const mergePatch = (base: unknown, patch: unknown): unknown =>
    isMap(base) && isMap(patch)
      ? {
          ...base,
          ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, mergePatch(base[key], value)])),
        }
      : patch;

  test.each(LAB_MINORS)("1.%i accepts kind's patches once they are merged", async (minor) => {
    const result = buildValidPlan({
      distro: 'kind',
      kubernetes: `1.${minor}`,
      podSecurity: 'restricted',
      api: { sans: ['dev.example.com'] },
    });
    // The kubelet's patch is for 1.35 and later, whose kubeadm the lab lacks. The field exists since 1.31.
    const onCgroupV1 = buildValidPlan({ distro: 'kind', kubernetes: '1.35' }, buildHostFacts('rocky-8'));
    const patches = [result, ...(minor >= 31 ? [onCgroupV1] : [])]
      .flatMap(({ yaml }) => yaml('kind.yaml').kubeadmConfigPatches)
      .flatMap(parseYamlDocuments);
    const apiVersion = `kubeadm.k8s.io/${minor >= 23 ? 'v1beta3' : 'v1beta2'}`;
    const kindDefaults = [
      { apiVersion, kind: 'InitConfiguration', localAPIEndpoint: { advertiseAddress: '192.0.2.1' } },
      {
        apiVersion,
        kind: 'ClusterConfiguration',
        kubernetesVersion: result.cluster.release.tag,
        apiServer: { certSANs: ['localhost'], extraArgs: { 'runtime-config': '' } },
      },
      { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration', failSwapOn: false },
    ];
    expect(
      patches.every((patch) => patch.apiVersion === undefined && kindDefaults.some(({ kind }) => kind === patch.kind)),
    ).toBe(true);
    const text = kindDefaults
      .map((document) => stringify(patches.filter(({ kind }) => kind === document.kind).reduce(mergePatch, document)))
      .join('---\n');
    expect(text).toMatch(/admission-control-config-file|PodSecurityPolicy/);
    expect(await listKubeadmErrors(minor, text)).toEqual([]);
  });
});

describe('real kind', () => {
  const create = useKind();

  test('rejects an unknown key, which shows that it checks the config', async () => {
    const text = buildValidPlan({ distro: 'kind' }).text('kind.yaml');
    expect(await create(makeTempDir({ 'kind.yaml': text.replace('podSubnet', 'podSubnett') }))).toContain(
      'unable to decode config',
    );
  });

  test('rejects two ranges without ipFamily, which shows that it checks them', async () => {
    const text = buildValidPlan({ distro: 'kind', network: DUAL_STACK }).text('kind.yaml');
    expect(await create(makeTempDir({ 'kind.yaml': text.replace('ipFamily: dual', 'ipFamily: ipv4') }))).toContain(
      'only one CIDR allowed',
    );
  });

  test.each<TestSpec>([
    { distro: 'kind' },
    { distro: 'kind', network: DUAL_STACK, workers: 1 },
    { distro: 'kind', network: DUAL_STACK, cni: 'none' },
    { distro: 'kind', ingress: 'traefik', addons: { registry: {}, hello: {} }, mounts: [{ name: 'src', path: 'src' }] },
    { distro: 'kind', mirrors: { 'docker.io': { url: 'https://mirror.example.com' } } },
    { distro: 'kind', kubernetes: '1.15', podSecurity: 'restricted', workers: 3 },
    { distro: 'kind', kubernetes: '1.25', podSecurity: 'baseline', cni: 'flannel', ingress: 'nginx', workers: 1 },
    { distro: 'kind', kubernetes: '1.36', cni: 'bridge', ingress: 'traefik', name: 'on' },
    {
      distro: 'kind',
      cni: 'cilium',
      podSecurity: 'restricted',
      nodes: NODES.map(({ name, role }) => ({ name, role })),
    },
    {
      distro: 'kind',
      name: '1.20',
      config: { featureGates: { SomeGate: true }, kubeadmConfigPatches: ['kind: InitConfiguration\n'] },
    },
  ])('accepts %j', async (spec) => {
    const result = buildValidPlan(spec, buildHostFacts('rocky-8'));
    const output = await create(writeFolder(result));
    expect(output).toContain(`Creating cluster "${result.cluster.name}"`);
    expect(output).toContain(`Ensuring node image (kindest/node:${result.cluster.release.tag})`);
  });
});

describe('real kustomize', () => {
  const kubectl = useComponent('kubectl', () => ({ path: getLabBinary(MINORS[34], 'kubectl') }));

  test.each(['k3s', 'kubeadm'] as const)("puts the pod range into Canal's config on %s", async (distro) => {
    const result = buildValidPlan({ distro, cni: 'canal', network: { podCidr: '10.77.0.0/16' } });
    const metadata = { name: 'canal-config', namespace: 'kube-system' };
    const folder = makeTempDir({
      'kustomization.yaml': result.text('kustomize/canal/kustomization.yaml').replace(/https:\S+/, 'upstream.yaml'),
      'canal-config.yaml': result.text('kustomize/canal/canal-config.yaml'),
      'upstream.yaml': stringify({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata,
        data: { 'net-conf.json': '{}', cni_network_config: 'stock', masquerade: 'true' },
      }),
    });
    const [{ data }] = parseYamlDocuments((await execa(kubectl().path, ['kustomize', folder])).stdout);
    expect([JSON.parse(data['net-conf.json']).Network, data.masquerade]).toEqual(['10.77.0.0/16', 'true']);
    expect(data.cni_network_config).toContain(distro === 'k3s' ? '"allow_ip_forwarding": true' : 'stock');
  });
});

describe('the host files', () => {
  const shellcheck = useComponent('shellcheck', () => ({ path: getLabBinary('tools', 'shellcheck') }));
  const supplied = { artifacts: 'downloads', proxy: { url: 'http://proxy.example.com:3128' } };
  const onPi = { os: { raspberryPi: true, id: 'ubuntu' }, cgroups: { controllers: ['cpu'] }, missingModules: ['veth'] };

  test.each<[TestSpec, Patch<Facts> | undefined, string[]]>([
    [
      { distro: 'k3s', kubernetes: 'v1.19.5+k3s1', cni: 'bridge' },
      undefined,
      ['install-apparmor-parser', 'install-cni-plugins', 'install-selinux-policy'],
    ],
    [
      { distro: 'kubeadm', nodes: NODES },
      { firewall: 'ufw', ...onPi },
      [
        'configure-containerd',
        'enable-memory-cgroup',
        'firewall',
        'install-kernel-modules',
        'install-kubeadm',
        'reset-kubeadm',
        'start-kubeadm',
        'swap-off',
        'upgrade-kubeadm',
      ],
    ],
    [
      { distro: 'kubeadm', ...supplied },
      { firewall: 'firewalld', selinux: { mode: 'enforcing' } },
      ['extend-reference-policy', 'firewall', 'install-kubeadm', 'label-control-plane'],
    ],
    [
      {
        distro: 'kubeadm',
        api: { vip: '192.0.2.100' },
        network: DUAL_STACK,
        addons: { longhorn: {}, 'local-path': {}, 'metrics-server': {} },
      },
      { selinux: { mode: 'enforcing' } },
      ['install-longhorn-packages', 'prepare-longhorn', 'prepare-local-path', 'start-kubeadm'],
    ],
  ])('the scripts of %j, and the commands in the README, are valid POSIX shell', async (spec, patch, names) => {
    const result = buildValidPlan(spec, patch && buildHostFacts('debian-13', patch));
    const scripts = result.paths.filter(
      (path) => path.startsWith(`nodes/${result.cluster.nodes[0].name}/`) && path.endsWith('.sh'),
    );
    expect(scripts.map((path) => basename(path, '.sh'))).toEqual(expect.arrayContaining(names));
    const commands = [...result.text('README.md').matchAll(/```sh\n([^`]*)```/g)].map(([, block]) => block).join('');
    // SC2024 and SC2174: the kubeconfig is meant to be the user's, and only the deepest folder private.
    const args = ['--shell=sh', '--exclude=SC2024,SC2174', ...scripts, '-'];
    expect(
      (await execa(shellcheck().path, args, { cwd: writeFolder(result), input: commands, reject: false })).stdout,
    ).toBe('');
  });
});

describe('the real apparmor_parser', () => {
  const parser = useComponent('apparmor_parser', async () => {
    await execa('/sbin/apparmor_parser', ['--version']);
    return { path: '/sbin/apparmor_parser' };
  });

  test('compiles the corrected profile', async () => {
    const result = buildValidPlan({ distro: 'k3s', kubernetes: 'v1.19.5+k3s1' }, buildHostFacts('sles-15.2'));
    const file = join(writeFolder(result), 'nodes/control-plane-1/cri-containerd.apparmor.d');
    const compile = ['--skip-kernel-load', '--skip-cache', '--quiet', file];
    expect((await execa(parser().path, compile, { cwd: dirname(file), reject: false })).exitCode).toBe(0);
  });
});
