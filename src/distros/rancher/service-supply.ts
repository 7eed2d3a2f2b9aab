import { addStep, type Change, textFile, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, type Node, nodeFile } from '../../model/cluster.ts';
import { PROXY_FILE, placing, runAsRoot } from '../../model/step.ts';
import { placeholder, proxyDropIn, proxyFile, type Supplied, secretOf } from '../supply/proxy-and-mirrors.ts';
import { hostPath } from './config.ts';
import type { Product } from './paths.ts';

/** `inputs` are the files that the service reads only when it starts. */
export interface ServiceChanges {
  changes: Change[];
  inputs: string[];
}

const NONE: ServiceChanges = { changes: [], inputs: [] };

function buildOpenrcProxyFile(node: Node, service: string): Supplied {
  const [file, to] = [nodeFile(node, `${service}-proxy.conf`), `/etc/conf.d/${service}`];
  const text = `# ${to} on ${node.name}\nset -a\n[ ! -r ${PROXY_FILE} ] || . ${PROXY_FILE}\nset +a\n`;
  return { change: textFile(file, text), placement: { file, to } };
}

export function serviceProxy({ proxy }: Cluster, node: Node, service: string): ServiceChanges {
  if (proxy === undefined) return NONE;
  const isOpenrc = node.facts?.init === 'openrc';
  const { change, placement } = (isOpenrc ? buildOpenrcProxyFile : proxyDropIn)(node, service);
  const { holds, actions } = placing(placement);
  const step = addStep({
    id: 'service-proxy',
    title: `Configure the proxy for ${service}`,
    phase: 'install',
    node: node.name,
    holds,
    // With inputs, the step must be recorded as done, so a run that was interrupted before the reload repeats it.
    inputs: [placement.file],
    actions: [...actions, ...(isOpenrc ? [] : [runAsRoot('systemctl', 'daemon-reload')])],
  });
  return { changes: [change, step], inputs: [proxyFile(node), placement.file] };
}

export function registries({ mirrors = {} }: Cluster, node: Node, product: Product): ServiceChanges {
  const entries = Object.entries(mirrors);
  if (entries.length === 0) return NONE;
  const logins = entries.flatMap(([, { url, credentials }]) =>
    credentials === undefined ? [] : { host: url.split('/')[2] ?? '', secret: secretOf(credentials, 'base64') },
  );
  const configs = logins.map(({ host }) => [host, { auth: { auth: placeholder(host) } }]);
  const content = {
    mirrors: Object.fromEntries(entries.map(([registry, { url }]) => [registry, { endpoint: [url] }])),
    ...(logins.length > 0 && { configs: Object.fromEntries(configs) }),
  };
  const [file, to] = [nodeFile(node, 'registries.yaml'), hostPath(product, 'registries.yaml')];
  const secrets = Object.fromEntries(logins.map(({ host, secret }) => [placeholder(host), secret]));
  const step = { id: 'registries', title: `Write ${to}`, node: node.name };
  return {
    changes: [
      yamlFile(file, `${to} on ${node.name}`, [content]),
      addStep({ ...step, phase: 'install', ...placing({ file, to, mode: 0o600, secrets }) }),
    ],
    inputs: [file],
  };
}
