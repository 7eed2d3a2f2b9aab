import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Facts } from '../../src/model/facts.ts';
import { listArtifacts } from '../../src/spec/artifacts.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { buildValidPlan, FIRST_NODE_DIR, listPlanFindings, type TestSpec } from '../support/plans.ts';

const NODES: TestSpec['nodes'] = [
  { name: 'a', role: 'control-plane', host: 'admin@a.corp.test', address: '192.0.2.1' },
  { name: 'b', role: 'worker', host: 'admin@192.0.2.2' },
];
const proxy = { url: 'http://proxy.test:3128', credentials: { variable: 'LOGIN' }, noProxy: ['.corp.test'] };
const mirrors = {
  'docker.io': { url: 'https://mirror.test/v2/hub' },
  'ghcr.io': { url: 'http://192.0.2.9:5000', credentials: { file: 'login' } },
};

const listMessages = (id: string, spec: TestSpec, patch: Patch<Facts> = {}, artifactFiles: string[] = []) =>
  listPlanFindings(spec, buildHostFacts('debian-13', patch), { artifactFiles, applying: true })
    .filter((finding) => finding.id === id)
    .map(({ severity, message, fix }) => `${severity}: ${message} ${fix}`);

describe('a proxy', () => {
  test.each(['k3s', 'rke2', 'kubeadm', 'rke'] as const)("is each %s node's first step", (distro) => {
    const { steps } = buildValidPlan({ distro, proxy, nodes: NODES });
    for (const name of ['a', 'b']) {
      expect(steps.find(({ node }) => node === name)?.actions).toEqual([
        {
          kind: 'install',
          file: `nodes/${name}/proxy.env`,
          to: '/etc/kubeusher/proxy.env',
          mode: 0o600,
          secrets: { '{{credentials:proxy}}': { from: 'variable', name: 'LOGIN', encoding: 'url' } },
        },
      ]);
    }
  });

  test("is not used for the cluster's own traffic", () => {
    const spec = { api: { endpoint: 'k8s.test' }, config: { 'cluster-domain': 'edge.local' } };
    const text = buildValidPlan({ distro: 'k3s', proxy, nodes: NODES, ...spec }).text('nodes/b/proxy.env');
    expect(text).toContain('\nhttps_proxy="http://{{credentials:proxy}}@proxy.test:3128"\n');
    expect(text).toContain(
      '\nNO_PROXY="localhost,127.0.0.1,127.0.0.0/8,::1,10.42.0.0/16,10.43.0.0/16,a,192.0.2.1,b,192.0.2.2,k8s.test,.svc,.edge.local,.corp.test"\n',
    );
  });

  test('and the mirrors restart the service when they change', () => {
    const result = buildValidPlan({ distro: 'rke2', proxy, mirrors, nodes: NODES });
    expect(result.steps.find(({ id, node }) => id === 'start' && node === 'b')?.inputs).toEqual(
      expect.arrayContaining(['nodes/b/proxy.env', 'nodes/b/registries.yaml']),
    );
    expect(result.commands.join('\n')).toMatch(
      /rke2-agent.service.d\/kubeusher-proxy.conf\nsudo systemctl daemon-reload/,
    );
  });

  test('needs no root for kind, and is named in kind.yaml', () => {
    const result = buildValidPlan({ distro: 'kind', proxy });
    expect(result.commands.join()).not.toContain('sudo');
    expect(result.text('kind.yaml')).toContain(proxy.url);
  });

  const withProxyFacts = (noProxy = '') => ({ proxy: { http: '', https: 'proxy.test:3128', noProxy } });
  const remote: TestSpec = { distro: 'k3s', proxy, nodes: NODES.slice(0, 1) };
  test.each<[TestSpec, Patch<Facts>, RegExp[]]>([
    [{ distro: 'k3s' }, withProxyFacts(), [/^warning.*proxy: http:\/\/proxy.test:3128$/]],
    [{ distro: 'k3s', proxy }, withProxyFacts(), []],
    [{ distro: 'k3s', artifacts: 'files' }, withProxyFacts(), []],
    [{ distro: 'kind' }, withProxyFacts(), []],
    [{ distro: 'kind', proxy: { url: 'http://localhost:3128' } }, {}, [/Docker/, /node itself/]],
    [{ distro: 'kind', proxy }, {}, [/Docker/, /^warning.*password/]],
    [{ distro: 'existing', proxy }, {}, [/not used/]],
    [remote, withProxyFacts('orp.test,192.0.3.0/24'), [/add to NO_PROXY: a.corp.test,192.0.2.1$/]],
    [remote, withProxyFacts('corp.test, 192.0.2.0/24'), []],
    [remote, withProxyFacts('*'), []],
  ])('proxy-bypassed: %j on %j', (spec, patch, expected) => {
    expect(listMessages('proxy-bypassed', spec, patch)).toEqual(
      expected.map((pattern) => expect.stringMatching(pattern)),
    );
  });
});

