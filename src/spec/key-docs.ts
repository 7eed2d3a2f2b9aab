import {
  type AddonName,
  DISTRO_IDS,
  listOptionalAddons,
  listSlotChoices,
  POD_SECURITY_LEVELS,
  ROLES,
} from '../model/spec.ts';

/** What an editor's hover and docs/spec.md say about a key. `text` and `fallback` are Markdown. */
export interface KeyDoc {
  text: string;
  choices?: readonly string[];
  /** The default, which applies when the key is left out. */
  fallback?: string;
  /** The JSON types that the key accepts, if there are several. */
  types?: readonly string[];
}

const makeCredentialDocs = (owner: string): Record<string, KeyDoc> => ({
  [`${owner}.credentials`]: { text: 'Where `user:password` is found: `variable` or `file`, not both' },
  [`${owner}.credentials.variable`]: { text: 'The name of an environment variable' },
  [`${owner}.credentials.file`]: { text: "A file; its path starts at the spec's folder" },
});

const VALUES_TYPES = ['object', 'string'];

function makeAddonDocs(addons: readonly AddonName[]): Record<string, KeyDoc> {
  const entries = listOptionalAddons(addons).flatMap(({ name, summary, options = {} }): [string, KeyDoc][] => [
    [`addons.${name}`, { text: summary, types: ['object', 'null'] }],
    ...Object.entries(options).map(([key, { text }]): [string, KeyDoc] => [`addons.${name}.${key}`, { text }]),
    [
      `addons.${name}.values`,
      { text: 'Values for its chart, if it has one, or the path of a file with them', types: VALUES_TYPES },
    ],
  ]);
  return Object.fromEntries(entries);
}

/**
 * Keyed by path, where `[]` is a list item and `*` any key of a map. A test checks the paths against the schema's keys.
 */
