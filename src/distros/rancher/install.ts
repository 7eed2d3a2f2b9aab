import downloadInstaller from '../../../templates/download-installer.sh?raw';
import onlineScript from '../../../templates/install-rancher.sh?raw';
import loadProxy from '../../../templates/load-proxy.sh?raw';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import { type Cluster, formatMinor, formatReleaseName, getNodeFilePath, type Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { type Condition, NODE_DIR, PROXY_FILE, succeeds } from '../../model/step.ts';
import { findPackageManager } from '../common/host-script.ts';
import { buildImageUploadChanges, type InstallMethod, planArtifactInstall } from './air-gap.ts';
import { getConfigPath } from './config.ts';
import type { RancherProduct } from './paths.ts';
import { planRegistriesFile, planServiceProxy, type ServiceChanges } from './proxy-and-registries.ts';

export interface RancherInstaller {
  product: RancherProduct;
  label: string;
  service: string;
  env: Record<string, string>;
  args: string[];
  /** The folders in which the install script may put the binary. */
  binFolders: string[];
  /**
   * Shell lines to run just before the install script, for any host and for this node. They may add to "$@", which
   * becomes its environment.
   */
  before?: { onAnyHost: string; onThisNode: string };
  /** The condition to wait for, if starting the service returns before it is ready. */
  isUp?: Condition;
}

/** On these systems rpm itself depends on curl. */
const MANAGERS_WITH_CURL = ['dnf', 'yum', 'rpm-ostree'];
const DOWNLOAD_WITH_CURL = 'curl -fsSL --retry 3 -o "$installer" "$url"';

function listInstalledConditions(
  { release }: Cluster,
  node: Node,
  { product, service, binFolders }: RancherInstaller,
): Condition[] {
  const version = `PATH="$PATH:${binFolders.join(':')}" ${product} --version`;
  const unit = node.facts?.init === 'openrc' ? ['test', '-e', `/etc/init.d/${service}`] : ['systemctl', 'cat', service];
  const isRelease =
    release.tag === null
      ? succeeds(['sh', '-c', `${version} | grep -F ' v${formatMinor(release.minor)}.'`])
      : succeeds(['sh', '-c', version], { prints: release.tag });
  return [isRelease, succeeds(unit)];
}

function planOnlineInstall(product: RancherProduct, { release }: Cluster): InstallMethod {
  const prefix = `INSTALL_${product.toUpperCase()}`;
  const env =
    release.tag === null
      ? { [`${prefix}_CHANNEL`]: `v${formatMinor(release.minor)}` }
      : { [`${prefix}_VERSION`]: release.tag };
  return {
    script: onlineScript,
    values: { nodeDir: NODE_DIR },
    env,
    uploads: [],
    conditions: [],
  };
}

function formatProxyCleanup({ proxy }: Cluster, { product, service }: RancherInstaller): string {
  if (proxy === undefined || product !== 'k3s') return '';
  return `
# The installer keeps a copy of the proxy settings, which would go stale when they change.
for copy in /etc/systemd/system/${service}.service.env ${getConfigPath(product, `${service}.env`)}; do
  [ ! -e "$copy" ] || sed -i -E '/^(NO_PROXY|HTTPS?_PROXY|no_proxy|https?_proxy)=/d' "$copy"
done
`;
}

/** k3s's installer writes these files, and its uninstaller removes them. RKE2's units are part of its release. */
export function listServiceFiles(product: RancherProduct, service: string): string[] {
  const unit = `/etc/systemd/system/${service}.service`;
  return product === 'k3s' ? [unit, `${unit}.env`, `/etc/init.d/${service}`] : [];
}

/** Without a `manager`, the script is for any host. */
function formatInstallScript(
  cluster: Cluster,
  installer: RancherInstaller,
  { script, values }: InstallMethod,
  manager?: string,
): string {
  const { product, args, before } = installer;
  const isForAnyHost = manager === undefined;
  const text = fillTemplate(script, {
    ...values,
    product,
    loadProxy: isForAnyHost || cluster.proxy ? `${fillTemplate(loadProxy, { proxyFile: PROXY_FILE })}\n` : '',
    download: MANAGERS_WITH_CURL.includes(manager ?? '') ? DOWNLOAD_WITH_CURL : downloadInstaller.trimEnd(),
    args: args.map((arg) => ` ${quoteShellWord(arg)}`).join(''),
    before: before === undefined ? '' : `\n${isForAnyHost ? before.onAnyHost : before.onThisNode}`,
    after: formatProxyCleanup(cluster, installer),
  });
  return `${text.trimEnd()}\n`;
}

function buildInstallChanges(cluster: Cluster, node: Node, installer: RancherInstaller): Change[] {
  const { product, label } = installer;
  const method =
    cluster.artifacts === undefined ? planOnlineInstall(product, cluster) : planArtifactInstall(product, cluster, node);
  const file = getNodeFilePath(node, `install-${product}.sh`);
  const text = formatInstallScript(cluster, installer, method, findPackageManager(node));
  const args = Object.entries({ ...installer.env, ...method.env }).map(([name, value]) => `${name}=${value}`);
  return [
    { op: 'text', file, text, fullText: formatInstallScript(cluster, installer, method) },
    addStep({
      id: 'install',
      title: `Install ${label} ${formatReleaseName(cluster.release)}`,
      phase: 'install',
      node: node.name,
      conditions: [...listInstalledConditions(cluster, node, installer), ...method.conditions],
      actions: [...method.uploads, { kind: 'script', file, args }],
      writes: listServiceFiles(product, installer.service),
    }),
  ];
}

/** Plans the changes that install k3s or RKE2 on a node, and give its service the proxy and the mirrors. */
export function planRancherInstall(cluster: Cluster, node: Node, installer: RancherInstaller): ServiceChanges {
  const { product, service } = installer;
  const parts = [planRegistriesFile(cluster, node, product), planServiceProxy(cluster, node, service)];
  return {
    changes: [
      ...buildImageUploadChanges(product, cluster, node),
      ...parts.flatMap(({ changes }) => changes),
      ...buildInstallChanges(cluster, node, installer),
    ],
    inputs: parts.flatMap(({ inputs }) => inputs),
  };
}