describe('mirrors', () => {
  test('are registries.yaml on k3s, with the credentials filled in by apply', () => {
    const result = buildValidPlan({ distro: 'k3s', mirrors });
    expect(result.yaml(`${FIRST_NODE_DIR}/registries.yaml`)).toEqual({
      mirrors: {
        'docker.io': { endpoint: [mirrors['docker.io'].url] },
        'ghcr.io': { endpoint: ['http://192.0.2.9:5000'] },
      },
      configs: { '192.0.2.9:5000': { auth: { auth: '{{credentials:192.0.2.9:5000}}' } } },
    });
    expect(result.steps.find(({ id }) => id === 'registries')?.actions).toMatchObject([
      { mode: 0o600, secrets: { '{{credentials:192.0.2.9:5000}}': { path: 'login', encoding: 'base64' } } },
    ]);
  });

  test("are hosts.toml files on kind, beside the user's own patches", () => {
    const result = buildValidPlan({
      distro: 'kind',
      mirrors,
      workers: 1,
      config: { containerdConfigPatches: ['[mine]'] },
    });
    const { nodes, containerdConfigPatches } = result.yaml('kind.yaml');
    expect(containerdConfigPatches).toEqual([
      expect.stringContaining('config_path = "/etc/containerd/certs.d"'),
      '[mine]',
    ]);
    expect(nodes[1].extraMounts).toMatchObject([
      { hostPath: './containerd/certs.d', containerPath: '/etc/containerd/certs.d' },
    ]);
    expect(result.text('containerd/certs.d/docker.io/hosts.toml')).toMatch(
      /\[host."https:\/\/mirror.test\/v2\/hub"\]\n.*\noverride_path = true/,
    );
    expect(result.text('containerd/certs.d/ghcr.io/hosts.toml')).not.toMatch(/credentials|override_path/);
    expect(result.finding('registry-unreachable')?.message).toContain('do not log in to the mirror of ghcr.io');
  });

  test('are listed in the config of an old kind image', () => {
    const [patch] = buildValidPlan({ distro: 'kind', kubernetes: '1.20', mirrors }).yaml(
      'kind.yaml',
    ).containerdConfigPatches;
    expect(patch).toContain('.registry.mirrors."docker.io"]\nendpoint = ["https://mirror.test/v2/hub"]');
  });

  test('give RKE its default registry, and a warning for a mirror that it cannot use', () => {
    const result = buildValidPlan({ distro: 'rke', mirrors });
    expect(result.yaml('cluster.yml').private_registries).toEqual([{ url: 'mirror.test/hub', is_default: true }]);
    expect(result.finding('registry-unreachable')?.message).toContain('The mirror of ghcr.io is not used');
    const withLogin = buildValidPlan({ distro: 'rke', mirrors: { 'docker.io': mirrors['ghcr.io'] } });
    expect(withLogin.yaml('cluster.yml').private_registries).toBeUndefined();
    expect(withLogin.finding('registry-unreachable')?.message).toContain('docker.io is not used');
  });
});

