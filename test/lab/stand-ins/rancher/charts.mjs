// The workloads that a server deploys. Follows manifests/ and pkg/deploy in k3s, and for RKE2 pkg/bootstrap/bootstrap.go and
// the charts in rancher/rke2-charts that each release names, as helm renders them: at v1.36.3+rke2r1, rke2-cilium 1.19.601,
// rke2-canal and rke2-calico v3.32.1, rke2-flannel v0.28.8, rke2-coredns 1.46.201 and rke2-ingress-nginx 4.15.107.
import { parse, parseAllDocuments } from 'yaml';
import { Unheeded } from './errors.mjs';
import { splitItems } from './settings.mjs';

const EVERY_TAINT = [{ operator: 'Exists' }];
const tolerate = (...keys) => keys.map((key) => ({ key, operator: 'Exists' }));
const [CONTROL_PLANE, MASTER, ETCD] = ['control-plane', 'master', 'etcd'].map(
  (role) => `node-role.kubernetes.io/${role}`,
);
const NOT_READY = 'node.kubernetes.io/not-ready';
const CRITICAL = tolerate('CriticalAddonsOnly', CONTROL_PLANE, MASTER);

const deployment = (name, more) => ({ kind: 'Deployment', namespace: 'kube-system', name, replicas: 1, ...more });
const daemonSet = (name, more) => ({ kind: 'DaemonSet', namespace: 'kube-system', name, ...more });
const AGENT = { hostNetwork: true, tolerations: EVERY_TAINT };

/** Each chart's workloads, and the values that it has of those that the stand-in can follow. */
const CHARTS = {
  k3s: {
    coredns: { render: () => [deployment('coredns', { app: 'kube-dns', tolerations: CRITICAL })] },
    'local-storage': { render: () => [deployment('local-path-provisioner', { tolerations: CRITICAL })] },
    'metrics-server': { render: () => [deployment('metrics-server', { tolerations: CRITICAL })] },
    // Only ServiceLB puts Traefik on the nodes' ports.
    traefik: {
      render: (_, { disabled }) => [
        deployment('traefik', { tolerations: CRITICAL }),
        ...(disabled.includes('servicelb')
          ? []
          : [daemonSet('svclb-traefik', { tolerations: CRITICAL, hostPorts: [80, 443] })]),
      ],
    },
  },
  rke2: {
    'rke2-coredns': {
      render: () => [
        deployment('rke2-coredns-rke2-coredns', {
          app: 'kube-dns',
          onePerNode: true,
          tolerations: tolerate('CriticalAddonsOnly', CONTROL_PLANE, ETCD),
        }),
      ],
    },
    'rke2-metrics-server': { render: () => [deployment('rke2-metrics-server')] },
    'rke2-ingress-nginx': { render: () => [daemonSet('rke2-ingress-nginx-controller', { hostPorts: [80, 443] })] },
    'rke2-traefik': { render: () => [daemonSet('rke2-traefik', { hostPorts: [80, 443] })] },
    'rke2-canal': {
      listValues: (minor) => ['flannel.args', 'flannel.iface', ...(minor >= 24 ? ['flannel.regexIface'] : [])],
      render: () => [daemonSet('rke2-canal', { ...AGENT, app: 'canal' })],
    },
    'rke2-flannel': {
      listValues: () => ['flannel.args'],
      render: () => [
        daemonSet('kube-flannel-ds', { hostNetwork: true, tolerations: tolerate(NOT_READY, CONTROL_PLANE, ETCD) }),
      ],
    },
    'rke2-calico': {
      // The CRD of 1.21 and 1.22 has no method `kubernetes`.
      listValues: (minor) =>
        ['firstFound', 'interface', 'canReach', 'cidrs', ...(minor >= 23 ? ['kubernetes'] : [])].map(
          (method) => `installation.calicoNetwork.nodeAddressAutodetectionV4.${method}`,
        ),
      // The chart has only the first. The operator makes the others.
      render: () => [
        deployment('tigera-operator', { ...AGENT, namespace: 'tigera-operator' }),
        daemonSet('calico-node', { ...AGENT, namespace: 'calico-system' }),
        deployment('calico-kube-controllers', { namespace: 'calico-system', tolerations: CRITICAL }),
      ],
    },
    'rke2-cilium': {
      // In 1.20, Cilium is a subchart.
      listValues: (minor) => [`${minor < 21 ? 'cilium.' : ''}operator.replicas`],
      render: (values) => [
        daemonSet('cilium', AGENT),
        deployment('cilium-operator', {
          replicas: (values.cilium ?? values).operator?.replicas ?? 2,
          onePerNode: true,
          hostNetwork: true,
          tolerations: tolerate(CONTROL_PLANE, MASTER, ETCD, NOT_READY),
        }),
      ],
    },
  },
};

