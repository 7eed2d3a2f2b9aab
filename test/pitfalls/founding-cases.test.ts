import { describe, expect, type TestContext, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import {
  buildValidPlan,
  FIRST_NODE_DIR,
  getFlannelPodSpec,
  getPlanFinding,
  parseYamlDocuments,
  type TestSpec,
} from '../support/plans.ts';
import { getSharedPath } from '../support/shared-data.ts';

const detectTree = (context: TestContext, name: string) =>
  detect(createTreeHost(getSharedPath(context, `cases/hosts/${name}`)));
const listSelinuxTypes = (pod: Record<string, { securityContext?: { seLinuxOptions?: { type: string } } }[]>) =>
  [...pod.initContainers, ...pod.containers].map(({ securityContext }) => securityContext?.seLinuxOptions?.type);

describe('flannel under SELinux', () => {
  const rke: TestSpec = { distro: 'rke', kubernetes: 'v1.20.8-rancher1-1', cni: 'flannel', workers: 1 };

  function expectWorkingFlannel(result: ReturnType<typeof buildValidPlan>) {
    expect(listSelinuxTypes(getFlannelPodSpec(result))).toEqual(['spc_t', 'spc_t', 'spc_t', 'spc_t']);
    expect(result.yaml('cluster.yml')).toMatchObject({
      network: { plugin: 'none' },
      addons_include: [
        './manifests/00-namespaces.yaml',
        './manifests/10-pod-security-policies.yaml',
        './manifests/20-flannel.yaml',
      ],
      services: { 'kube-controller': { extra_args: { 'flex-volume-plugin-dir': expect.stringMatching(/^\/opt\//) } } },
    });
    expect(result.text('main.tf')).toContain('version = "1.2.3"');
  }

  test('RKE on CoreOS installs the generated flannel with every `rke up`, init containers included', () => {
    const result = buildValidPlan(rke, buildHostFacts('fedora-coreos'));
    expectWorkingFlannel(result);
    expect(result.text('manifests/20-flannel.yaml')).toMatch(
      /# .*xtables\.lock.*\(selinux-xtables-lock\)\n *seLinuxOptions/,
    );
    expect(result.commands).toContain('sudo systemctl enable docker.service');
  });

  test('the same applies to the host from the original report', async (context) => {
    expectWorkingFlannel(buildValidPlan(rke, await detectTree(context, 'fcos-34')));
  });

  test('from 1.22 RKE on CoreOS is refused, and RKE2 is offered', () => {
    const finding = getPlanFinding(
      'selinux-policy-rpm-missing',
      { ...rke, kubernetes: '1.22' },
      buildHostFacts('fedora-coreos'),
    );
    expect(finding).toMatchObject({
      severity: 'error',
      fix: expect.stringContaining('closest alternative that works is distro: rke2'),
    });
    expect(buildValidPlan({ distro: 'rke' }, buildHostFacts('fedora-coreos')).cluster.release.minor).toBe(21);
  });

  test('the package is not needed where Docker does not use SELinux', () => {
    expect(
      getPlanFinding(
        'selinux-policy-rpm-missing',
        { distro: 'rke' },
        buildHostFacts('rocky-9', { engines: [buildEngine()] }),
      ),
    ).toBeUndefined();
  });

  test("Canal's flex-volume driver moves too", () => {
    const { options } = buildValidPlan({ distro: 'rke' }, buildHostFacts('flatcar')).yaml('cluster.yml').network;
    expect(options.canal_flex_volume_plugin_dir).toBe('/opt/kubernetes/kubelet-plugins/volume/exec/nodeagent~uds');
  });

  test('without SELinux flannel stays unprivileged; permissive and unknown hosts count as enforcing', () => {
    const kubeadm: TestSpec = { distro: 'kubeadm' };
    expect(JSON.stringify(getFlannelPodSpec(buildValidPlan(kubeadm, buildHostFacts('debian-13'))))).not.toMatch(
      /spc_t|"privileged":true/,
    );
    expect(buildValidPlan(rke, buildHostFacts('debian-13')).yaml('cluster.yml').network.plugin).toBe('flannel');
    for (const facts of [buildHostFacts('rocky-9', { selinux: { mode: 'permissive' } }), undefined]) {
      expect(listSelinuxTypes(getFlannelPodSpec(buildValidPlan(kubeadm, facts)))).toEqual(['spc_t', 'spc_t', 'spc_t']);
    }
  });

  test('a host does not count as having SELinux only because a config file says enforcing', async (context) => {
    expect(
      buildValidPlan({ distro: 'kubeadm' }, await detectTree(context, 'debian-13')).text('manifests/20-flannel.yaml'),
    ).not.toContain('spc_t');
  });
});

describe('ingress-nginx under AppArmor', () => {
  const sles = buildHostFacts('sles-15.2', { apparmor: { parser: true } });

  test.each([
    ['k3s', 'v1.19.5+k3s1', 'v1.19.8+k3s1', 'k3s'],
    ['k3s', 'v1.20.2+k3s1', 'v1.20.4+k3s1', 'k3s'],
    ['rke2', 'v1.18.13+rke2r1', 'v1.18.17+rke2r1', 'rke2-server'],
    ['rke2', 'v1.19.7+rke2r1', 'v1.19.8+rke2r1', 'rke2-server'],
  ] as const)('%s %s gets a corrected profile before its service starts', (distro, kubernetes, fixed, service) => {
    const result = buildValidPlan({ distro, kubernetes }, sles);
    expect(result.finding('apparmor-signal-denied')?.fix).toContain(fixed);
    const profile = result.text(`${FIRST_NODE_DIR}/cri-containerd.apparmor.d`);
    for (const rule of [
      '(send,receive) peer=cri-containerd.apparmor.d',
      '(receive) peer=unconfined',
      '(receive) peer=runc',
    ]) {
      expect(profile).toContain(`signal ${rule},`);
    }
    const findCommand = (part: string) => result.commands.findIndex((line) => line.includes(part));
    expect(findCommand('apparmor_parser --replace')).toBeGreaterThan(
      findCommand(`/etc/systemd/system/${service}.service.d/`),
    );
    expect(findCommand('apparmor_parser --replace')).toBeLessThan(findCommand(`systemctl restart ${service}`));
    expect(result.text(`${FIRST_NODE_DIR}/apparmor.conf`)).toMatch(
      /^ExecStartPre=.*apparmor_parser --replace \/etc\/apparmor\.d\//m,
    );
    expect(buildValidPlan({ distro, kubernetes: fixed }, sles).finding('apparmor-signal-denied')).toBeUndefined();
  });

  test('the host from the original report gets the corrected profile', async (context) => {
    expect(
      buildValidPlan({ distro: 'k3s', kubernetes: 'v1.19.5+k3s1' }, await detectTree(context, 'sles-15.2')).paths,
    ).toContain(`${FIRST_NODE_DIR}/cri-containerd.apparmor.d`);
  });

  test('a minor resolves to a fixed release, even where the lock holds an affected one', () => {
    const lock = buildValidPlan({ distro: 'k3s', kubernetes: 'v1.19.5+k3s1' }, sles).cluster;
    const result = buildValidPlan({ distro: 'k3s', kubernetes: '1.19' }, sles, { lock });
    expect([result.cluster.release.tag, result.finding('apparmor-signal-denied')]).toEqual([
      'v1.19.16+k3s1',
      undefined,
    ]);
  });

  test('a missing parser is installed first', () => {
    const { steps } = buildValidPlan(
      { distro: 'k3s', kubernetes: 'v1.19.5+k3s1' },
      buildHostFacts('sles-15.2', { apparmor: { parser: false } }),
    );
    expect(steps.slice(0, 2).map(({ id }) => id)).toEqual(['install-apparmor-parser.sh', 'apparmor-profile']);
  });

  test('a host without AppArmor gets no AppArmor files', () => {
    expect(
      buildValidPlan({ distro: 'k3s', kubernetes: 'v1.19.5+k3s1' }, buildHostFacts('rocky-8')).paths.join(),
    ).not.toContain('apparmor');
  });

  test("nginx on k3s adds Traefik to the user's own disable list", () => {
    const result = buildValidPlan(
      { distro: 'k3s', kubernetes: '1.19', ingress: 'nginx', config: { disable: ['metrics-server'] } },
      sles,
    );
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`).disable).toEqual(['metrics-server', 'traefik']);
    expect(result.paths).toContain('helm/ingress-nginx.values.yaml');
  });
});

describe('flannel on 1.25 and later', () => {
  const declined: TestSpec = { distro: 'kubeadm', skip: ['flannel-plugin-overwrite'] };

  test('has a privileged namespace and no PodSecurityPolicy', () => {
    const result = buildValidPlan({ distro: 'kubeadm', kubernetes: '1.25', podSecurity: 'restricted' });
    expect(
      result.files.filter(({ path, text }) => path.startsWith('manifests/') && /PodSecurityPolicy|v1beta1/.test(text)),
    ).toEqual([]);
    expect(result.yaml('manifests/00-namespaces.yaml').metadata).toMatchObject({
      name: 'kube-flannel',
      labels: { 'pod-security.kubernetes.io/enforce': 'privileged' },
    });
  });

  test('the overwrite is announced, and can be skipped only if the host has the binary', () => {
    expect(buildValidPlan({ distro: 'kubeadm' }).finding('flannel-plugin-overwrite')?.fix).toContain('overwrites');
    const kept = buildValidPlan(declined, buildHostFacts('debian-13', { cniPlugins: ['bridge', 'flannel'] }));
    expect(JSON.stringify(getFlannelPodSpec(kept))).not.toContain('/opt/cni/bin/flannel');
    expect(
      getPlanFinding('flannel-plugin-overwrite', declined, buildHostFacts('debian-13', { cniPlugins: ['bridge'] }))
        ?.severity,
    ).toBe('error');
  });

  test('bridge works on one node with no image, and is refused for more', () => {
    const result = buildValidPlan({ distro: 'kubeadm', cni: 'bridge' });
    expect(JSON.parse(result.text(`${FIRST_NODE_DIR}/10-bridge.conflist`)).plugins[0].ipam.ranges).toEqual([
      [{ subnet: '10.244.0.0/16' }],
    ]);
    expect(result.paths.filter((path) => path.startsWith('manifests/'))).toEqual([]);
    expect(getPlanFinding('bridge-single-node', { distro: 'kubeadm', cni: 'bridge', workers: 1 })).toMatchObject({
      severity: 'error',
      fix: 'The closest alternative that works is cni: flannel.',
    });
  });
});

describe('infrastructure pods under restricted', () => {
  const configuration = (answers: TestSpec) =>
    buildValidPlan({ ...answers, podSecurity: 'restricted' }).yaml(`${FIRST_NODE_DIR}/admission.yaml`).plugins[0]
      .configuration;

  test('the namespaces of the distribution and of every add-on are exempt, and no other', () => {
    expect(configuration({ distro: 'kind', cni: 'calico', ingress: 'traefik' })).toMatchObject({
      defaults: { enforce: 'restricted' },
      exemptions: {
        namespaces: [
          'kube-system',
          'local-path-storage',
          'tigera-operator',
          'traefik',
          'calico-system',
          'calico-apiserver',
        ],
      },
    });
    expect(configuration({ distro: 'rke2', cni: 'calico' }).exemptions.namespaces).toContain('calico-system');
  });

  test.each([
    ['1.23', 'v1beta1'],
    ['1.25', 'v1'],
  ])('the config for %s is %s', (kubernetes, version) => {
    expect(configuration({ distro: 'k3s', kubernetes }).apiVersion).toBe(
      `pod-security.admission.config.k8s.io/${version}`,
    );
  });

  test('text that looks like a boolean or a number is quoted', () => {
    const labels = { a: 'false', b: 'on', c: '0644', d: '1_000', e: 'y' };
    const result = buildValidPlan({
      distro: 'kind',
      nodes: [{ name: 'no', role: 'control-plane', config: { labels } }],
    });
    expect(result.yaml('kind.yaml').nodes[0].labels).toEqual(labels);
  });
});

describe('kind with PodSecurityPolicy', () => {
  const desktop = buildHostFacts('macos', {
    engines: [buildEngine({ separateKernel: true, memoryMiB: 1990, cgroupVersion: 1 })],
  });
  const patch =
    'kind: ClusterConfiguration\napiServer:\n  extraArgs:\n    enable-admission-plugins: NodeRestriction,PodSecurityPolicy\n';

  test.each<Partial<TestSpec>>([{ podSecurity: 'restricted' }, { config: { kubeadmConfigPatches: [patch] } }])(
    'enabled by %j, it comes with policies that require no profile, and early pods are recreated',
    (more) => {
      const result = buildValidPlan({ distro: 'kind', kubernetes: '1.15', workers: 3, ...more }, desktop);
      expect(result.yaml('kind.yaml').kubeadmConfigPatches).toHaveLength(1);
      expect(result.text('kind.yaml')).toContain('NodeRestriction,PodSecurityPolicy');
      const objects = parseYamlDocuments(result.text('manifests/10-pod-security-policies.yaml'));
      expect(JSON.stringify(objects)).not.toMatch(/apparmor|defaultProfileName/i);
      expect(
        objects.find(({ kind }) => kind === 'RoleBinding').subjects.map(({ name }: { name: string }) => name),
      ).toEqual(['system:serviceaccounts:kube-system', 'system:nodes']);
      expect(result.steps.slice(2, 4).map(({ id }) => id)).toEqual([
        'manifests/10-pod-security-policies.yaml',
        'recreate-early-pods',
      ]);
      expect(result.finding('low-memory')?.message).toContain('virtual machine has 1.9 GB');
    },
  );

  test('from 1.25 the plugin is refused, and a default version stays before that', () => {
    const config = { kubeadmConfigPatches: [patch] };
    expect(getPlanFinding('removed-api-version', { distro: 'kind', kubernetes: '1.25', config })?.fix).toContain(
      'kubernetes: 1.24',
    );
    expect(buildValidPlan({ distro: 'kind', config }).cluster.release.minor).toBe(24);
  });
});
