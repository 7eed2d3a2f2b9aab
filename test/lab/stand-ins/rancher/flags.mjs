// The flags of each command, by minor. Follows pkg/cli/cmds/{server,agent,root,etcd_snapshot}.go of rancher/rke2 at the last
// public release of each minor. RKE2 must there name every flag of the k3s that it embeds, to keep or drop it, so these
// files also give k3s's flags at about the same date; for k3s 1.20 they are those of v1.20.5+rke2r1. Types, short names
// and variables are from k3s's files of the same names.

// A row is the first minor, the last, and flags. `?` marks a switch, `*` a list and `#` a number. After `|` comes another name.
const NOW = Number.POSITIVE_INFINITY;

const K3S_NODE = [
  [18, NOW, 'config|c debug? v# vmodule log|l alsologtostderr? data-dir|d token|t token-file server|s node-name'],
  [
    18,
    NOW,
    'with-node-id? node-label* node-taint* node-ip|i* node-external-ip* resolv-conf kubelet-arg* kube-proxy-arg*',
  ],
  [18, NOW, 'docker? container-runtime-endpoint pause-image private-registry snapshotter protect-kernel-defaults?'],
  [18, NOW, 'rootless? selinux? flannel-iface flannel-conf'],
  [18, 25, 'cluster-secret disable-selinux? no-flannel?'],
  [20, NOW, 'airgap-extra-registry* lb-server-port#'],
  [21, NOW, 'image-credential-provider-bin-dir image-credential-provider-config'],
  [22, NOW, 'flannel-cni-conf'],
  [23, NOW, 'prefer-bundled-bin?'],
  [25, NOW, 'image-service-endpoint vpn-auth vpn-auth-file'],
  [26, NOW, 'default-runtime disable-default-registry-endpoint?'],
  [29, NOW, 'node-external-dns* node-internal-dns* nonroot-devices?'],
];

const K3S = {
  agent: [...K3S_NODE, [25, NOW, 'disable-apiserver-lb?'], [27, NOW, 'bind-address enable-pprof?']],
  server: [
    ...K3S_NODE,
    [
      18,
      NOW,
      'bind-address https-listen-port# advertise-address advertise-port# tls-san* agent-token agent-token-file',
    ],
    [18, NOW, 'cluster-cidr* service-cidr* cluster-dns* cluster-domain flannel-backend default-local-storage-path'],
    [18, NOW, 'cluster-init? cluster-reset? cluster-reset-restore-path secrets-encryption?'],
    [18, NOW, 'write-kubeconfig|o write-kubeconfig-mode'],
    [18, NOW, 'datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile'],
    [18, NOW, 'disable* disable-agent? disable-apiserver? disable-cloud-controller? disable-controller-manager?'],
    [18, NOW, 'disable-etcd? disable-kube-proxy? disable-network-policy? disable-scheduler?'],
    [18, NOW, 'kube-apiserver-arg* kube-scheduler-arg* kube-controller-arg* kube-controller-manager-arg*'],
    [18, NOW, 'kube-cloud-controller-arg* kube-cloud-controller-manager-arg*'],
    [18, NOW, 'etcd-disable-snapshots? etcd-snapshot-dir etcd-snapshot-name etcd-snapshot-retention#'],
    [
      18,
      NOW,
      'etcd-snapshot-schedule-cron etcd-s3? etcd-s3-access-key etcd-s3-secret-key etcd-s3-bucket etcd-s3-folder',
    ],
    [18, NOW, 'etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-region etcd-s3-skip-ssl-verify?'],
    [18, 25, 'no-deploy*'],
    [20, NOW, 'etcd-expose-metrics? service-node-port-range'],
    [21, NOW, 'disable-helm-controller? etcd-arg* etcd-s3-insecure? etcd-s3-timeout etcd-snapshot-compress?'],
    [21, NOW, 'system-default-registry'],
    [22, NOW, 'egress-selector-mode enable-pprof? flannel-ipv6-masq?'],
    [23, NOW, 'flannel-external-ip? servicelb-namespace'],
    [24, NOW, 'helm-job-image tls-san-security?'],
    [26, 28, 'multi-cluster-cidr?'],
    [26, NOW, 'embedded-registry?'],
    [27, NOW, 'etcd-s3-config-secret etcd-s3-proxy kine-tls? supervisor-metrics? write-kubeconfig-group'],
    [29, NOW, 'apiserver-bind-address apiserver-port# supervisor-port#'],
    [29, NOW, 'etcd-s3-session-token etcd-snapshot-reconcile-interval'],
    [30, NOW, 'etcd-s3-bucket-lookup-type secrets-encryption-provider'],
    [31, NOW, 'etcd-s3-retention#'],
    [33, NOW, 'helm-controller-arg*'],
  ],
  // Those of S3 are left out, since the lab has none.
  'etcd-snapshot': [
    [18, NOW, 'debug? log|l alsologtostderr? data-dir|d name'],
    [18, 20, 'dir'],
    [21, NOW, 'config|c node-name dir|etcd-snapshot-dir snapshot-compress|etcd-snapshot-compress?'],
    [27, NOW, 'etcd-server|s etcd-token|t'],
  ],
};