/** Packaged files without a workload that matters here. */
const OTHER_FILES = {
  k3s: ['ccm', 'rolebindings', 'runtimes'],
  rke2: [
    ...['rke2-calico-crd', 'rke2-traefik-crd', 'rke2-multus', 'rke2-kube-proxy', 'rke2-runtimeclasses'],
    ...['rke2-snapshot-controller', 'rke2-snapshot-controller-crd', 'rke2-snapshot-validation-webhook'],
  ],
};

/** The names in the manifests folder that each start writes over. */
const listPackagedNames = (product) => [...Object.keys(CHARTS[product]), ...OTHER_FILES[product]];

/** The paths of the user's own files that a server applies from its manifests folder. */
export function listManifests({ product, dataDir, disabled }, machine) {
  const folder = `${dataDir}/server/manifests`;
  const files = machine.list(folder);
  const toName = (file) => file.replace(/\.[^.]*$/, '');
  const packaged = listPackagedNames(product);
  const idle = disabled.find((name) => ![...packaged, 'servicelb', ...files.map(toName)].includes(name));
  if (idle !== undefined) throw new Unheeded(`disable names ${idle}, which the real ${product} does not deploy`);
  const own = files.filter((file) => /^[^.].*\.(ya?ml|json)$/i.test(file) && !files.includes(`${file}.skip`));
  const lost = own.find((file) => packaged.includes(toName(file)));
  if (lost !== undefined) throw new Unheeded(`the real ${product} writes over ${folder}/${lost} when it starts`);
  return own.filter((file) => !disabled.includes(toName(file))).map((file) => `${folder}/${file}`);
}

/** The HelmChartConfigs in a server's manifests folder. */
export const readChartConfigs = (settings, machine) =>
  listManifests(settings, machine)
    .flatMap((path) => parseAllDocuments(machine.read(path)).map((document) => document.toJS()))
    .filter((object) => object?.kind === 'HelmChartConfig');

const listPaths = (value) =>
  value?.constructor === Object
    ? Object.entries(value).flatMap(([key, inner]) => listPaths(inner).map((path) => [key, ...path]))
    : [[]];

function chooseCharts({ product, minor, flags, cni, disabled }, deployed) {
  if (product === 'k3s') return Object.keys(CHARTS.k3s).filter((name) => !disabled.includes(name));
  // From 1.36 a new cluster gets Traefik, and one that has ingress-nginx keeps it unless the flag says otherwise.
  const usual = minor < 36 || deployed.includes('rke2-ingress-nginx') ? 'ingress-nginx' : 'traefik';
  return ['coredns', 'metrics-server', cni, ...splitItems(flags['ingress-controller'] ?? usual)]
    .map((name) => `rke2-${name}`)
    .filter((name) => name !== 'rke2-none' && !disabled.includes(name));
}

/** The bundled charts that are on, each with its values and its workloads. `deployed` names those that were on before. */
export function renderCharts(settings, configs, deployed = []) {
  const charts = CHARTS[settings.product];
  for (const { apiVersion, metadata } of configs) {
    if (apiVersion !== 'helm.cattle.io/v1' || metadata.namespace !== 'kube-system' || !(metadata.name in charts))
      throw new Unheeded(`the HelmChartConfig ${metadata.namespace}/${metadata.name} belongs to no bundled chart`);
  }
  return chooseCharts(settings, deployed).map((name) => {
    const { listValues = () => [], render } = charts[name];
    const { valuesContent = '', ...others } = configs.find(({ metadata }) => metadata.name === name)?.spec ?? {};
    const values = parse(valuesContent) ?? {};
    const paths = [...listPaths(values).map((path) => path.join('.')), ...Object.keys(others)];
    const unread = paths.find((path) => !listValues(settings.minor).includes(path));
    if (unread !== undefined) throw new Unheeded(`${name} of 1.${settings.minor} is not known to read ${unread}`);
    return { name, values, workloads: render(values, settings) };
  });
}

/** A workload as an object for the API server. */
export function toObject({ kind, namespace, name, app = name, replicas, onePerNode, hostPorts = [], ...pod }) {
  const labels = { 'k8s-app': app };
  const apart = [{ labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' }];
  const ports = hostPorts.map((port) => ({ containerPort: port, hostPort: port }));
  const spec = {
    ...pod,
    containers: [{ name, image: `example.invalid/${name}`, ports }],
    ...(onePerNode && { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } }),
  };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}
