import { describe, expect, test } from 'vitest';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, getFlannelPodSpec, getPlanFinding, type TestSpec } from '../support/plans.ts';

const makeNodes = (...addresses: (string | undefined)[]) =>
  addresses.map((address, index) => ({
    name: `n${index}`,
    role: index === 0 ? ('control-plane' as const) : ('worker' as const),
    host: `admin@n${index}.example.com`,
    address,
  }));
const PRIVATE = makeNodes('192.168.56.10', '192.168.56.11');
const DEVICE = { name: 'FLANNELD_IFACE', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

describe("a node's address", () => {
  const getCalicoDetection = (spec: TestSpec) =>
    buildValidPlan({ ...spec, cni: 'calico' }).yaml('helm/tigera-operator.values.yaml').installation.calicoNetwork
      .nodeAddressAutodetectionV4;

  test.each<TestSpec>([
    { distro: 'kubeadm' },
    { distro: 'kubeadm', kubernetes: '1.24' },
    { distro: 'rke2', kubernetes: '1.26' },
    { distro: 'rke' },
  ])("is used by the tunnels of kubeusher's flannel on %j", (spec) => {
    const result = buildValidPlan({ ...spec, cni: 'flannel', nodes: PRIVATE }, buildHostFacts('rocky-9'));
    expect(getFlannelPodSpec(result).containers[0].env).toContainEqual(DEVICE);
  });

  test.each(['kubeadm', 'k3s'] as const)("replaces the method that Calico's operator chose on %s", (distro) => {
    // Helm sends a merge patch, and the operator accepts one method only.
    const merged = { firstFound: true, ...getCalicoDetection({ distro, nodes: PRIVATE }) };
    expect(Object.entries(merged).filter(([, value]) => value)).toEqual([['kubernetes', 'NodeInternalIP']]);
  });

  test.each([[[undefined, undefined]], [['192.168.56.10', 'fd00::11']]])(
    'lets the pod network choose its device with %j',
    (addresses) => {
      const spec = { distro: 'kubeadm', nodes: makeNodes(...addresses) } as const;
      expect(getFlannelPodSpec(buildValidPlan({ ...spec, cni: 'flannel' })).containers[0].env).not.toContainEqual(
        DEVICE,
      );
      expect(getCalicoDetection(spec)).toBeUndefined();
    },
  );
});

describe("a port that the pod network's agents bind", () => {
  const findPortConflict = (spec: TestSpec, port: number) =>
    getPlanFinding(
      'port-in-use',
      spec,
      buildHostFacts('debian-13', { network: { listening: [{ port, protocol: 'tcp', address: '0.0.0.0' }] } }),
    );

  test.each<[TestSpec, number, string]>([
    [{ distro: 'kubeadm', cni: 'flannel' }, 8081, 'flannel'],
    [{ distro: 'kubeadm', cni: 'canal' }, 9099, 'Canal'],
    [{ distro: 'rke2' }, 9099, 'Canal'],
    [{ distro: 'k3s', cni: 'calico' }, 9098, 'Calico'],
    [{ distro: 'k3s', cni: 'calico' }, 5473, 'Calico'],
    [{ distro: 'kubeadm', cni: 'cilium' }, 9963, 'Cilium'],
    [{ distro: 'rke2', cni: 'cilium' }, 9234, 'Cilium'],
  ])('is checked for %j: %i', (spec, port, label) => {
    expect(findPortConflict(spec, port)?.message).toBe(
      `Another process listens on port ${port}, which ${label} needs.`,
    );
  });

  test.each<[TestSpec, number]>([
    [{ distro: 'k3s' }, 8081],
    [{ distro: 'kind', cni: 'flannel' }, 8081],
    [{ distro: 'kubeadm', cni: 'flannel', kubernetes: '1.24' }, 8081],
    [{ distro: 'kubeadm', cni: 'cilium', kubernetes: '1.24' }, 9963],
  ])('is free for others with %j: %i', (spec, port) => {
    expect(findPortConflict(spec, port)).toBeUndefined();
  });
});

describe("an Ingress's ADDRESS", () => {
  const getTraefikValues = (spec: TestSpec) =>
    buildValidPlan({ ...spec, ingress: 'traefik' }, buildHostFacts('ubuntu-22.04')).yaml('helm/traefik.values.yaml');
  const getNginxValues = (spec: TestSpec) =>
    buildValidPlan({ ...spec, ingress: 'nginx' }, buildHostFacts('debian-13')).yaml('helm/ingress-nginx.values.yaml')
      .controller;

  test("is a node's where Traefik has host ports", () => {
    expect(getTraefikValues({ distro: 'kubeadm', nodes: PRIVATE }).providers.kubernetesIngress).toEqual({
      publishedService: { enabled: false },
      ingressEndpoint: { ip: '192.168.56.10' },
    });
    expect(getTraefikValues({ distro: 'kubeadm', kubernetes: '1.24', nodes: PRIVATE })).toMatchObject({
      providers: { kubernetesIngress: { publishedService: { enabled: false } } },
      additionalArguments: ['--providers.kubernetesingress.ingressendpoint.ip=192.168.56.10'],
    });
    // RKE's control planes have taints that the ingress does not tolerate.
    expect(getTraefikValues({ distro: 'rke', nodes: PRIVATE }).providers.kubernetesIngress.ingressEndpoint).toEqual({
      ip: '192.168.56.11',
    });
  });

  test("is the load balancer's where there is one, also with the Traefik chart that publishes nothing itself", () => {
    expect(getTraefikValues({ distro: 'existing', kubernetes: '1.21' }).providers.kubernetesIngress).toEqual({
      publishedService: { enabled: true },
    });
    expect(getNginxValues({ distro: 'k3s' }).publishService).toBeUndefined();
  });

  test('is not the ClusterIP where ingress-nginx has host ports', () => {
    expect(getNginxValues({ distro: 'kubeadm' })).toMatchObject({
      service: { type: 'ClusterIP' },
      publishService: { enabled: false },
    });
  });

  test('is localhost on kind, whose nodes the workstation may have no route to', () => {
    expect(getTraefikValues({ distro: 'kind' }).providers.kubernetesIngress.ingressEndpoint).toEqual({
      hostname: 'localhost',
    });
    expect(getNginxValues({ distro: 'kind' })).toMatchObject({
      publishService: { enabled: false },
      extraArgs: { 'publish-status-address': 'localhost' },
    });
  });
});

test("ingress-nginx on kind starts few enough workers for Podman's pids limit, however many cores there are", () => {
  const { controller } = buildValidPlan({ distro: 'kind', ingress: 'nginx' }).yaml('helm/ingress-nginx.values.yaml');
  expect(controller.config).toEqual({ 'worker-processes': '2' });
});

test("the README says what apply adds to helm's command", () => {
  const readme = buildValidPlan({ distro: 'kubeadm', kubernetes: '1.33', cni: 'calico', ingress: 'traefik' }).text(
    'README.md',
  );
  expect(readme).toContain('# With helm 4, add --server-side=false.');
  expect(readme).toMatch(/helm show crds traefik --repo .* \| .* apply --server-side --force-conflicts -f -/);
});
