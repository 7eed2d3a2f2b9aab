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
  /** Where the script may put the program. */
  folders: string[];
  /** Lines of sh to run just before it. They may add to "$@", which is its environment. */
  before?: string;
  /** What to wait for, where starting the service does not wait by itself. */
  isUp?: Condition;
}

function isInstalled({ release }: Cluster, node: Node, { product, service, folders }: Installer): Condition[] {
  const version = `PATH="$PATH:${folders.join(':')}" ${product} --version`;
  const unit = node.facts?.init === 'openrc' ? ['test', '-e', `/etc/init.d/${service}`] : ['systemctl', 'cat', service];
  const isRelease =
    release.tag === null
      ? succeeds(['sh', '-c', `${version} | grep -F ' v${minorName(release.minor)}.'`])
      : succeeds(['sh', '-c', version], { prints: release.tag });
  return [isRelease, succeeds(unit)];
}

function fromNetwork(product: Product, { release }: Cluster): Method {
  const prefix = `INSTALL_${product.toUpperCase()}`;
  const env =
    release.tag === null
      ? { [`${prefix}_CHANNEL`]: `v${minorName(release.minor)}` }
      : { [`${prefix}_VERSION`]: release.tag };
  return { script: onlineScript, values: { nodeDir: NODE_DIR, proxyFile: PROXY_FILE }, env, uploads: [], holds: [] };
}

function withoutCopiedProxy({ proxy }: Cluster, { product, service }: Installer): string {
  if (proxy === undefined || product !== 'k3s') return '';
  return `
# The installer keeps a copy of the proxy settings, which would outlive a change of them.
for copy in /etc/systemd/system/${service}.service.env ${hostPath(product, `${service}.env`)}; do
  [ ! -e "$copy" ] || sed -i -E '/^(NO_PROXY|HTTPS?_PROXY|no_proxy|https?_proxy)=/d' "$copy"
done
`;
}

/** k3s's installer writes these, and its uninstaller removes them. RKE2's units are part of its release. */
export function serviceFiles(product: Product, service: string): string[] {
  const unit = `/etc/systemd/system/${service}.service`;
  return product === 'k3s' ? [unit, `${unit}.env`, `/etc/init.d/${service}`] : [];
}

function installChanges(cluster: Cluster, node: Node, installer: Installer): Change[] {
  const { product, label } = installer;
  const method =
    cluster.artifacts === undefined ? fromNetwork(product, cluster) : fromArtifacts(product, cluster, node);
  const file = nodeFile(node, `install-${product}.sh`);
  const text = fill(method.script, {
    ...method.values,
    product,
    args: installer.args.map((arg) => ` ${shellWord(arg)}`).join(''),
    before: installer.before === undefined ? '' : `\n${installer.before}`,
    after: withoutCopiedProxy(cluster, installer),
  });
  const args = Object.entries({ ...installer.env, ...method.env }).map(([name, value]) => `${name}=${value}`);
  return [
    textFile(file, `${text.trimEnd()}\n`),
    addStep({
      id: 'install',
      title: `Install ${label} ${releaseName(cluster.release)}`,
      phase: 'install',
      node: node.name,
      holds: [...isInstalled(cluster, node, installer), ...method.holds],
      actions: [...method.uploads, { kind: 'script', file, args }],
      writes: serviceFiles(product, installer.service),
    }),
  ];
}

/** All that puts the program on a node, and tells its service where to fetch from. */
export function installation(cluster: Cluster, node: Node, installer: Installer): ServiceChanges {
  const { product, service } = installer;
  const parts = [registries(cluster, node, product), serviceProxy(cluster, node, service)];
  return {
    changes: [
      ...imageChanges(product, cluster, node),
      ...parts.flatMap(({ changes }) => changes),
      ...installChanges(cluster, node, installer),
    ],
    inputs: parts.flatMap(({ inputs }) => inputs),
  };
}
