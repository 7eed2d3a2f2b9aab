import { apiAddresses, ownFacts } from '../../distros/common/address.ts';
import type { Distro } from '../../distros/distro.ts';
import { type Cluster, isRemote } from '../../model/cluster.ts';
import { type Endpoint, LOCAL } from '../../model/spec.ts';
import { overlap } from '../../util/cidr.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const risk = (message: string, fix: string): Forecast => ({ outlook: 'risk', message, fix });

/** As Go reads `NO_PROXY`. */
function isExempt(address: string, noProxy: string): boolean {
  return noProxy.split(',').some((item) => {
    const entry = item.trim().toLowerCase();
    if (overlap(entry, address)) return true;
    const name = entry.replace(/^\*\./, '.').replace(/:\d+$/, '');
    return entry === '*' || address === name || address.endsWith(name.startsWith('.') ? name : `.${name}`);
  });
}

function untold({ nodes, artifacts, workstation }: Cluster, distro: Distro): Forecast[] {
  // kind hands this machine's proxy on by itself, and Docker has settings of its own.
  if (distro.provider !== 'machines' || distro.requirements.engine !== undefined || artifacts !== undefined) return [];
  return nodes.flatMap((node) => {
    // This machine's proxy is not stored among its facts.
    const { https, http } = ownFacts(node)?.proxy ?? (node.host === LOCAL ? workstation?.proxy : null) ?? {};
    const url = https || http;
    const message = `The host uses the proxy ${url}, and the installer and the container runtime are not told of it.`;
    return url
      ? { ...risk(message, `Add to the spec: proxy: ${url.includes('://') ? '' : 'http://'}${url}`), node }
      : [];
  });
}

function beyondReach({ url, credentials }: Endpoint, distro: Distro): Forecast[] {
  if (distro.provider === 'existing') {
    return [risk('kubeusher does not set up the nodes of an existing cluster, so proxy is not used.', 'Remove it.')];
  }
  if (distro.requirements.engine === undefined) return [];
  const engine = risk(
    `Docker or Podman pulls the images that ${distro.label} starts, and does not read the spec's proxy.`,
    'Check that it has the proxy in its own settings: https://docs.docker.com/engine/daemon/proxy/',
  );
  if (distro.provider !== 'containers') return [engine];
  const loopback = risk(
    `In kind's nodes, ${url} is the node itself and not this machine.`,
    'Give an address of this machine that containers can reach.',
  );
  const exposed = risk(
    "kind puts the proxy's password into docker's arguments and its containers' settings, where others on this machine can read it.",
    'On a shared machine, use a proxy that needs no password.',
  );
  return [engine, ...(/\/\/(localhost|127\.|\[::1\])/.test(url) ? [loopback] : []), ...(credentials ? [exposed] : [])];
}

function apiThroughProxy(cluster: Cluster, distro: Distro): Forecast[] {
  const own = cluster.workstation?.proxy;
  if (!own?.https || distro.provider !== 'machines' || !isRemote(cluster.nodes[0])) return [];
  const proxied = apiAddresses(cluster).filter((address) => !isExempt(address, own.noProxy));
  const message = `On this machine, kubectl would send its requests to the cluster through the proxy ${own.https}.`;
  return proxied.length === 0 ? [] : [risk(message, `Unless that is meant, add to NO_PROXY: ${proxied.join(',')}`)];
}

export const proxyBypassed: Pitfall = {
  id: 'proxy-bypassed',
  title: "A node needs a proxy that the cluster is not told of, or sends the cluster's own traffic to it",
  sources: [
    'https://github.com/kubernetes/kubeadm/issues/324',
    'https://github.com/kubernetes/kubernetes/issues/61629',
    'https://github.com/rancher/rke2-docs/blob/main/docs/advanced.md',
  ],
  predict: (cluster, distro) => [
    ...(cluster.proxy === undefined ? untold(cluster, distro) : beyondReach(cluster.proxy, distro)),
    ...apiThroughProxy(cluster, distro),
  ],
  signs: {
    patterns: [
      /proxyconnect tcp|Proxy Authentication Required/,
      /CONNECT tunnel failed|from proxy after CONNECT|Proxy tunneling failed/,
      {
        pattern: /\[WARNING HTTPProxy(CIDR)?\]: [Cc]onnection to/,
        telling: 'weak',
        unless: /initialized successfully|This node has joined/,
      },
    ],
    cause: "A proxy could not be reached, refused the request, or gets the cluster's own traffic.",
    why: 'Each service reads HTTPS_PROXY and NO_PROXY from its own environment. What NO_PROXY does not list goes to the proxy, even between nodes.',
    fix: "Check the proxy's url and credentials in the spec. If the line names a host or range of your own, add it to noProxy. This shell has:\n$ env | grep -i _proxy",
  },
};
