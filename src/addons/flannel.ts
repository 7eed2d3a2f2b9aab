import template from '../../templates/flannel.yaml?raw';
import type { AddonRelease } from '../catalog/types.ts';
import { isAtLeast } from '../catalog/versions.ts';
import { append, type Change, set, type YamlLocation } from '../manifests/draft/change.ts';
import { fillTemplate } from '../manifests/draft/template.ts';
import type { Cluster } from '../model/cluster.ts';
import type { KeyPath } from '../model/spec.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { addManifestStep } from './install/kubectl.ts';
import { followsNodeAddresses } from './install/node-addresses.ts';

const RELEASES: readonly AddonRelease[] = [
  {
    version: 'v0.28.9',
    from: 25,
    to: 38,
    images: {
      main: 'ghcr.io/flannel-io/flannel:v0.28.9',
      plugin: 'ghcr.io/flannel-io/flannel-cni-plugin:v1.9.1-flannel3',
    },
  },
  {
    version: 'v0.15.1',
    from: 15,
    to: 24,
    images: { main: 'quay.io/coreos/flannel:v0.15.1', plugin: 'rancher/mirrored-flannelcni-flannel-cni-plugin:v1.0.0' },
  },
];

const FILE = 'manifests/20-flannel.yaml';
const NAMESPACE = 'kube-flannel';
const HEALTH_PORT = 8081;
/** The first whose manifest has a CNI plugin that knows two families. */
const FIRST_WITH_DUAL_STACK = 'v0.16';
const FIRST_WITH_READINESS = 'v0.28.9';

export const FLANNEL_DEVICES = [
  'flannel.1',
  'flannel.4096',
  'flannel-v6.1',
  'flannel-v6.4096',
  'flannel-wg',
  'flannel-wg-v6',
];

/** flanneld accepts an address in place of a device name. By default it uses the default route's device. */
const NODE_DEVICE = { name: 'FLANNELD_IFACE', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

/** Locates a path in the pod spec of flannel's DaemonSet. */
export function locateInFlannelPod(...path: KeyPath): YamlLocation {
  return { file: FILE, document: 'DaemonSet', path: ['spec', 'template', 'spec', ...path] };
}

/** Formats the ranges as members of `net-conf.json`. */
export function formatFlannelNetworks({ network: { podCidr, ipv6 } }: Cluster): string {
  return `"Network": "${podCidr}",${ipv6 ? ` "EnableIPv6": true, "IPv6Network": "${ipv6.podCidr}",` : ''}`;
}

export function installsFlannel({ cni }: Cluster): boolean {
  return cni?.name === 'flannel' && !cni.bundled;
}

/** A bundled flannel, whose version is unknown, has no health server. */
function listListeningPorts(version: string | undefined): number[] {
  return version !== undefined && isAtLeast(version, FIRST_WITH_READINESS) ? [HEALTH_PORT] : [];
}

/** Without a probe, a flannel that keeps crashing counts as ready between crashes. */
function addReadinessProbe(): Change[] {
  return [
    append(locateInFlannelPod('containers', 0, 'args'), `--healthz-port=${HEALTH_PORT}`),
    set(locateInFlannelPod('containers', 0, 'readinessProbe'), { httpGet: { path: '/readyz', port: HEALTH_PORT } }),
  ];
}

function install(cluster: Cluster, { access, version, phase }: InstallContext): AddonInstallation {
  // Before 1.17, only kube-system may use the system's priority classes.
  const namespace = cluster.release.minor >= 17 ? NAMESPACE : 'kube-system';
  const content = fillTemplate(template, {
    version,
    namespace,
    networks: formatFlannelNetworks(cluster),
    image: cluster.cni?.images?.main ?? '',
    copy: isAtLeast(version, 'v0.28.6') ? '/opt/bin/install-conf' : 'cp, -f',
  });
  return {
    namespace,
    changes: [
      { op: 'yaml', file: FILE, content },
      ...(isAtLeast(version, FIRST_WITH_READINESS) ? addReadinessProbe() : []),
      ...(followsNodeAddresses(cluster) ? [append(locateInFlannelPod('containers', 0, 'env'), NODE_DEVICE)] : []),
      addManifestStep(access, FILE, phase),
    ],
    watch: { query: ['daemonset/kube-flannel-ds', '--namespace', namespace], namespace, selector: 'app=flannel' },
  };
}

export const flannel: Addon = {
  name: 'flannel',
  label: 'flannel',
  slot: 'cni',
  summary: 'Simple and light; no network policies',
  releases: RELEASES,
  installer: {
    phase: 'network',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    install,
    listDownloads: ({ images }) => ({ images: images && [images.main, images.plugin] }),
  },
  workload: 'flannel',
  findProblems: ({ network }, { version = '' }) =>
    network.ipv6 === undefined || isAtLeast(version, FIRST_WITH_DUAL_STACK)
      ? []
      : [
          {
            message: `flannel ${version} gives pods no IPv6 address.`,
            fix: 'Choose Kubernetes 1.25 or later, or another CNI.',
          },
        ],
  hosts: {
    openPorts: ['8472/udp'],
    listListeningPorts,
    kernelModules: ['vxlan', 'br_netfilter'],
    listCniPlugins: () => ['bridge', 'host-local', 'loopback', 'portmap'],
    interfaces: ['flannel*', 'cni0'],
  },
  leftovers: {
    devices: ['cni0', ...FLANNEL_DEVICES],
    chains: ['FLANNEL-'],
    comments: ['flanneld '],
    files: ['/etc/cni/net.d/10-flannel.conflist', '/run/flannel', '/var/lib/cni/flannel'],
    networks: ['cbr0'],
  },
};
