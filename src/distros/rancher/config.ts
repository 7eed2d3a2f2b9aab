import { ADMISSION_FILE, ADMISSION_HEADER } from '../../addons/pod-security.ts';
import { append, type Change, set, type Target, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, controlPlanes, type Node, nodeFile } from '../../model/cluster.ts';
import { withPort } from '../../model/destination.ts';
import type { NativeConfig } from '../../model/spec.ts';
import { isKeyOfRole } from '../../spec/native-config.ts';
import { dnsAddress } from '../../util/cidr.ts';
import { apiAddress, certificateNames, givenIp } from '../common/address.ts';
import type { DistroConfig, DistroNodes, DistroSecurity } from '../distro.ts';
import type { Product } from './paths.ts';
import { RANCHER_PATHS } from './paths.ts';

export function roleOf({ role }: Node): 'server' | 'agent' {
  return role === 'worker' ? 'agent' : 'server';
}

export function configKey(node: Node, key: string): Target {
  return { file: nodeFile(node, 'config.yaml'), path: [key] };
}

export function onServers(cluster: Cluster, buildChange: typeof set, key: string, value: unknown): Change[] {
  return controlPlanes(cluster).map((node) => buildChange(configKey(node, key), value));
}

export function hostPath(product: Product, name: string): string {
  return `${RANCHER_PATHS[product].service.configFolder}/${name}`;
}

export function configFiles(product: Product, joinPort: number, cluster: Cluster, admission: object | null): Change[] {
  const { network, nodes } = cluster;
  const names = certificateNames(cluster);
  const joinSettings = {
    server: `https://${withPort(apiAddress(cluster), joinPort)}`,
    'token-file': hostPath(product, 'token'),
  };
  const serverSettings = {
    'cluster-cidr': network.podCidr,
    'service-cidr': network.serviceCidr,
    'cluster-dns': dnsAddress(network.serviceCidr),
    ...(names.length > 0 && { 'tls-san': names }),
  };
  const configs = nodes.map((node) => {
    const values = { 'node-name': node.name, 'node-ip': givenIp(node) };
    const config = {
      ...values,
      ...(node !== nodes[0] && joinSettings),
      ...(node.role === 'control-plane' && serverSettings),
    };
    return yamlFile(nodeFile(node, 'config.yaml'), `${hostPath(product, 'config.yaml')} on ${node.name}`, [config]);
  });
  if (admission === null) return configs;
  const files = controlPlanes(cluster).map((node) =>
    yamlFile(nodeFile(node, ADMISSION_FILE), ADMISSION_HEADER, [admission]),
  );
  return [...configs, ...files];
}

export function admissionArgument(product: Product, cluster: Cluster): Change[] {
  const argument = `admission-control-config-file=${hostPath(product, ADMISSION_FILE)}`;
  return onServers(cluster, append, 'kube-apiserver-arg', argument);
}

interface SharedDistroParts {
  config: Pick<DistroConfig, 'findTargets' | 'getImmutableNodeSettings' | 'setKubeletOption'>;
  security: DistroSecurity;
  nodes: DistroNodes;
}

export function sharedTraits(product: Product): SharedDistroParts {
  return {
    config: {
      findTargets: ({ nodes }, key, only) =>
        (only === undefined ? nodes : [only])
          .filter((node) => isKeyOfRole(product, key, roleOf(node)))
          .map((node) => configKey(node, key)),
      getImmutableNodeSettings: (cluster, node) => ({
        'config.data-dir': dataFolder(product, cluster, node),
        // The endpoint itself is not recorded, because it contains a password and may change.
        ...(node.role === 'control-plane' && {
          'the datastore': configured(cluster, node, 'datastore-endpoint') === undefined ? 'embedded' : 'external',
        }),
      }),
      setKubeletOption: (_, node, { flag, value }) => [append(configKey(node, 'kubelet-arg'), `${flag}=${value}`)],
    },
    security: { confinesPods: true, enableSelinux: (node) => [set(configKey(node, 'selinux'), true)] },
    nodes: {
      getVersionCommand: () => ({
        argv: ['sh', '-c', `PATH="$PATH:/usr/local/bin:/opt/bin:/opt/rke2/bin" ${product} --version`],
      }),
    },
  };
}

/** Reads a key of the user's `config`. The node's value overrides the cluster's. */
export function configured({ config }: Cluster, node: Node, key: string): unknown {
  return node.config?.[key] ?? config[key];
}

export function dataFolder(product: Product, cluster: Cluster, node: Node): string {
  return String(configured(cluster, node, 'data-dir') ?? RANCHER_PATHS[product].service.dataFolder);
}

/** Returns the path at which a server writes the administrator's kubeconfig. */
export function findKubeconfig(product: Product, cluster: Cluster, node: Node): string {
  return String(configured(cluster, node, 'write-kubeconfig') ?? RANCHER_PATHS[product].kubeconfig);
}

export function disables(config: NativeConfig, component: string): boolean {
  return [config.disable].flat().join().split(',').includes(component);
}

/** k3s's ServiceLB is what puts its ingress on ports 80 and 443 of the nodes. */
export function disablesServiceLb(cluster: Cluster): boolean {
  return [cluster, ...controlPlanes(cluster)].some(({ config = {} }) => disables(config, 'servicelb'));
}
