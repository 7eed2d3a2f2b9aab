import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, type Node, nodeFile } from '../../model/cluster.ts';
import { type Credentials, valueAt } from '../../model/spec.ts';
import { type Placement, PROXY_FILE, placing, runAsRoot, type Secret } from '../../model/step.ts';
import { knownAddress } from '../common/address.ts';

/** A file for the folder, and how it gets to its node. */
export interface Supplied {
  change: Change;
  placement: Placement;
}

export const CONTAINERD_HOSTS = '/etc/containerd/certs.d';

export function secretOf(credentials: Credentials, encoding: Secret['encoding']): Secret {
  return 'variable' in credentials
    ? { from: 'variable', name: credentials.variable, encoding }
    : { from: 'file', path: credentials.file, encoding };
}

/** What stands in a file of the folder where `apply` puts the credentials. */
export function placeholder(owner: string): string {
  return `{{credentials:${owner}}}`;
}

function clusterDomain({ config }: Cluster): string {
  const given =
    config['cluster-domain'] ??
    valueAt(config, 'ClusterConfiguration', 'networking', 'dnsDomain') ??
    valueAt(config, 'services', 'kubelet', 'cluster_domain');
  return typeof given === 'string' && /^[\w.-]+$/.test(given) ? given : 'cluster.local';
}

/** All that a node must reach without the proxy. */
export function noProxyList(cluster: Cluster): string[] {
  const { network, nodes, api, proxy } = cluster;
  const entries = [
    ...['localhost', '127.0.0.1', '127.0.0.0/8', '::1'],
    network.podCidr,
    network.serviceCidr,
    ...nodes.flatMap((node) => [node.name, knownAddress(node)]),
    api.endpoint,
    '.svc',
    `.${clusterDomain(cluster)}`,
    ...(proxy?.noProxy ?? []),
  ];
  return [...new Set(entries)].filter((entry) => entry !== undefined);
}

/** In both letter cases: Go prefers the upper, and curl reads `http_proxy` only in the lower. */
export function proxyVariables(url: string, direct: readonly string[]): Record<string, string> {
  const upper = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct.join(',') });
  return Object.fromEntries([...upper, ...upper.map(([name, value]) => [name.toLowerCase(), value])]);
}

/** The folder's copy of `PROXY_FILE`. A service that reads it lists this among its step's `inputs`. */
export function proxyFile(node: Node): string {
  return nodeFile(node, 'proxy.env');
}

/** Writes `PROXY_FILE`, if there is a proxy. */
export function proxyChanges(cluster: Cluster, node: Node): Change[] {
  if (cluster.proxy === undefined) return [];
  const { url, credentials } = cluster.proxy;
  const withUser = credentials === undefined ? url : url.replace('://', `://${placeholder('proxy')}@`);
  const lines = Object.entries(proxyVariables(withUser, noProxyList(cluster))).map(
    ([name, value]) => `${name}="${value}"\n`,
  );
  const file = proxyFile(node);
  const secrets = credentials && { secrets: { [placeholder('proxy')]: secretOf(credentials, 'url') } };
  return [
    textFile(file, `# ${PROXY_FILE} on ${node.name}\n${lines.join('')}`),
    addStep({
      id: 'proxy',
      title: 'Write the proxy settings',
      phase: 'host',
      node: node.name,
      ...placing({ file, to: PROXY_FILE, mode: 0o600, ...secrets }),
    }),
    ...(node.facts?.os.packageManager === 'rpm-ostree' ? giveOstreeProxy(node) : []),
  ];
}

/** `rpm-ostree` only asks its daemon to download, and that has an environment of its own. */
function giveOstreeProxy(node: Node): Change[] {
  const { change, placement } = proxyDropIn(node, 'rpm-ostreed');
  const { holds, actions } = placing(placement);
  const restart = [runAsRoot('systemctl', 'daemon-reload'), runAsRoot('systemctl', 'try-restart', 'rpm-ostreed')];
  return [
    change,
    addStep({
      id: 'ostree-proxy',
      title: 'Give rpm-ostree the proxy',
      phase: 'host',
      node: node.name,
      holds,
      inputs: [proxyFile(node), placement.file],
      actions: [...actions, ...restart],
    }),
  ];
}

/** A systemd drop-in that gives a service the proxy. systemd reads it after `daemon-reload`. */
export function proxyDropIn(node: Node, service: string): Supplied {
  const file = nodeFile(node, `${service}-proxy.conf`);
  const to = `/etc/systemd/system/${service}.service.d/kubeusher-proxy.conf`;
  return {
    change: textFile(file, `# ${to} on ${node.name}\n[Service]\nEnvironmentFile=-${PROXY_FILE}\n`),
    placement: { file, to },
  };
}

/**
 * A `hosts.toml` for each mirror, under `folder` of the generated folder. containerd reads them at every pull,
 * once its `config_path` is `CONTAINERD_HOSTS`, and falls back to the registry itself.
 */
export function mirrorHosts({ mirrors = {} }: Cluster, folder: string): Supplied[] {
  return Object.entries(mirrors).map(([registry, { url, credentials }]) => {
    const table = `host.${JSON.stringify(url)}`;
    const lines = [
      `# Where containerd looks first for the images of ${registry}`,
      `[${table}]`,
      'capabilities = ["pull", "resolve"]',
      // As in k3s and RKE2, a path is the root of the registry's API, so no /v2 is added to it.
      ...(new URL(url).pathname === '/' ? [] : ['override_path = true']),
      ...(credentials ? [`[${table}.header]`, `authorization = "Basic ${placeholder(registry)}"`] : []),
    ];
    const file = `${folder}/certs.d/${registry}/hosts.toml`;
    const secret = credentials && {
      mode: 0o600,
      secrets: { [placeholder(registry)]: secretOf(credentials, 'base64') },
    };
    return {
      change: textFile(file, `${lines.join('\n')}\n`),
      placement: { file, to: `${CONTAINERD_HOSTS}/${registry}/hosts.toml`, ...secret },
    };
  });
}

/** Its folder among the artifacts. Until the node is probed, the commonest. */
export function archOf({ facts }: Node): string {
  return facts?.arch ?? 'amd64';
}

/** The user's own image archives for this node. */
export function ownImages({ artifactFiles }: Cluster, node: Node): string[] {
  return artifactFiles.filter(
    (path) => path.startsWith(`${archOf(node)}/images/`) && /\.(tar(\.\w+)?|tgz)$/.test(path),
  );
}