describe('artifacts', () => {
  const listMissing = (spec: TestSpec, patch?: Patch<Facts>, files?: string[]) =>
    listMessages('artifact-missing', { ...spec, artifacts: 'files' }, patch, files);

  test('each missing file is named with its URL', () => {
    const release = 'https://github.com/k3s-io/k3s/releases/download/v1.36.3%2Bk3s1';
    expect(listMissing({ distro: 'k3s', kubernetes: 'v1.36.3+k3s1', workers: 1 }, { arch: 'arm' })).toEqual([
      'error: files/install-k3s.sh is missing. Get it from https://get.k3s.io',
      ...['sha256sum-arm.txt', 'k3s-armhf', 'k3s-airgap-images-arm.tar.zst'].map(
        (name) => `error: files/arm/${name} is missing. Get it from ${release}/${name}`,
      ),
      expect.stringMatching(/^warning: The images of the connectivity test \(\S+busybox.* files\/arm\/images/),
    ]);
  });

  test.each<[Partial<TestSpec>, has: string[], lacks: string[]]>([
    [{}, [], ['rke2-images']],
    [{}, ['rke2-images-core', 'rke2-images-canal'], []],
    [{ cni: 'cilium' }, [], ['rke2-images-core', 'rke2-images-cilium']],
    [{ cni: 'cilium' }, ['rke2-images'], ['rke2-images-cilium']],
    [{ ingress: 'traefik' }, ['rke2-images'], ['rke2-images-traefik']],
    [{ ingress: 'nginx', kubernetes: '1.36' }, ['rke2-images'], ['rke2-images-ingress-nginx']],
    [{ mirrors }, [], []],
  ])('RKE2 with %j and %j lacks %j', (spec, has, lacks) => {
    const files = has.map((name) => `amd64/${name}.linux-amd64.tar.gz`);
    const lines = listMissing({ distro: 'rke2', kubernetes: '1.35', ...spec }, {}, files);
    expect(lines.flatMap((line) => /files\/amd64\/(rke2-images[\w-]*)/.exec(line)?.[1] ?? [])).toEqual(lacks);
  });

  test("kubeadm needs its three binaries and perhaps a runtime, and kubeusher's flannel on RKE2 needs the CNI plugins", () => {
    const lines = listMissing({ distro: 'kubeadm', kubernetes: 'v1.34.11' }, {}, ['amd64/kubeadm', 'amd64/runc.amd64']);
    expect(lines.filter((line) => line.startsWith('error'))).toEqual(
      ['kubelet', 'kubectl'].map(
        (name) =>
          `error: files/amd64/${name} is missing. Get it from https://dl.k8s.io/release/v1.34.11/bin/linux/amd64/${name}`,
      ),
    );
    expect(lines.join('\n')).toMatch(
      /warning: files.amd64.containerd.*\n.*cni-plugins.*\n.*images of Kubernetes, flannel and/,
    );
    expect(listMissing({ distro: 'kubeadm', kubernetes: '1.31' }).join()).toContain('crictl');
    const flannel: TestSpec = { distro: 'rke2', kubernetes: '1.24', cni: 'flannel' };
    expect(listMissing(flannel).join()).toContain(
      'plugins/releases/download/v1.9.1/cni-plugins-linux-amd64-v1.9.1.tgz',
    );
    expect(listMissing(flannel, {}, ['amd64/cni-plugins.tgz']).join()).not.toContain('cni-plugins');
  });

  test('a host with SELinux needs the policy package', () => {
    const patch = { os: { family: 'redhat' }, selinux: { mode: 'enforcing' } } as const;
    expect(listMissing({ distro: 'k3s' }, patch).join()).toContain('files/amd64/k3s-selinux-*.rpm is missing');
    expect(listMissing({ distro: 'k3s' }, patch, ['amd64/k3s-selinux-1.6-1.el9.noarch.rpm']).join()).not.toContain(
      'rpm',
    );
  });

  test('add-ons need their charts and images, and no command names a URL', () => {
    const spec: TestSpec = { distro: 'k3s', kubernetes: '1.35', cni: 'calico', ingress: 'nginx' };
    const lines = listMissing(spec).join('\n');
    for (const name of ['tigera-operator', 'crd.projectcalico.org.v1', 'ingress-nginx']) {
      expect(lines).toMatch(new RegExp(`files/charts/${name}-\\S+.tgz is missing.*helm pull ${name} --repo https:`));
    }
    expect(lines).toContain(
      'warning: The images of Calico, ingress-nginx and the connectivity test (registry.k8s.io/e2e-test-images/busybox:',
    );
    const artifactFiles = ['amd64/images/calico.tar', 'arm64/images/other.tar'];
    expect(listMissing(spec, {}, artifactFiles).join()).not.toContain('warning');
    const commands = buildValidPlan({ ...spec, artifacts: '-files' }, buildHostFacts('debian-13'), {
      artifactFiles,
    }).commands.join('\n');
    expect(commands).toContain(' ./-files/amd64/images/calico.tar /var/lib/rancher/k3s/agent/images/calico.tar');
    expect(commands).not.toMatch(/https?:|other.tar/);
  });

  test('are listed through links, without hidden files', () => {
    const folder = makeTempDir({ 'files/b/images/c.tar': '', 'files/a': '', 'files/.DS_Store': '', 'store/k3s': '' });
    symlinkSync('../store', join(folder, 'files/amd64'));
    symlinkSync('nowhere', join(folder, 'files/broken'));
    expect(listArtifacts(folder, { artifacts: 'files' })).toEqual(['a', 'amd64/k3s', 'b/images/c.tar']);
    expect(listArtifacts(folder, { artifacts: 'none' })).toEqual([]);
    expect(() => listArtifacts(folder, { artifacts: 'files/a' })).toThrow('cannot be read');
  });
});
