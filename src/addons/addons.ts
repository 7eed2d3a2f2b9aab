import { CALICO, CILIUM, FLANNEL, INGRESS_NGINX, TRAEFIK } from '../catalog/addons.ts';
import type { AddonRelease, FlannelRelease } from '../catalog/types.ts';
import type { Cluster, CniName, IngressName } from '../model/cluster.ts';
import type { Addon, AddonContext, AddonMaker } from './addon.ts';
import { bridge } from './bridge.ts';
import { calico } from './calico.ts';
import { canal } from './canal.ts';
import { chainsPortmap, cilium, listCiliumPorts } from './cilium.ts';
import { flannel, listFlannelPorts } from './flannel.ts';
import { nginx, traefik } from './ingress.ts';

interface AddonKind {
  label: string;
  /** Absent for one that has no image of its own. */
  releases?: readonly (AddonRelease | FlannelRelease)[];
  /** Absent for one that only a distribution installs. */
  make?: AddonMaker;
  /** A part of the name of its main workload, whoever installs it. */
  workload?: string;
  /** Where its pods may run, whoever installs it. */
  namespaces?: readonly string[];
  /** What it needs open between the nodes. */
  ports?: readonly string[];
  /** The TCP ports that its pods bind on a node's own network. A distribution's own has no version. */
  listens?(version: string | undefined): readonly number[];
  needsHelm?: boolean;
}

export const ADDONS: Readonly<Record<CniName | IngressName, AddonKind>> = {
  kindnet: { label: 'kindnet', workload: 'kindnet' },
  bridge: { label: 'bridge', make: bridge },
  flannel: {
    label: 'flannel',
    releases: FLANNEL,
    make: flannel,
    workload: 'flannel',
    ports: ['8472/udp'],
    listens: listFlannelPorts,
  },
  canal: {
    label: 'Canal',
    releases: CALICO,
    make: canal,
    workload: 'canal',
    ports: ['8472/udp', '9099/tcp'],
    listens: () => [9099],
  },
  calico: {
    label: 'Calico',
    releases: CALICO,
    make: calico,
    workload: 'calico-node',
    namespaces: ['tigera-operator', 'calico-system', 'calico-apiserver'],
    ports: ['179/tcp', '4789/udp', '5473/tcp'],
    // Typha, and the probes of Typha and Felix.
    listens: () => [5473, 9098, 9099],
    needsHelm: true,
  },
  cilium: {
    label: 'Cilium',
    releases: CILIUM,
    make: cilium,
    workload: 'cilium',
    ports: ['4240/tcp', '8472/udp'],
    listens: listCiliumPorts,
    needsHelm: true,
  },
  traefik: { label: 'Traefik', releases: TRAEFIK, make: traefik, workload: 'traefik', needsHelm: true },
  nginx: { label: 'ingress-nginx', releases: INGRESS_NGINX, make: nginx, workload: 'nginx', needsHelm: true },
};

/** The CNI and the ingress, those that there are. */
export function chosenAddons({ cni, ingress }: Cluster): NonNullable<Cluster['cni' | 'ingress']>[] {
  return [cni, ingress].filter((choice) => choice !== null);
}

/** Those that kubeusher installs. */
export function ownAddons(cluster: Cluster, setting: AddonContext): Addon[] {
  return chosenAddons(cluster)
    .filter((choice) => !choice.bundled)
    .flatMap(({ name, version = '' }) => ADDONS[name].make?.(cluster, setting, version) ?? []);
}

/** The reference plugins that the pod network calls and does not bring along. */
export function pluginsNeeded(cluster: Cluster, setting: AddonContext): string[] {
  const { cni } = cluster;
  if (cni === null || cni.bundled) return [];
  if (cni.name === 'flannel' || cni.name === 'bridge') return ['bridge', 'host-local', 'loopback', 'portmap'];
  return chainsPortmap(cluster, setting) ? ['portmap'] : [];
}
