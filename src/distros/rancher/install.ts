import onlineScript from '../../../templates/install-rancher.sh?raw';
import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { fill } from '../../manifests/draft/template.ts';
import { type Cluster, minorName, type Node, nodeFile, releaseName } from '../../model/cluster.ts';
import { shellWord } from '../../model/command.ts';
import { type Condition, NODE_DIR, PROXY_FILE, succeeds } from '../../model/step.ts';
import { fromArtifacts, imageChanges, type Method } from './air-gap.ts';
import { hostPath } from './config.ts';
import type { Product } from './paths.ts';
import { registries, type ServiceChanges, serviceProxy } from './service-supply.ts';

export interface Installer {
  product: Product;
  label: string;
  service: string;
  env: Record<string, string>;
  args: string[];
  /** The folders in which the install script may put the binary. */
  folders: string[];
  /** Shell lines to run just before the install script. They may add to "$@", which becomes its environment. */
  before?: string;
  /** The condition to wait for, if starting the service returns before it is ready. */
  isUp?: Condition;
}

function listInstalledConditions(
  { release }: Cluster,
  node: Node,
  { product, service, folders }: Installer,
): Condition[] {
  const version = `PATH="$PATH:${folders.join(':')}" ${product} --version`;
  const unit = node.facts?.init === 'openrc' ? ['test', '-e', `/etc/init.d/${service}`] : ['systemctl', 'cat', service];
  const isRelease =
    release.tag === null
      ? succeeds(['sh', '-c', `${version} | grep -F ' v${minorName(release.minor)}.'`])
      : succeeds(['sh', '-c', version], { prints: release.tag });
  return [isRelease, succeeds(unit)];
}

function planOnlineInstall(product: Product, { release }: Cluster): Method {
  const prefix = `INSTALL_${product.toUpperCase()}`;
  const env =
    release.tag === null
      ? { [`${prefix}_CHANNEL`]: `v${minorName(release.minor)}` }
      : { [`${prefix}_VERSION`]: release.tag };
  return { script: onlineScript, values: { nodeDir: NODE_DIR, proxyFile: PROXY_FILE }, env, uploads: [], holds: [] };
}

function formatProxyCleanup({ proxy }: Cluster, { product, service }: Installer): string {
  if (proxy === undefined || product !== 'k3s') return '';
  return `
# The installer keeps a copy of the proxy settings, which would go stale when they change.
for copy in /etc/systemd/system/${service}.service.env ${hostPath(product, `${service}.env`)}; do
  [ ! -e "$copy" ] || sed -i -E '/^(NO_PROXY|HTTPS?_PROXY|no_proxy|https?_proxy)=/d' "$copy"
done
`;
}

/** k3s's installer writes these files, and its uninstaller removes them. RKE2's units are part of its release. */
export function serviceFiles(product: Product, service: string): string[] {
  const unit = `/etc/systemd/system/${service}.service`;
  return product === 'k3s' ? [unit, `${unit}.env`, `/etc/init.d/${service}`] : [];
}

function buildInstallChanges(cluster: Cluster, node: Node, installer: Installer): Change[] {
  const { product, label } = installer;
  const method =
    cluster.artifacts === undefined ? planOnlineInstall(product, cluster) : fromArtifacts(product, cluster, node);
  const file = nodeFile(node, `install-${product}.sh`);
  const text = fill(method.script, {
    ...method.values,
    product,
    args: installer.args.map((arg) => ` ${shellWord(arg)}`).join(''),
    before: installer.before === undefined ? '' : `\n${installer.before}`,
    after: formatProxyCleanup(cluster, installer),
  });
  const args = Object.entries({ ...installer.env, ...method.env }).map(([name, value]) => `${name}=${value}`);
  return [
    textFile(file, `${text.trimEnd()}\n`),
    addStep({
      id: 'install',
      title: `Install ${label} ${releaseName(cluster.release)}`,
      phase: 'install',
      node: node.name,
      holds: [...listInstalledConditions(cluster, node, installer), ...method.holds],
      actions: [...method.uploads, { kind: 'script', file, args }],
      writes: serviceFiles(product, installer.service),
    }),
  ];
}

/** Plans the changes that install k3s or RKE2 on a node, and give its service the proxy and the mirrors. */
export function installation(cluster: Cluster, node: Node, installer: Installer): ServiceChanges {
  const { product, service } = installer;
  const parts = [registries(cluster, node, product), serviceProxy(cluster, node, service)];
  return {
    changes: [
      ...imageChanges(product, cluster, node),
      ...parts.flatMap(({ changes }) => changes),
      ...buildInstallChanges(cluster, node, installer),
    ],
    inputs: parts.flatMap(({ inputs }) => inputs),
  };
}