/** The flags of k3s that RKE2 drops. */
const DROPPED = [
  [
    18,
    NOW,
    'https-listen-port supervisor-port apiserver-port apiserver-bind-address advertise-port cluster-init kine-tls',
  ],
  [
    18,
    NOW,
    'flannel-backend flannel-iface flannel-conf flannel-cni-conf flannel-ipv6-masq flannel-external-ip no-flannel',
  ],
  [18, NOW, 'vpn-auth vpn-auth-file docker image-service-endpoint pause-image rootless prefer-bundled-bin'],
  [18, NOW, 'kube-controller-arg kube-cloud-controller-arg default-local-storage-path no-deploy cluster-secret'],
  [18, NOW, 'disable-network-policy disable-helm-controller disable-apiserver-lb disable-selinux'],
  [18, 19, 'disable-kube-proxy'],
  [18, 23, 'with-node-id'],
  [18, 24, 'kube-cloud-controller-manager-arg'],
  [18, 26, 'datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile'],
];

const PODS = 'kube-apiserver kube-scheduler kube-controller-manager kube-proxy etcd cloud-controller-manager';
const RKE2_NODE = [
  [18, NOW, 'profile audit-policy-file cloud-provider-name cloud-provider-config kubelet-path system-default-registry'],
  [
    18,
    NOW,
    'kube-apiserver-image kube-controller-manager-image kube-scheduler-image etcd-image pause-image runtime-image',
  ],
  [20, NOW, 'kube-proxy-image'],
  [21, NOW, PODS.replace(/\S+/g, '$&-extra-mount* $&-extra-env*')],
  [21, 23, 'control-plane-resource-requests control-plane-resource-limits'],
  [23, NOW, 'cloud-controller-manager-image'],
  [24, NOW, 'control-plane-resource-requests* control-plane-resource-limits* control-plane-probe-configuration*'],
  [25, NOW, 'pod-security-admission-config-file'],
  [29, NOW, 'node-name-from-cloud-provider-metadata?'],
];
const RKE2 = {
  agent: RKE2_NODE,
  server: [
    ...RKE2_NODE,
    [20, 20, 'cni'],
    [21, NOW, 'cni*'],
    [23, NOW, 'enable-servicelb?'],
    [27, NOW, 'ingress-controller*'],
    [33, NOW, 'prime?'],
  ],
  'etcd-snapshot': [],
};

const TYPES = { '?': 'switch', '*': 'list', '#': 'number' };

const selectFlags = (rows, minor) =>
  rows
    .filter(([first, last]) => first <= minor && minor <= last)
    .flatMap(([, , words]) => words.split(' '))
    .map((word) => {
      const [name, alias] = word.replace(/[?*#]$/, '').split('|');
      return { name, alias, type: TYPES[word.at(-1)] ?? 'text' };
    });

/** The minor of the k3s code in a release. RKE2 1.18 is built on k3s 1.19, and 1.20 on 1.21. */
export const findEngine = (product, minor) => (product === 'rke2' && [18, 20].includes(minor) ? minor + 1 : minor);

export function listFlags(product, minor, command) {
  const inherited = selectFlags(K3S[command], findEngine(product, minor));
  if (product === 'k3s') return inherited;
  const dropped = selectFlags(DROPPED, minor).map(({ name }) => name);
  return [...inherited.filter(({ name }) => !dropped.includes(name)), ...selectFlags(RKE2[command], minor)];
}

export const readMinor = (tag) => Number(tag.split('.')[1]);

/** `etcd-snapshot save` came with 1.21, and to k3s 1.20 by k3s-io/k3s issue 3546. */
export const hasSaveCommand = (product, minor) => minor >= (product === 'k3s' ? 20 : 21);

/** What `--help` lists. */
export function describeFlags({ product, tag }, command) {
  const minor = readMinor(tag);
  const flags = listFlags(product, minor, command).map(
    ({ name, type }) => `--${name}${type === 'switch' ? '' : ' value'}`,
  );
  const commands = command === 'etcd-snapshot' && hasSaveCommand(product, minor) ? ['save  Takes a snapshot'] : [];
  return [...commands, ...flags].map((line) => `   ${line}`).join('\n');
}

/** The flags that a variable sets where they are not given. Its name begins with K3S_ or RKE2_. */
export const VARIABLES = {
  'agent-token': 'AGENT_TOKEN',
  'agent-token-file': 'AGENT_TOKEN_FILE',
  'cluster-init': 'CLUSTER_INIT',
  cni: 'CNI',
  'datastore-endpoint': 'DATASTORE_ENDPOINT',
  'node-name': 'NODE_NAME',
  profile: 'CIS_PROFILE',
  selinux: 'SELINUX',
  server: 'URL',
  token: 'TOKEN',
  'token-file': 'TOKEN_FILE',
  'write-kubeconfig': 'KUBECONFIG_OUTPUT',
  'write-kubeconfig-mode': 'KUBECONFIG_MODE',
};
