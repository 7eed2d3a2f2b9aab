import { describe, expect, test } from 'vitest';
import type { Facts } from '../../src/model/facts.ts';
import type { Severity } from '../../src/model/finding.ts';
import { buildEngine, buildHostFacts, type Patch } from '../support/facts.ts';
import {
  buildValidPlan,
  FIRST_NODE_DIR,
  getPlanFinding,
  listPlanFindings,
  parseYamlDocuments,
  type TestSpec,
} from '../support/plans.ts';

const listening = (...ports: number[]): Patch<Facts> => ({
  network: { listening: ports.map((port) => ({ port, protocol: 'tcp', address: '0.0.0.0' })) },
});
const kindAt = (version: string): Patch<Facts> => ({ tools: { kind: { version } } });
const planes = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    name: `n${index}`,
    role: 'control-plane' as const,
    address: `192.0.2.${index + 1}`,
  }));
const k3s: TestSpec = { distro: 'k3s' };
const kind: TestSpec = { distro: 'kind' };

describe('each pitfall is predicted on the host that has it, and not on a healthy one', () => {
  test.each<[string, TestSpec, Patch<Facts>, generating: Severity, applying: Severity]>([
    ['low-memory', k3s, { memoryMiB: 900 }, 'warning', 'error'],
    ['kernel-too-old', { ...k3s, cni: 'cilium' }, { kernel: '5.3.18-22-default' }, 'warning', 'warning'],
    ['kernel-too-old', kind, { os: { family: 'redhat', versionId: '7' } }, 'warning', 'warning'],
    ['rke-root-login', { distro: 'rke' }, { os: { family: 'redhat' }, user: { name: 'root' } }, 'warning', 'warning'],
    ['few-cpus', k3s, { cpus: 1 }, 'warning', 'warning'],
    ['port-in-use', k3s, listening(6443), 'warning', 'error'],
    ['port-in-use', { distro: 'rke2' }, listening(443), 'warning', 'error'],
    ['engine-missing', kind, { engines: [] }, 'warning', 'error'],
    ['engine-missing', kind, { engines: [buildEngine({ state: 'stopped' })] }, 'warning', 'error'],
    ['engine-missing', { distro: 'rke' }, { engines: [buildEngine({ name: 'podman' })] }, 'warning', 'error'],
    ['docker-socket-permission', kind, { engines: [buildEngine({ state: 'permission-denied' })] }, 'warning', 'error'],
    [
      'kind-rootless-delegation',
      kind,
      { engines: [buildEngine({ rootless: true, cgroupVersion: 1 })] },
      'warning',
      'error',
    ],
    ['kind-release-mismatch', { ...kind, kubernetes: '1.37' }, kindAt('v0.31.0'), 'info', 'info'],
    ['kind-release-mismatch', { ...kind, kubernetes: '1.35' }, kindAt('v0.27.0'), 'info', 'info'],
    ['rke-release-mismatch', { distro: 'rke' }, { tools: { rke: { version: 'v1.3.3' } } }, 'info', 'info'],
    [
      'rke-unsupported-docker',
      { distro: 'rke' },
      { engines: [buildEngine({ version: '28.2.2' })] },
      'warning',
      'warning',
    ],
    ['tool-missing', { ...k3s, ingress: 'nginx' }, { tools: { helm: { installed: false } } }, 'info', 'info'],
    ['cluster-already-present', k3s, { clusters: [{ distro: 'kubeadm', name: null }] }, 'warning', 'error'],
    ['cluster-already-present', kind, { clusters: [{ distro: 'kind', name: 'kind' }] }, 'warning', 'error'],
    ['memory-cgroup-missing', k3s, { cgroups: { controllers: ['cpu'] } }, 'warning', 'error'],
    ['unsupported-host', k3s, { init: 'other' }, 'warning', 'error'],
    ['unsupported-host', { distro: 'rke2' }, { arch: 'arm' }, 'error', 'error'],
    ['unsupported-host', k3s, { os: { family: 'macos' } }, 'error', 'error'],
    ['nm-cloud-setup', k3s, { services: ['nm-cloud-setup'] }, 'info', 'info'],
    ['network-manager-interferes', k3s, { services: ['NetworkManager'] }, 'info', 'info'],
    ['memory-cgroup-missing', k3s, { cgroups: { controllers: ['cpu'] }, os: { raspberryPi: true } }, 'info', 'info'],
    ['kernel-modules-missing', k3s, { missingModules: ['vxlan'] }, 'warning', 'warning'],
    ['kernel-modules-missing', k3s, { missingModules: ['vxlan'], os: { id: 'ubuntu' } }, 'info', 'info'],
    [
      'kernel-modules-missing',
      k3s,
      { missingModules: null, os: { id: 'rocky', family: 'redhat', versionId: '10.0' } },
      'info',
      'info',
    ],
    ['kubeadm-selinux-denied', { distro: 'kubeadm' }, { selinux: { mode: 'enforcing' } }, 'info', 'info'],
    ['selinux-reference-policy', { distro: 'kubeadm' }, { selinux: { mode: 'enforcing' } }, 'info', 'info'],
    ['kubeadm-packages-unavailable', { distro: 'kubeadm' }, { os: { packageManager: 'pacman' } }, 'error', 'error'],
    ['kubeadm-packages-unavailable', { distro: 'kubeadm' }, { os: { immutable: true } }, 'error', 'error'],
    ['firewall-blocks-api', k3s, { firewall: 'nftables' }, 'warning', 'warning'],
    ['selinux-policy-rpm-missing', k3s, { selinux: { mode: 'enforcing' } }, 'warning', 'error'],
    [
      'network-overlap',
      { ...k3s, network: { podCidr: '10.9.0.0/16' } },
      { network: { routes: [{ cidr: '10.9.4.0/24', device: 'wg0' }] } },
      'warning',
      'error',
    ],
    ['swap-on', { distro: 'kubeadm' }, { swapMiB: 512 }, 'info', 'info'],
    [
      'inotify-limits',
      { ...kind, workers: 2 },
      { sysctls: { 'fs.inotify.max_user_instances': '128' } },
      'info',
      'info',
    ],
    ['br-netfilter-missing', { ...kind, cni: 'flannel' }, { modules: { br_netfilter: false } }, 'info', 'info'],
  ])('%s: %j on %j', (id, answers, patch, generating, applying) => {
    const facts = buildHostFacts('debian-13', patch);
    expect(getPlanFinding(id, answers, facts)?.severity).toBe(generating);
    expect(getPlanFinding(id, answers, facts, { applying: true })?.severity).toBe(applying);
    expect(getPlanFinding(id, answers, buildHostFacts('debian-13'))).toBeUndefined();
  });

  test.each(['kind', 'k3s', 'rke2'] as const)('a healthy host gives %s no warning', (distro) => {
    expect(
      listPlanFindings({ distro }, buildHostFacts('ubuntu-24.04')).filter(({ severity }) => severity !== 'info'),
    ).toEqual([]);
  });
});