export const makeKeyDocs = (addons: readonly AddonName[]): Readonly<Record<string, KeyDoc>> => ({
  version: { text: "The version of this file's format, not of Kubernetes", fallback: '`1`' },
  name: { text: "The cluster's name: up to 40 letters, digits, hyphens and dots", fallback: "The distribution's" },
  distro: { text: 'The distribution, or a cluster that you have', choices: DISTRO_IDS },
  kubernetes: {
    text: 'A minor such as `"1.36"`, or an exact release such as `v1.19.5+k3s1`',
    fallback: 'The newest that suits the hosts, the installed kind and the add-ons',
  },
  cni: {
    text: 'The pod network (`bridge` is for one node only, and with `none` you bring your own)',
    choices: listSlotChoices(addons, 'cni'),
    fallback: '`default`',
  },
  podSecurity: {
    text: 'The Pod Security level that pods must meet',
    choices: POD_SECURITY_LEVELS,
    fallback: "`baseline` for a new cluster, the folder's own level once it has one, and `privileged` for `existing`",
  },
  ingress: { text: 'The ingress controller', choices: listSlotChoices(addons, 'ingress'), fallback: '`default`' },
  network: {
    text: "The cluster's own ranges",
    fallback: "The distribution's, or the first that the nodes' routes and addresses leave free",
  },
  'network.podCidr': {
    text: 'An IPv4 range for pods, from /8 to /24. For dual-stack, a list of that and an IPv6 range from /48 to /64',
    types: ['string', 'array'],
  },
  'network.serviceCidr': {
    text: 'An IPv4 range for Services, from /12 to /27. For dual-stack, a list of that and an IPv6 range from /108 to /123',
    types: ['string', 'array'],
  },
  'network.nodeCidr': {
    text: "The nodes' own IPv4 network, or a list of that and an IPv6 one. The firewalls admit nodes from it, listed or not, but never to etcd",
    types: ['string', 'array'],
  },
  api: { text: 'How the API server is reached' },
  'api.endpoint': { text: 'The stable name or address of several control planes, such as a load balancer of yours' },
  'api.vip': { text: 'A free IPv4 address that kube-vip keeps on one of the control planes. It is then the endpoint' },
  'api.sans': { text: "More names for the API server's certificate" },
  nodes: { text: 'The machines, or on kind the containers', fallback: 'One local control plane' },
  'nodes[].name': { text: "The node's name in the cluster", fallback: '`node-1` and so on' },
  'nodes[].role': {
    text: 'Whether it runs the control plane',
    choices: ROLES,
    fallback: '`worker`; the first node is a control plane if no other is',
  },
  'nodes[].host': {
    text: '`local`, or an SSH destination: `host`, `user@host` or `ssh://user@host:port`',
    fallback: 'No host yet: the node only gets files',
  },
  'nodes[].address': { text: 'The IP address or DNS name at which the other nodes reach it' },
  'nodes[].os': { text: 'A typical host to assume, such as `rocky-9`, until the node has facts of its own' },
  'nodes[].labels': { text: "Labels for the node's Node object" },
  'nodes[].labels.*': { text: "A label's value", types: ['string', 'number', 'boolean', 'null'] },
  'nodes[].taints': { text: 'Taints, each as `key=value:Effect` or `key:Effect`' },
  'nodes[].config': { text: "The distribution's own keys, for this node alone" },
  firewall: { text: "The nodes' firewalld or ufw" },
  'firewall.allow': { text: 'Ports to open to everyone on every node, such as `30000-32767/tcp`' },
  proxy: { text: "The nodes' HTTP proxy: a URL, or a map", types: ['string', 'object'] },
  'proxy.url': { text: 'An http or https URL, without a user or password' },
  ...makeCredentialDocs('proxy'),
  'proxy.noProxy': { text: 'Names, `.domains`, addresses and ranges that are reached directly' },
  mirrors: { text: 'Mirrors of registries, by the name that images use, such as `docker.io`' },
  'mirrors.*': { text: 'The mirror: a URL, or a map', types: ['string', 'object'] },
  'mirrors.*.url': { text: 'An http or https URL, without a user or password' },
  ...makeCredentialDocs('mirrors.*'),
  artifacts: { text: 'A folder of downloads, for nodes without internet access' },
  addons: { text: 'More software for the cluster. Each key is an add-on' },
  ...makeAddonDocs(addons),
  mounts: { text: 'For kind: folders of this machine that pods can use' },
  'mounts[].name': { text: 'The name of its PersistentVolumeClaim, in the namespace `default`' },
  'mounts[].path': { text: "The folder; its path starts at the spec's folder" },
  files: { text: 'Your own text files for the nodes, such as an audit policy' },
  'files[].from': { text: "The file; its path starts at the spec's folder" },
  'files[].to': { text: 'Its full path on the nodes' },
  'files[].role': { text: 'Which nodes get it', choices: ROLES, fallback: 'All nodes' },
  'files[].mode': { text: 'Its mode, such as `0644`', fallback: '`0600`' },
  charts: { text: 'Your own Helm charts, installed in this order, after the add-ons' },
  'charts[].name': { text: 'The name of the Helm release' },
  'charts[].chart': { text: "A name in `repository`, an `oci://` address, or a path from the spec's folder" },
  'charts[].repository': { text: 'The URL of a chart repository' },
  'charts[].version': {
    text: 'The full version of a remote chart',
    fallback: 'The newest at the first `apply`, which the lock then keeps',
  },
  'charts[].namespace': { text: 'The namespace, which is created if it is missing', fallback: '`default`' },
  'charts[].values': { text: "The chart's values, or the path of a file with them", types: VALUES_TYPES },
  'charts[].podSecurity': {
    text: 'The Pod Security level of the namespace',
    choices: POD_SECURITY_LEVELS,
    fallback: "The cluster's",
  },
  manifests: {
    text: "Your own files, folders, kustomizations or URLs, applied last. Paths start at the spec's folder",
  },
  config: { text: "The distribution's own keys, which are checked against the real ones" },
  skip: {
    text: 'Ids of pitfalls. Their remedy is left out, and a problem that needs a manual fix no longer stops `apply`',
  },
  timeouts: { text: 'Time limits' },
  'timeouts.step': { text: 'How long one step may take, from `1s` to `24h`', fallback: '`10m`' },
  context: {
    text: 'For `existing`: the kubeconfig context',
    fallback: 'The current one, pinned at the first `apply`',
  },
});
