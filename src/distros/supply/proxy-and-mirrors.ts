import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, listAllRanges, type Node } from '../../model/cluster.ts';
import { type Credentials, getValueAt } from '../../model/spec.ts';
import { type Placement, PROXY_FILE, planFileInstall, runAsRoot, type Secret } from '../../model/step.ts';
import { findNodeAddress } from '../common/address.ts';

/** A generated file, and where it is installed on its node. */
export interface InstalledFile {
  change: Change;
  placement: Placement;
}

export const CONTAINERD_HOSTS = '/etc/containerd/certs.d';

export function toCredentialsSecret(credentials: Credentials, encoding: Secret['encoding']): Secret {
  return 'variable' in credentials
    ? { from: 'variable', name: credentials.variable, encoding }
    : { from: 'file', path: credentials.file, encoding };
}

/** Formats the placeholder that `apply` replaces with the credentials when it installs a file. */
export function formatCredentialsPlaceholder(owner: string): string {
  return `{{credentials:${owner}}}`;
}

function getClusterDomain({ config }: Cluster): string {
  const domain =
    config['cluster-domain'] ??
    getValueAt(config, 'ClusterConfiguration', 'networking', 'dnsDomain') ??
    getValueAt(config, 'services', 'kubelet', 'cluster_domain');
  return typeof domain === 'string' && /^[\w.-]+$/.test(domain) ? domain : 'cluster.local';
}

/** Lists the hosts, domains and ranges that a node must reach without the proxy. */
export function listNoProxyEntries(cluster: Cluster): string[] {
  const { network, nodes, api, proxy } = cluster;
  const entries = [
    ...['localhost', '127.0.0.1', '127.0.0.0/8', '::1'],
    ...listAllRanges(network),
    ...cluster.nodeRanges,
    ...nodes.flatMap((node) => [node.name, findNodeAddress(node), node.ipv6Addresses?.[0]]),
    api.endpoint,
    api.vip,
    '.svc',
    `.${getClusterDomain(cluster)}`,
    ...(proxy?.noProxy ?? []),
  ];
  return [...new Set(entries)].filter((entry) => entry !== undefined);
}

/** Sets each variable in both cases: Go prefers upper case, and curl reads `http_proxy` only in lower case. */
export function buildProxyVariables(url: string, noProxy: readonly string[]): Record<string, string> {
  const upper = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: noProxy.join(',') });
  return Object.fromEntries([...upper, ...upper.map(([name, value]) => [name.toLowerCase(), value])]);
}

/** Returns the folder's copy of `PROXY_FILE`. The step that starts a service lists it among its `inputs`. */
export function getProxyFile(node: Node): string {
  return getNodeFilePath(node, 'proxy.env');
}

/** Writes `PROXY_FILE`, if there is a proxy. */
export function buildProxyChanges(cluster: Cluster, node: Node): Change[] {
  if (cluster.proxy === undefined) return [];
  const { url, credentials } = cluster.proxy;
  const withUser = credentials === undefined ? url : url.replace('://', `://${formatCredentialsPlaceholder('proxy')}@`);
  const lines = Object.entries(buildProxyVariables(withUser, listNoProxyEntries(cluster))).map(
    ([name, value]) => `${name}="${value}"\n`,
  );
  const file = getProxyFile(node);
  const secrets = credentials && {
    secrets: { [formatCredentialsPlaceholder('proxy')]: toCredentialsSecret(credentials, 'url') },
  };
  return [
    textFile(file, `# ${PROXY_FILE} on ${node.name}\n${lines.join('')}`),
    addStep({
      id: 'proxy',
      title: 'Write the proxy settings',
      phase: 'host',
      node: node.name,
      ...planFileInstall({ file, to: PROXY_FILE, mode: 0o600, ...secrets }),
    }),
    ...(node.facts?.os.packageManager === 'rpm-ostree' ? buildOstreeProxyChanges(node) : []),
  ];
}

/** `rpm-ostree` leaves downloads to its daemon, which has an environment of its own. */
function buildOstreeProxyChanges(node: Node): Change[] {
  const { change, placement } = buildProxyDropIn(node, 'rpm-ostreed');
  const { conditions, actions } = planFileInstall(placement);
  const restart = [runAsRoot('systemctl', 'daemon-reload'), runAsRoot('systemctl', 'try-restart', 'rpm-ostreed')];
  return [
    change,
    addStep({
      id: 'ostree-proxy',
      title: 'Configure the proxy for rpm-ostree',
      phase: 'host',
      node: node.name,
      conditions,
      inputs: [getProxyFile(node), placement.file],
      actions: [...actions, ...restart],
    }),
  ];
}

/** Builds a systemd drop-in that gives a service the proxy settings. systemd reads it after `daemon-reload`. */
export function buildProxyDropIn(node: Node, service: string): InstalledFile {
  const file = getNodeFilePath(node, `${service}-proxy.conf`);
  const to = `/etc/systemd/system/${service}.service.d/kubeusher-proxy.conf`;
  return {
    change: textFile(file, `# ${to} on ${node.name}\n[Service]\nEnvironmentFile=-${PROXY_FILE}\n`),
    placement: { file, to },
  };
}

/**
 * Builds a `hosts.toml` for each mirror, under `folder` in the generated folder. Once its `config_path` is
 * `CONTAINERD_HOSTS`, containerd reads them at every pull, and falls back to the registry itself.
 */
export function buildMirrorHostsFiles({ mirrors = {} }: Cluster, folder: string): InstalledFile[] {
  return Object.entries(mirrors).map(([registry, { url, credentials }]) => {
    const table = `host.${JSON.stringify(url)}`;
    const lines = [
      `# Where containerd looks first for the images of ${registry}`,
      `[${table}]`,
      'capabilities = ["pull", "resolve"]',
      // As in k3s and RKE2, a path is the root of the registry's API, so no /v2 is added to it.
      ...(new URL(url).pathname === '/' ? [] : ['override_path = true']),
      ...(credentials
        ? [`[${table}.header]`, `authorization = "Basic ${formatCredentialsPlaceholder(registry)}"`]
        : []),
    ];
    const file = `${folder}/certs.d/${registry}/hosts.toml`;
    const secret = credentials && {
      mode: 0o600,
      secrets: { [formatCredentialsPlaceholder(registry)]: toCredentialsSecret(credentials, 'base64') },
    };
    return {
      change: textFile(file, `${lines.join('\n')}\n`),
      placement: { file, to: `${CONTAINERD_HOSTS}/${registry}/hosts.toml`, ...secret },
    };
  });
}

/** The architecture also names the node's subfolder of the artifacts. Until the node is probed, amd64 is assumed. */
export function getNodeArch({ facts }: Node): string {
  return facts?.arch ?? 'amd64';
}

export function listUserImageArchives({ artifactFiles }: Cluster, node: Node): string[] {
  return artifactFiles.filter(
    (path) => path.startsWith(`${getNodeArch(node)}/images/`) && /\.(tar(\.\w+)?|tgz)$/.test(path),
  );
}
