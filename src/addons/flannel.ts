import template from '../../templates/flannel.yaml?raw';
import { atLeast } from '../catalog/versions.ts';
import { append, type Change, set, type Target } from '../manifests/draft/change.ts';
import { fill } from '../manifests/draft/template.ts';
import type { Cluster } from '../model/cluster.ts';
import type { KeyPath } from '../model/spec.ts';
import { type Addon, type AddonContext, followsNodeAddresses, manifestStep } from './addon.ts';

const FILE = 'manifests/20-flannel.yaml';
const HEALTH_PORT = 8081;
const FIRST_WITH_READINESS = 'v0.28.9';

/** flanneld takes an address as the name of the device that has it. Its own choice is the default route's. */
const NODE_DEVICE = { name: 'FLANNELD_IFACE', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

/** A place in the spec of flannel's pods. */
export function flannelPod(...path: KeyPath): Target {
  return { file: FILE, document: 'DaemonSet', path: ['spec', 'template', 'spec', ...path] };
}

export function hasOwnFlannel({ cni }: Cluster): boolean {
  return cni?.name === 'flannel' && !cni.bundled;
}

export function flannelNamespace({ release }: Cluster): string {
  // Before 1.17, only kube-system may use the system's priority classes.
  return release.minor >= 17 ? 'kube-flannel' : 'kube-system';
}

/** A distribution's own flannel, whose version is not known, has no health server. */
export function listFlannelPorts(version: string | undefined): number[] {
  return version !== undefined && atLeast(version, FIRST_WITH_READINESS) ? [HEALTH_PORT] : [];
}

/** Without a probe, a flannel that keeps crashing counts as ready between crashes. */
function readiness(): Change[] {
  return [
    append(flannelPod('containers', 0, 'args'), `--healthz-port=${HEALTH_PORT}`),
    set(flannelPod('containers', 0, 'readinessProbe'), { httpGet: { path: '/readyz', port: HEALTH_PORT } }),
  ];
}

export function flannel(cluster: Cluster, { access }: AddonContext, version: string): Addon {
  const namespace = flannelNamespace(cluster);
  const content = fill(template, {
    version,
    namespace,
    podCidr: cluster.network.podCidr,
    image: cluster.cni?.images?.main ?? '',
    copy: atLeast(version, 'v0.28.6') ? '/opt/bin/install-conf' : 'cp, -f',
  });
  return {
    namespace,
    changes: [
      { op: 'yaml', file: FILE, content },
      ...(atLeast(version, FIRST_WITH_READINESS) ? readiness() : []),
      ...(followsNodeAddresses(cluster) ? [append(flannelPod('containers', 0, 'env'), NODE_DEVICE)] : []),
      manifestStep(access, FILE, 'network'),
    ],
    watch: { query: ['daemonset/kube-flannel-ds', '--namespace', namespace], namespace, selector: 'app=flannel' },
  };
}
