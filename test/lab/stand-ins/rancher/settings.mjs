// What a server or agent makes of its flags before it looks at the host. Follows k3s's pkg/cli/server/server.go and
// pkg/cli/agent/agent.go, and RKE2's pkg/cli/cmds/{server,profile_linux}.go and pkg/cli/defaults/defaults.go.
import { isIP } from 'node:net';
import { parseCommandLine } from './command-line.mjs';
import { Fatal } from './errors.mjs';

/** The items of a flag in which commas also separate. */
export const splitItems = (value) => [value ?? []].flat().flatMap((item) => item.split(',').map((part) => part.trim()));

const selectBy = (minor, firstMinors) => Object.keys(firstMinors).filter((name) => firstMinors[name] <= minor);

function requireOneOf(flag, values, valid) {
  const wrong = values.find((value) => !valid.includes(value));
  if (wrong !== undefined) throw new Fatal(`invalid value ${wrong} for --${flag}: must be one of ${valid.join(',')}`);
}

function chooseCni({ product, minor, flags }) {
  if (product === 'k3s') {
    const backend = flags['flannel-backend'] ?? 'vxlan';
    const old = minor < 26 ? ['ipsec', 'wireguard'] : [];
    requireOneOf('flannel-backend', [backend], ['none', 'vxlan', 'host-gw', 'wireguard-native', ...old]);
    return backend === 'none' ? 'none' : 'flannel';
  }
  const values = splitItems(flags.cni ?? 'canal');
  const chosen = values.length === 2 && values[0] === 'multus' ? values.slice(1) : values;
  if (chosen.length !== 1) throw new Fatal('may only provide multiple values for --cni if multus is the first value');
  requireOneOf('cni', chosen, selectBy(minor, { none: 18, canal: 18, cilium: 20, calico: 21, flannel: 26 }));
  return chosen[0];
}

function checkProfile({ minor, flags }) {
  if (!flags.profile) return;
  const valid = [
    [20, ['cis-1.5']],
    [25, ['cis-1.5', 'cis-1.6']],
    [30, ['cis-1.23', 'cis']],
  ].find(([before]) => minor < before)?.[1] ?? ['cis', 'etcd'];
  if (!valid.includes(flags.profile)) throw new Fatal('invalid value provided for --profile flag');
  if (flags.profile !== 'etcd' && flags['protect-kernel-defaults'] === false)
    throw new Fatal(`--protect-kernel-defaults must be true when using --profile=${flags.profile}`);
}

function checkAddresses({ engine, flags }) {
  const isRange = (text) => /^[^/]+\/\d+$/.test(text) && isIP(text.split('/')[0]);
  const ranges = ['cluster-cidr', 'service-cidr'];
  for (const flag of [...ranges, 'cluster-dns', 'node-ip', 'node-external-ip']) {
    const items = splitItems(flags[flag]);
    const wrong = items.find((item) => !(ranges.includes(flag) ? isRange(item) : isIP(item)));
    if (wrong !== undefined || (engine < 21 && items.length > 1)) throw new Fatal(`invalid ${flag} ${wrong ?? items}`);
  }
  if (flags.server !== undefined && !flags.server.startsWith('https://'))
    throw new Fatal(`only https:// URLs are supported, invalid scheme: ${flags.server}`);
}

/** The kubelet gets these as --node-labels and --register-with-taints, and ends on one that it may not set. */
function parseRegistration(flags) {
  const labels = splitItems(flags['node-label']).map((label) => {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(label) ?? [];
    const isReserved = /(^|\.)(kubernetes|k8s)\.io\//.test(key);
    const isAllowed = /(^|\.)(kubelet|node)\.kubernetes\.io\/|^(topology\.|beta\.)?kubernetes\.io\//.test(key);
    if (key === undefined || (isReserved && !isAllowed)) throw new Fatal(`kubelet: invalid --node-labels: ${label}`);
    return [key, value];
  });
  const taints = splitItems(flags['node-taint']).map((taint) => {
    const parts = /^(?<key>[^=:]+)(=(?<value>[^:]*))?:(?<effect>NoSchedule|PreferNoSchedule|NoExecute)$/.exec(taint);
    if (parts === null) throw new Fatal(`kubelet: invalid taint spec: ${taint}`);
    return { ...parts.groups };
  });
  return { labels: Object.fromEntries(labels), taints };
}

function checkServer({ minor, flags }) {
  if (flags['cluster-reset-restore-path'] && !flags['cluster-reset'])
    throw new Fatal('invalid flag use; --cluster-reset required with --cluster-reset-restore-path');
  if (flags['disable-etcd'] && !flags.server)
    throw new Fatal('invalid flag use; --server is required with --disable-etcd');
  const ingresses = selectBy(minor, { none: 27, 'ingress-nginx': 27, traefik: 30 });
  requireOneOf('ingress-controller', splitItems(flags['ingress-controller']), ingresses);
}

/** Throws where the real program would end, or would leave something unheeded. It reads only the config files. */
export function readSettings(release, argv, machine) {
  const line = parseCommandLine(release, argv, machine);
  const { product, command, flags } = line;
  const dataDir = flags['data-dir'] ?? `/var/lib/rancher/${product}`;
  if (command === 'etcd-snapshot') return { ...line, dataDir };

  checkAddresses(line);
  checkProfile(line);
  const hasToken = Boolean(flags.token || flags['token-file']);
  if (command === 'agent' && !hasToken) throw new Fatal('--token is required');
  if (command === 'agent' && !flags.server) throw new Fatal('--server is required');
  if (flags.server && !hasToken) throw new Fatal(`${product.toUpperCase()}_TOKEN is required to join a cluster`);
  if (
    product === 'rke2' &&
    flags['node-external-ip'] &&
    (flags['cloud-provider-name'] || flags['cloud-provider-config'])
  )
    throw new Fatal("can't set node-external-ip while using cloud provider");
  const node = { ...line, dataDir, ...parseRegistration(flags) };
  if (command === 'agent') return node;

  checkServer(line);
  const apiPort = flags['https-listen-port'] ?? 6443;
  const cni = chooseCni(line);
  const disabled = splitItems([...(flags.disable ?? []), ...(flags['no-deploy'] ?? [])]);
  return {
    ...node,
    apiPort,
    supervisorPort: product === 'rke2' ? 9345 : (flags['supervisor-port'] ?? apiPort),
    cni: disabled.includes(`rke2-${cni}`) ? 'none' : cni,
    disabled,
    usesEtcd: !flags['datastore-endpoint'] && (product === 'rke2' || Boolean(flags['cluster-init'] || flags.server)),
  };
}

/** What every server must agree on. Follows CriticalControlArgs in k3s's pkg/daemons/config/types.go. */
export function listCriticalValues({ flags, disabled }) {
  const defaults = {
    'cluster-cidr': '10.42.0.0/16',
    'service-cidr': '10.43.0.0/16',
    'cluster-dns': '',
    'cluster-domain': 'cluster.local',
    'flannel-backend': 'vxlan',
    'egress-selector-mode': 'agent',
    'flannel-external-ip': false,
    'flannel-ipv6-masq': false,
    'disable-cloud-controller': false,
    'disable-helm-controller': false,
    'disable-network-policy': false,
    'embedded-registry': false,
    'secrets-encryption': false,
    'supervisor-metrics': false,
  };
  const values = Object.entries(defaults).map(([flag, value]) => [flag, String(flags[flag] ?? value)]);
  return { ...Object.fromEntries(values), 'disable-servicelb': String(disabled.includes('servicelb')) };
}