test("Debian's SELinux policy gets its rules between the install and the start, and Fedora's gets none", () => {
  const order = (os: string) =>
    buildValidPlan({ distro: 'kubeadm' }, buildHostFacts(os, { selinux: { mode: 'enforcing' } })).steps.flatMap(
      ({ id }) => /^(install|selinux-rules|start)\b/.exec(id)?.[0] ?? [],
    );
  expect(order('debian-13')).toEqual(['install', 'selinux-rules', 'start']);
  expect(order('rocky-9')).toEqual(['install', 'start']);
});

describe('specs that are unwise or impossible on any host', () => {
  test.each<[string, TestSpec, Severity]>([
    ['node-layout', { ...k3s, nodes: [{ name: 'a', role: 'worker' }] }, 'error'],
    ['node-layout', { ...k3s, nodes: planes(2).map((node) => ({ ...node, host: 'local' })) }, 'error'],
    ['node-layout', { ...kind, nodes: [{ name: 'a', role: 'control-plane', host: 'far' }] }, 'error'],
    ['network-overlap', { ...k3s, network: { podCidr: '10.0.0.0/8', serviceCidr: '10.43.0.0/16' } }, 'error'],
    ['pod-cidr-not-assigned', { ...k3s, workers: 2, network: { podCidr: '10.9.0.0/23' } }, 'error'],
    ['cis-host-unprepared', { distro: 'rke2', kubernetes: '1.24', config: { profile: 'cis' } }, 'error'],
    ['addon-unavailable', { ...kind, kubernetes: '1.16', cni: 'calico' }, 'error'],
    [
      'critical-config-mismatch',
      { ...k3s, nodes: planes(3).map((node, index) => ({ ...node, config: { 'secrets-encryption': index === 0 } })) },
      'error',
    ],
    [
      'config-undermines',
      { distro: 'kubeadm', kubernetes: '1.28', config: { ClusterConfiguration: { encryptionAlgorithm: 'RSA-2048' } } },
      'error',
    ],
    ['config-undermines', { ...k3s, config: { 'flannel-backend': 'none' } }, 'warning'],
    ['config-undermines', { ...kind, config: { networking: { disableDefaultCNI: true } } }, 'warning'],
    ['config-undermines', { distro: 'rke2', podSecurity: 'privileged', config: { profile: 'cis' } }, 'warning'],
    ['config-undermines', { distro: 'rke2', podSecurity: 'baseline', config: { profile: 'cis' } }, 'warning'],
    ['podsecurity-violation', { distro: 'k3s', kubernetes: '1.22' }, 'warning'],
    [
      'psp-no-usable-policy',
      { distro: 'kind', kubernetes: '1.22', nodes: ['a', 'b', 'c'].map((name) => ({ name, role: 'control-plane' })) },
      'error',
    ],
    ['config-conflict', { ...k3s, ingress: 'traefik', config: { disable: ['traefik'] } }, 'error'],
    ['release-unavailable', { ...kind, kubernetes: '1.38' }, 'error'],
    ['release-unlisted', { ...k3s, kubernetes: '1.38' }, 'warning'],
    ['addon-untested', { distro: 'kubeadm', kubernetes: '1.38', cni: 'calico' }, 'warning'],
    ['end-of-life', { ...k3s, ingress: 'nginx' }, 'warning'],
    ['control-plane-not-redundant', { ...k3s, nodes: planes(2), api: { endpoint: 'k8s.example.com' } }, 'warning'],
    ['control-plane-not-redundant', { ...k3s, nodes: planes(3) }, 'warning'],
    ['kubeadm-packages-unavailable', { distro: 'kubeadm', kubernetes: '1.23' }, 'warning'],
    ['node-address-missing', { distro: 'rke' }, 'warning'],
    ['config-unused', { ...k3s, config: { 'no-node-reads-this': 1 } }, 'warning'],
  ])('%s: %j', (id, answers, severity) => {
    expect(getPlanFinding(id, answers)?.severity).toBe(severity);
  });
});

