import { addStep, type Change, textFile, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, type Node } from '../../model/cluster.ts';
import { PROXY_FILE, planFileInstall, runAsRoot } from '../../model/step.ts';
import {
  buildProxyDropIn,
  formatCredentialsPlaceholder,
  getProxyFile,
  type InstalledFile,
  toCredentialsSecret,
} from '../supply/proxy-and-mirrors.ts';
import { getConfigPath } from './config.ts';
import type { RancherProduct } from './paths.ts';

/** `inputs` are the files that the service reads only when it starts. */
export interface ServiceChanges {
  changes: Change[];
  inputs: string[];
}

const NONE: ServiceChanges = { changes: [], inputs: [] };

function buildOpenrcProxyFile(node: Node, service: string): InstalledFile {
  const [file, to] = [getNodeFilePath(node, `${service}-proxy.conf`), `/etc/conf.d/${service}`];
  const text = `# ${to} on ${node.name}\nset -a\n[ ! -r ${PROXY_FILE} ] || . ${PROXY_FILE}\nset +a\n`;
  return { change: textFile(file, text), placement: { file, to } };
}

export function planServiceProxy({ proxy }: Cluster, node: Node, service: string): ServiceChanges {
  if (proxy === undefined) return NONE;
  const isOpenrc = node.facts?.init === 'openrc';
  const { change, placement } = (isOpenrc ? buildOpenrcProxyFile : buildProxyDropIn)(node, service);
  const { conditions, actions } = planFileInstall(placement);
  const step = addStep({
    id: 'service-proxy',
    title: `Configure the proxy for ${service}`,
    phase: 'install',
    node: node.name,
    conditions,
    // With inputs, the step must be recorded as done, so a run that was interrupted before the reload repeats it.
    inputs: [placement.file],
    actions: [...actions, ...(isOpenrc ? [] : [runAsRoot('systemctl', 'daemon-reload')])],
  });
  return { changes: [change, step], inputs: [getProxyFile(node), placement.file] };
}

export function planRegistriesFile({ mirrors = {} }: Cluster, node: Node, product: RancherProduct): ServiceChanges {
  const entries = Object.entries(mirrors);
  if (entries.length === 0) return NONE;
  const logins = entries.flatMap(([, { url, credentials }]) =>
    credentials === undefined
      ? []
      : { host: url.split('/')[2] ?? '', secret: toCredentialsSecret(credentials, 'base64') },
  );
  const configs = logins.map(({ host }) => [host, { auth: { auth: formatCredentialsPlaceholder(host) } }]);
  const content = {
    mirrors: Object.fromEntries(entries.map(([registry, { url }]) => [registry, { endpoint: [url] }])),
    ...(logins.length > 0 && { configs: Object.fromEntries(configs) }),
  };
  const [file, to] = [getNodeFilePath(node, 'registries.yaml'), getConfigPath(product, 'registries.yaml')];
  const secrets = Object.fromEntries(logins.map(({ host, secret }) => [formatCredentialsPlaceholder(host), secret]));
  const step = { id: 'registries', title: `Write ${to}`, node: node.name };
  return {
    changes: [
      yamlFile(file, `${to} on ${node.name}`, [content]),
      addStep({ ...step, phase: 'install', ...planFileInstall({ file, to, mode: 0o600, secrets }) }),
    ],
    inputs: [file],
  };
}
