import { describe, expect, test } from 'vitest';
import { hostFacts } from '../support/facts.ts';
import { type Answers, findingFor, flannelPodOf, planned } from '../support/plans.ts';

const nodesAt = (...addresses: (string | undefined)[]) =>
  addresses.map((address, index) => ({
    name: `n${index}`,
    role: index === 0 ? ('control-plane' as const) : ('worker' as const),
    host: `admin@n${index}.example.com`,
    address,
  }));
const PRIVATE = nodesAt('192.168.56.10', '192.168.56.11');
const DEVICE = { name: 'FLANNELD_IFACE', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

describe("a node's address", () => {
  const detectionOf = (answers: Answers) =>
    planned({ ...answers, cni: 'calico' }).yaml('helm/tigera-operator.values.yaml').installation.calicoNetwork
      .nodeAddressAutodetectionV4;

  test.each<Answers>([
    { distro: 'kubeadm' },
    { distro: 'kubeadm', kubernetes: '1.24' },
    { distro: 'rke2', kubernetes: '1.26' },
    { distro: 'rke' },
  ])('ends the tunnels of our own flannel on %j', (answers) => {
    const result = planned({ ...answers, cni: 'flannel', nodes: PRIVATE }, hostFacts('rocky-9'));
    expect(flannelPodOf(result).containers[0].env).toContainEqual(DEVICE);
  });

  test.each(['kubeadm', 'k3s'] as const)("replaces the method that Calico's operator chose on %s", (distro) => {
    // Helm sends a merge patch, and the operator accepts one method only.
    const merged = { firstFound: true, ...detectionOf({ distro, nodes: PRIVATE }) };
    expect(Object.entries(merged).filter(([, value]) => value)).toEqual([['kubernetes', 'NodeInternalIP']]);
  });

  test.each([[[undefined, undefined]], [['192.168.56.10', 'fd00::11']]])(
    'leaves the pod network its own choice with %j',
    (addresses) => {
      const answers = { distro: 'kubeadm', nodes: nodesAt(...addresses) } as const;
      expect(flannelPodOf(planned({ ...answers, cni: 'flannel' })).containers[0].env).not.toContainEqual(DEVICE);
      expect(detectionOf(answers)).toBeUndefined();
    },
  );
});

describe("a port that the pod network's agents bind", () => {
  const withListener = (answers: Answers, port: number) =>
    findingFor(
      'port-in-use',
      answers,
      hostFacts('debian-13', { network: { listening: [{ port, protocol: 'tcp', address: '0.0.0.0' }] } }),
    );

  test.each<[Answers, number, string]>([
    [{ distro: 'kubeadm', cni: 'flannel' }, 8081, 'flannel'],
    [{ distro: 'kubeadm', cni: 'canal' }, 9099, 'Canal'],
    [{ distro: 'rke2' }, 9099, 'Canal'],
    [{ distro: 'k3s', cni: 'calico' }, 9098, 'Calico'],
    [{ distro: 'k3s', cni: 'calico' }, 5473, 'Calico'],
    [{ distro: 'kubeadm', cni: 'cilium' }, 9963, 'Cilium'],
    [{ distro: 'rke2', cni: 'cilium' }, 9234, 'Cilium'],
  ])('is checked for %j: %i', (answers, port, label) => {
    expect(withListener(answers, port)?.message).toBe(`Another program listens on port ${port}, which ${label} needs.`);
  });

  test.each<[Answers, number]>([
    [{ distro: 'k3s' }, 8081],
    [{ distro: 'kind', cni: 'flannel' }, 8081],
    [{ distro: 'kubeadm', cni: 'flannel', kubernetes: '1.24' }, 8081],
    [{ distro: 'kubeadm', cni: 'cilium', kubernetes: '1.24' }, 9963],
  ])('is free for others with %j: %i', (answers, port) => {
    expect(withListener(answers, port)).toBeUndefined();
  });
});

describe("an Ingress's ADDRESS", () => {
  const traefikOf = (answers: Answers) =>
    planned({ ...answers, ingress: 'traefik' }, hostFacts('ubuntu-22.04')).yaml('helm/traefik.values.yaml');
  const nginxOf = (answers: Answers) =>
    planned({ ...answers, ingress: 'nginx' }, hostFacts('debian-13')).yaml('helm/ingress-nginx.values.yaml').controller;

  test("is a node's where Traefik has host ports", () => {
    expect(traefikOf({ distro: 'kubeadm', nodes: PRIVATE }).providers.kubernetesIngress).toEqual({
      publishedService: { enabled: false },
      ingressEndpoint: { ip: '192.168.56.10' },
    });
    expect(traefikOf({ distro: 'kubeadm', kubernetes: '1.24', nodes: PRIVATE })).toMatchObject({
      providers: { kubernetesIngress: { publishedService: { enabled: false } } },
      additionalArguments: ['--providers.kubernetesingress.ingressendpoint.ip=192.168.56.10'],
    });
    // RKE's control planes have taints that the ingress does not tolerate.
    expect(traefikOf({ distro: 'rke', nodes: PRIVATE }).providers.kubernetesIngress.ingressEndpoint).toEqual({
      ip: '192.168.56.11',
    });
  });

  test("is the load balancer's where there is one, also with the Traefik chart that publishes nothing itself", () => {
    expect(traefikOf({ distro: 'existing', kubernetes: '1.21' }).providers.kubernetesIngress).toEqual({
      publishedService: { enabled: true },
    });
    expect(nginxOf({ distro: 'k3s' }).publishService).toBeUndefined();
  });

  test('is not the ClusterIP where ingress-nginx has host ports', () => {
    expect(nginxOf({ distro: 'kubeadm' })).toMatchObject({
      service: { type: 'ClusterIP' },
      publishService: { enabled: false },
    });
  });

  test('is localhost on kind, whose nodes the workstation may have no route to', () => {
    expect(traefikOf({ distro: 'kind' }).providers.kubernetesIngress.ingressEndpoint).toEqual({
      hostname: 'localhost',
    });
    expect(nginxOf({ distro: 'kind' })).toMatchObject({
      publishService: { enabled: false },
      extraArgs: { 'publish-status-address': 'localhost' },
    });
  });
});

test("ingress-nginx on kind starts few enough workers for Podman's pids limit, however many cores there are", () => {
  const { controller } = planned({ distro: 'kind', ingress: 'nginx' }).yaml('helm/ingress-nginx.values.yaml');
  expect(controller.config).toEqual({ 'worker-processes': '2' });
});

test("the README says what apply adds to helm's command", () => {
  const readme = planned({ distro: 'kubeadm', kubernetes: '1.33', cni: 'calico', ingress: 'traefik' }).text(
    'README.md',
  );
  expect(readme).toContain('# With helm 4, add --server-side=false.');
  expect(readme).toMatch(/helm show crds traefik --repo .* \| .* apply --server-side --force-conflicts -f -/);
});