describe('cgroups', () => {
  const onV1 = buildHostFacts('rocky-8');

  test('on v1 the default is the last minor that accepts it, with the reason', () => {
    expect(buildValidPlan(k3s, onV1).cluster).toMatchObject({
      release: { minor: 34 },
      reasons: { kubernetes: expect.stringContaining('cgroup v1') },
    });
  });

  test('on a later minor, the kubelet is configured to start anyway', () => {
    expect(
      buildValidPlan({ ...k3s, kubernetes: '1.35' }, onV1).yaml(`${FIRST_NODE_DIR}/config.yaml`)['kubelet-arg'],
    ).toEqual(['fail-cgroupv1=false']);
    const kubeadm = buildValidPlan({ distro: 'kubeadm', kubernetes: '1.36', workers: 1 }, onV1);
    expect(kubeadm.yaml(`${FIRST_NODE_DIR}/kubeadm.yaml`, 'KubeletConfiguration').failCgroupV1).toBe(false);
    expect(kubeadm.text(`${FIRST_NODE_DIR}/kubeadm.yaml`)).toMatch(/systemd\n# .*\(cgroup-v1-refused\)\nfailCgroupV1/);
    expect(kubeadm.yaml('nodes/worker-1/kubeadm.yaml').nodeRegistration.ignorePreflightErrors).toEqual([
      'SystemVerification',
    ]);
    expect(
      parseYamlDocuments(
        buildValidPlan({ ...kind, kubernetes: '1.35' }, onV1)
          .yaml('kind.yaml')
          .kubeadmConfigPatches.at(-1),
      ),
    ).toEqual([{ kind: 'KubeletConfiguration', failCgroupV1: false }]);
  });

  test("kind's kernel is the engine's where that runs in a virtual machine", () => {
    const inMachine = (cgroupVersion: 1 | 2) => ({ engines: [buildEngine({ separateKernel: true, cgroupVersion })] });
    expect(buildValidPlan(kind, buildHostFacts('macos', inMachine(1))).cluster.release.minor).toBe(34);
    expect(buildValidPlan(kind, buildHostFacts('rocky-8', inMachine(2))).cluster.release.minor).toBeGreaterThan(34);
  });

  test('v2 is too new for a kubelet before 1.19', () => {
    expect(
      getPlanFinding('cgroup-v2-old-kubelet', { ...kind, kubernetes: '1.18' }, buildHostFacts('debian-13'))?.severity,
    ).toBe('warning');
    expect(
      getPlanFinding('cgroup-v2-old-kubelet', { ...kind, kubernetes: '1.19' }, buildHostFacts('debian-13')),
    ).toBeUndefined();
  });
});

describe('remedies', () => {
  test('with no facts the files are safe under both modules, and say so', () => {
    const result = buildValidPlan({ ...k3s, kubernetes: 'v1.19.5+k3s1' });
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`).selinux).toBe(true);
    expect(result.paths).toEqual(
      expect.arrayContaining(
        ['install-selinux-policy.sh', 'install-apparmor-parser.sh', 'cri-containerd.apparmor.d'].map(
          (name) => `${FIRST_NODE_DIR}/${name}`,
        ),
      ),
    );
    expect(result.text('README.md')).toContain('work under both SELinux and AppArmor');
  });

  test('an installed policy is not installed again', () => {
    const facts = buildHostFacts('rocky-9', { selinux: { policyPackages: ['k3s-selinux'] } });
    expect(buildValidPlan(k3s, facts).paths.join()).not.toContain('install-selinux');
    expect(buildValidPlan({ distro: 'rke2' }, facts).text(`${FIRST_NODE_DIR}/install-selinux-policy.sh`)).toContain(
      "package='rke2-selinux'",
    );
  });

  test.each<Partial<TestSpec>>([{ skip: ['swap-on'] }, { config: { KubeletConfiguration: { failSwapOn: false } } }])(
    'with %j swap stays, and the kubelet and the preflight check accept it',
    (answers) => {
      const result = buildValidPlan({ distro: 'kubeadm', ...answers }, buildHostFacts('debian-13', { swapMiB: 512 }));
      expect(result.yaml(`${FIRST_NODE_DIR}/kubeadm.yaml`, 'KubeletConfiguration').failSwapOn).toBe(false);
      expect(result.yaml(`${FIRST_NODE_DIR}/kubeadm.yaml`).nodeRegistration.ignorePreflightErrors).toEqual(['Swap']);
      expect(result.steps.map(({ id }) => id)).not.toContain('swap');
    },
  );

  test('otherwise a step turns it off, also where it is off only until the next boot', () => {
    const result = buildValidPlan({ distro: 'kubeadm' }, buildHostFacts('debian-13'));
    expect(result.steps.map(({ id }) => id)).toContain('swap');
    expect(result.yaml(`${FIRST_NODE_DIR}/kubeadm.yaml`, 'KubeletConfiguration').failSwapOn).toBeUndefined();
    expect(result.text(`${FIRST_NODE_DIR}/sysctl-forward.conf`)).toContain('net.ipv4.ip_forward = 1');
  });

  describe('the firewall', () => {
    const rules = (answers: TestSpec, node = 'n0') => {
      const facts = buildHostFacts('debian-13', { firewall: 'ufw', network: { address: null } });
      const text = buildValidPlan({ ingress: 'none', ...answers }, facts).text(`nodes/${node}/firewall.sh`);
      return text.match(/(?<=^ {2})allow(_from)? .*/gm);
    };
    const worker = { name: 'w', role: 'worker', address: '192.0.2.9' } as const;

    test('opens the API to everyone, and the internal ports only to the other nodes', () => {
      const nodes = [...planes(1), worker];
      expect(rules({ ...k3s, nodes: planes(1) })).toEqual(['allow 6443/tcp']);
      expect(rules({ ...k3s, nodes })).toEqual([
        'allow 6443/tcp',
        'allow_from 192.0.2.9 10250/tcp',
        'allow_from 192.0.2.9 8472/udp',
      ]);
      expect(rules({ ...k3s, nodes }, 'w')).toEqual([
        'allow_from 192.0.2.1 10250/tcp',
        'allow_from 192.0.2.1 8472/udp',
      ]);
    });

    test('opens etcd only to the other control planes', () => {
      const etcd = (count: number) =>
        rules({ distro: 'kubeadm', nodes: [...planes(count), worker] })?.filter((rule) => rule.includes('2379'));
      expect(etcd(3)).toEqual(['allow_from 192.0.2.2 2379-2380/tcp', 'allow_from 192.0.2.3 2379-2380/tcp']);
      expect(etcd(1)).toEqual([]);
    });

    test("opens RKE2's join port to a load balancer", () => {
      const answers: TestSpec = { distro: 'rke2', nodes: planes(3) };
      expect(rules(answers)).not.toContain('allow 9345/tcp');
      expect(rules({ ...answers, api: { endpoint: 'k8s.example.com' } })).toContain('allow 9345/tcp');
    });
  });

  test('the default image is one that the installed kind was made for', () => {
    expect(buildValidPlan(kind, buildHostFacts('debian-13', kindAt('v0.27.0'))).cluster.release).toMatchObject({
      tag: 'v1.32.2',
      image: { kind: 'v0.27.0' },
    });
  });

  test('skip turns a remedy into a warning, but never allows an install over an existing cluster', () => {
    const result = buildValidPlan(
      { ...k3s, skip: ['selinux-unused', 'low-memory'] },
      buildHostFacts('rocky-9', { memoryMiB: 900 }),
      { applying: true },
    );
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`).selinux).toBeUndefined();
    expect([result.finding('selinux-unused')?.severity, result.finding('low-memory')?.severity]).toEqual([
      'warning',
      'warning',
    ]);
    const taken = buildHostFacts('rocky-9', { clusters: [{ distro: 'k3s', name: null }] });
    expect(
      getPlanFinding('cluster-already-present', { ...k3s, skip: ['cluster-already-present'] }, taken, {
        applying: true,
      })?.severity,
    ).toBe('error');
  });

  test.each<[TestSpec, string]>([
    [{ ...k3s, config: { selinux: false } }, 'selinux-unused'],
    [{ ...k3s, kubernetes: '1.35', config: { 'kubelet-arg': ['fail-cgroupv1=true'] } }, 'cgroup-v1-refused'],
    [{ ...k3s, cni: 'calico', config: { 'flannel-backend': 'host-gw' } }, 'by the spec,'],
  ])('%j conflicts with %s', (answers, other) => {
    expect(getPlanFinding('config-conflict', answers, buildHostFacts('rocky-8'))).toMatchObject({
      severity: 'error',
      message: expect.stringContaining(other),
    });
  });
});
