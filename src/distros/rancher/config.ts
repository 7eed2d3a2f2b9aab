import { ADMISSION_FILE, ADMISSION_HEADER } from '../../addons/pod-security.ts';
import { append, type Change, set, type YamlLocation, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, joinRanges, listControlPlanes, type Node } from '../../model/cluster.ts';
import { joinHostPort } from '../../model/destination.ts';
import type { NativeConfig } from '../../model/spec.ts';
import { isKeyOfRole } from '../../spec/native-config.ts';
import { getDnsAddress } from '../../util/cidr.ts';
import { formatNodeIps, getApiAddress, listCertificateNames } from '../common/address.ts';
import type { DistroConfig, DistroNodes, DistroSecurity } from '../distro.ts';
import type { RancherProduct } from './paths.ts';
import { RANCHER_PATHS } from './paths.ts';

export function toRancherRole({ role }: Node): 'server' | 'agent' {
  return role === 'worker' ? 'agent' : 'server';
}

export function locateConfigKey(node: Node, key: string): YamlLocation {
  return { file: getNodeFilePath(node, 'config.yaml'), path: [key] };
}

export function changeOnServers(cluster: Cluster, buildChange: typeof set, key: string, value: unknown): Change[] {
  return listControlPlanes(cluster).map((node) => buildChange(locateConfigKey(node, key), value));
}

export function getConfigPath(product: RancherProduct, name: string): string {
  return `${RANCHER_PATHS[product].service.configFolder}/${name}`;
}

export function buildRancherConfigFiles(
  product: RancherProduct,
  joinPort: number,
  cluster: Cluster,
  admission: object | null,
): Change[] {
  const { network, nodes } = cluster;
  const names = listCertificateNames(cluster);
  const joinSettings = {
    server: `https://${joinHostPort(getApiAddress(cluster), joinPort)}`,
    'token-file': getConfigPath(product, 'token'),
  };
  const serverSettings = {
    'cluster-cidr': joinRanges(network, 'podCidr'),
    'service-cidr': joinRanges(network, 'serviceCidr'),
    'cluster-dns': getDnsAddress(network.serviceCidr),
    ...(names.length > 0 && { 'tls-san': names }),
  };
  const configs = nodes.map((node) => {
    const values = { 'node-name': node.name, 'node-ip': formatNodeIps(node) };
    const config = {
      ...values,
      ...(node !== nodes[0] && joinSettings),
      ...(node.role === 'control-plane' && serverSettings),
    };
    return yamlFile(getNodeFilePath(node, 'config.yaml'), `${getConfigPath(product, 'config.yaml')} on ${node.name}`, [
      config,
    ]);
  });
  if (admission === null) return configs;
  const files = listControlPlanes(cluster).map((node) =>
    yamlFile(getNodeFilePath(node, ADMISSION_FILE), ADMISSION_HEADER, [admission]),
  );
  return [...configs, ...files];
}

export function buildAdmissionArgument(product: RancherProduct, cluster: Cluster): Change[] {
  const argument = `admission-control-config-file=${getConfigPath(product, ADMISSION_FILE)}`;
  return changeOnServers(cluster, append, 'kube-apiserver-arg', argument);
}

interface SharedDistroParts {
  config: Pick<DistroConfig, 'findTargets' | 'getImmutableNodeSettings' | 'setKubeletOption'>;
  security: DistroSecurity;
  nodes: DistroNodes;
}

export function buildSharedDistroParts(product: RancherProduct): SharedDistroParts {
  return {
    config: {
      findTargets: ({ nodes }, key, only) =>
        (only === undefined ? nodes : [only])
          .filter((node) => isKeyOfRole(product, key, toRancherRole(node)))
          .map((node) => locateConfigKey(node, key)),
      getImmutableNodeSettings: (cluster, node) => ({
        'config.data-dir': getDataFolder(product, cluster, node),
        // The endpoint itself is not recorded, because it contains a password and may change.
        ...(node.role === 'control-plane' && {
          'the datastore':
            getRancherSetting(cluster, node, 'datastore-endpoint') === undefined ? 'embedded' : 'external',
        }),
      }),
      setKubeletOption: (_, node, { flag, value }) => [
        append(locateConfigKey(node, 'kubelet-arg'), `${flag}=${value}`),
      ],
    },
    security: { confinesPods: true, enableSelinux: (node) => [set(locateConfigKey(node, 'selinux'), true)] },
    nodes: {
      getVersionCommand: () => ({
        argv: ['sh', '-c', `PATH="$PATH:/usr/local/bin:/opt/bin:/opt/rke2/bin" ${product} --version`],
      }),
    },
  };
}

/** Reads a key of the user's `config`. The node's value overrides the cluster's. */
export function getRancherSetting({ config }: Cluster, node: Node, key: string): unknown {
  return node.config?.[key] ?? config[key];
}

export function getDataFolder(product: RancherProduct, cluster: Cluster, node: Node): string {
  return String(getRancherSetting(cluster, node, 'data-dir') ?? RANCHER_PATHS[product].service.dataFolder);
}

/** Returns the path at which a server writes the administrator's kubeconfig. */
export function findKubeconfig(product: RancherProduct, cluster: Cluster, node: Node): string {
  return String(getRancherSetting(cluster, node, 'write-kubeconfig') ?? RANCHER_PATHS[product].kubeconfig);
}

export function isComponentDisabled(config: NativeConfig, component: string): boolean {
  return [config.disable].flat().join().split(',').includes(component);
}

/** k3s's ServiceLB is what puts its ingress on ports 80 and 443 of the nodes. */
export function disablesServiceLb(cluster: Cluster): boolean {
  return [cluster, ...listControlPlanes(cluster)].some(({ config = {} }) => isComponentDisabled(config, 'servicelb'));
}
