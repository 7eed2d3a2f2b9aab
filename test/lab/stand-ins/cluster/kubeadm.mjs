// kubeadm.mjs TAG ARGUMENTS... The real kubeadm judges each config, and the real API server each bootstrap token.
import { spawnSync } from 'node:child_process';
import { createHash, randomBytes, X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { apiClient, kubeconfigText, offeredAuthority } from './api.mjs';
import { authority, bundle } from './control-plane.mjs';
import { note, ownAddress, PROGRAMS, persist, reach, read, unknown, write } from './host.mjs';

const [tag, ...words] = process.argv.slice(2);
const HOME = '/etc/kubernetes';
const STATE = '/var/lib/kubelet/lab.json';
const SECRETS = '/api/v1/namespaces/kube-system/secrets';
const CONFIG_MAPS = '/api/v1/namespaces/kube-system/configmaps';
const RBAC = '/apis/rbac.authorization.k8s.io/v1/namespaces/kube-system';
const ROLE = 'node-role.kubernetes.io/control-plane';

const option = (name) => words[words.indexOf(`--${name}`) + 1];
const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const pin = (ca) => `sha256:${sha256(new X509Certificate(ca).publicKey.export({ type: 'spki', format: 'der' }))}`;
const systemctl = (...args) => spawnSync('systemctl', args).status === 0;
const ownAccess = () => JSON.parse(read(STATE)).access;
const contentOf = (secret) => Buffer.from(secret.data.value, 'base64').toString();

/** The real one copies these into the control plane's pods. */
const proxySettings = () =>
  Object.entries(process.env)
    .flatMap(([name, value]) => (/_proxy$/i.test(name) ? `# ${name}=${value}\n` : []))
    .join('');

function die(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** Gives up after a while, where the real one takes minutes. */
async function within(seconds, complaint, attempt) {
  const timer = setTimeout(() => die(complaint), seconds * 1000);
  return persist(attempt).finally(() => clearTimeout(timer));
}

function readConfig() {
  const verdict = spawnSync(`${PROGRAMS}/kubeadm`, ['config', 'validate', '--config', option('config')]);
  if (verdict.status !== 0) die(verdict.stderr);
  const documents = parseAllDocuments(read(option('config'))).map((document) => document.toJS());
  return Object.fromEntries(documents.map((document) => [document.kind, document]));
}

function preflight() {
  const errors = [
    !systemctl('is-active', 'containerd') && 'CRI]: container runtime is not running',
    read('/proc/sys/net/ipv4/ip_forward').trim() !== '1' &&
      'FileContent--proc-sys-net-ipv4-ip_forward]: /proc/sys/net/ipv4/ip_forward contents are not set to 1',
    existsSync(`${HOME}/kubelet.conf`) &&
      `FileAvailable--etc-kubernetes-kubelet.conf]: ${HOME}/kubelet.conf already exists`,
    existsSync('/var/lib/etcd/member') && 'DirAvailable--var-lib-etcd]: /var/lib/etcd is not empty',
  ].filter(Boolean);
  if (errors.length > 0)
    die(`[preflight] Some fatal errors occurred:\n${errors.map((text) => `\t[ERROR ${text}`).join('\n')}`);
}

function nodeOf({ nodeRegistration: { name = hostname(), taints, kubeletExtraArgs = [] } = {} }, isControlPlane) {
  const address = kubeletExtraArgs.find((argument) => argument.name === 'node-ip')?.value ?? ownAddress();
  if (!isControlPlane) return { name, address, taints };
  return { name, address, labels: { [ROLE]: '' }, taints: taints ?? [{ key: ROLE, effect: 'NoSchedule' }] };
}

async function becomeNode(state) {
  const { node, access, controlPlane, leader, clusterName: cluster } = state;
  const names = { cluster, user: 'kubernetes-admin', context: `kubernetes-admin@${cluster}` };
  write(STATE, JSON.stringify(state));
  write('/var/lib/kubelet/config.yaml', JSON.stringify(state.kubelet));
  if (controlPlane || leader) {
    write(`${HOME}/manifests/kube-apiserver.yaml`, `# a stand-in\n${proxySettings()}`);
    write(`${HOME}/admin.conf`, kubeconfigText(access, names));
  }
  write(`${HOME}/kubelet.conf`, `${kubeconfigText(access, names)}# kubelet-client-current.pem\n`);
  systemctl('restart', 'kubelet');
  const api = apiClient(access);
  const complaint = 'The kubelet is not healthy: context deadline exceeded';
  await within(90, complaint, () =>
    api.get(`/api/v1/nodes/${node.name}`).catch(() => Promise.reject(new Error('waiting'))),
  );
  return api;
}

async function init() {
  const {
    InitConfiguration: own = {},
    ClusterConfiguration: cluster = {},
    KubeletConfiguration: kubelet = {},
  } = readConfig();
  preflight();
  const node = nodeOf(own, true);
  const address = own.localAPIEndpoint?.advertiseAddress ?? ownAddress();
  const server = `https://${cluster.controlPlaneEndpoint ?? `${address}:6443`}`;
  const extra = Object.fromEntries((cluster.apiServer?.extraArgs ?? []).map(({ name, value }) => [name, value]));
  const controlPlane = {
    pki: `${HOME}/pki`,
    data: '/var/lib/etcd',
    address,
    port: 6443,
    names: [node.name, new URL(server).hostname, ...(cluster.apiServer?.certSANs ?? [])],
    joinTokens: [],
    podCidr: cluster.networking?.podSubnet,
    serviceCidr: cluster.networking?.serviceSubnet ?? '10.96.0.0/12',
    apiFlags: { 'enable-bootstrap-token-auth': true, ...extra },
  };
  const shared = {
    access: { server, ...authority(controlPlane.pki) },
    kubelet,
    clusterName: cluster.clusterName ?? 'kubernetes',
  };
  const api = await becomeNode({ ...shared, node, controlPlane });
  const value = JSON.stringify({ shared, leader: cluster.controlPlaneEndpoint && address });
  const metadata = { name: 'lab-bootstrap' };
  await api.create(SECRETS, { metadata, stringData: { value } });
  await api.create(SECRETS, { metadata: { name: 'lab-version' }, stringData: { value: tag } });
  // As cmd/kubeadm/app/phases/uploadconfig and phases/kubelet/config.go store them.
  for (const [name, data] of [
    ['kubeadm-config', { ClusterConfiguration: stringify(cluster) }],
    ['kubelet-config', { kubelet: stringify(kubelet) }],
  ])
    await api.create(CONFIG_MAPS, { metadata: { name }, data });
  const rules = [
    { apiGroups: [''], resources: ['secrets'], resourceNames: [metadata.name, 'kubeadm-certs'], verbs: ['get'] },
  ];
  await api.create(`${RBAC}/roles`, { metadata, rules });
  const subjects = [{ kind: 'Group', name: 'system:bootstrappers' }];
  await api.create(`${RBAC}/rolebindings`, { metadata, subjects, roleRef: { kind: 'Role', name: metadata.name } });
  await bundle(api, ['Deployment/coredns', 'DaemonSet/kube-proxy']);
  console.log('Your Kubernetes control-plane has initialized successfully!');
}

async function createToken() {
  // Whatever its help says, it takes root's own kubeconfig before admin.conf.
  const usual = existsSync('/root/.kube/config') ? '/root/.kube/config' : `${HOME}/admin.conf`;
  const kubeconfig = words.includes('--kubeconfig') ? option('kubeconfig') : usual;
  if (kubeconfig !== `${HOME}/admin.conf`) die(`failed to create or update bootstrap token with ${kubeconfig}`);
  const access = ownAccess();
  const [id, secret] = [3, 8].map((bytes) => randomBytes(bytes).toString('hex'));
  await apiClient(access).create(SECRETS, {
    metadata: { name: `bootstrap-token-${id}` },
    type: 'bootstrap.kubernetes.io/token',
    stringData: { 'token-id': id, 'token-secret': secret, 'usage-bootstrap-authentication': 'true' },
  });
  const line = `kubeadm join ${new URL(access.server).host} --token ${id}.${secret} --discovery-token-ca-cert-hash ${pin(access.ca)} `;
  console.log(words.includes('--print-join-command') ? line : `${id}.${secret}`);
}

/** Each upload has a new key, and the last one alone opens it. */
async function uploadCertificates() {
  const [api, key] = [apiClient(ownAccess()), randomBytes(32).toString('hex')];
  await api.remove(`${SECRETS}/kubeadm-certs`);
  await api.create(SECRETS, { metadata: { name: 'kubeadm-certs' }, stringData: { value: sha256(key) } });
  console.log(`[upload-certs] Using certificate key:\n${key}`);
}

async function join() {
  const { JoinConfiguration: own } = readConfig();
  preflight();
  note('join: starting');
  const { apiServerEndpoint, token, caCertHashes } = own.discovery.bootstrapToken;
  const server = `https://${apiServerEndpoint}`;
  const doubt = "couldn't validate the identity of the API Server";
  const ca = await within(20, doubt, () => offeredAuthority(server));
  if (!caCertHashes.includes(pin(ca))) die(`${doubt}: none of the public keys "${pin(ca)}" are pinned`);
  const api = apiClient({ server, ca, token });
  const { shared, leader } = JSON.parse(contentOf(await within(20, doubt, () => api.get(`${SECRETS}/lab-bootstrap`))));
  if (own.controlPlane) {
    if (!leader)
      die(
        "unable to add a new control plane instance to a cluster that doesn't have a stable controlPlaneEndpoint address",
      );
    const uploaded = (await api.find(`${SECRETS}/kubeadm-certs`)) ?? die('Secret "kubeadm-certs" was not found');
    if (contentOf(uploaded) !== sha256(own.controlPlane.certificateKey))
      die('error decoding secret data with provided key');
    for (const port of [2379, 2380]) await within(20, 'etcd cluster is not healthy', () => reach(leader, port));
  }
  await becomeNode({ ...shared, node: nodeOf(own, own.controlPlane), leader: own.controlPlane && leader });
  note('join: done');
  console.log('This node has joined the cluster');
}

/** It moves neither the kubelet nor the CNI, and the first node goes first. */
async function upgrade() {
  const api = apiClient(ownAccess());
  const version = contentOf(await api.get(`${SECRETS}/lab-version`));
  // The kubelet's settings come from the cluster, and from no file.
  const kubelet = parse((await api.get(`${CONFIG_MAPS}/kubelet-config`)).data.kubelet);
  write('/var/lib/kubelet/config.yaml', JSON.stringify(kubelet));
  const manifest = `${HOME}/manifests/kube-apiserver.yaml`;
  if (existsSync(manifest)) write(manifest, `# a stand-in\n${proxySettings()}`);
  if (words[1] === 'node') return version === tag || die(`this kubeadm is ${tag}, and the cluster is at ${version}`);
  if (words[2] !== tag) die(`Specified version to upgrade to "${words[2]}" is not that of kubeadm, "${tag}"`);
  if (tag.split('.')[1] - version.split('.')[1] > 1) die('kubeadm can upgrade only 1 minor version at a time');
  await api.patch(`${SECRETS}/lab-version`, { stringData: { value: tag } });
}

/** It empties the folders, and leaves them, the CNI's config and the Node object. */
function reset() {
  for (const unit of ['kubelet', 'static-pods']) systemctl('stop', unit);
  for (const folder of [`${HOME}/manifests`, `${HOME}/pki`, '/var/lib/kubelet', '/var/lib/etcd'].filter(existsSync))
    for (const name of readdirSync(folder)) rmSync(`${folder}/${name}`, { recursive: true });
  for (const name of ['admin.conf', 'kubelet.conf']) rmSync(`${HOME}/${name}`, { force: true });
}

const CALLS = [
  [/^init --config \S+( --skip-token-print)?$/, init],
  [/^join --config \S+$/, join],
  [/^token create( --ttl \S+| --description [^-].*?| --print-join-command| --kubeconfig \S+)*$/, createToken],
  [/^init phase upload-certs --upload-certs( --config \S+)?$/, uploadCertificates],
  [/^upgrade (apply v\S+ (-y|--yes)|node)( --ignore-preflight-errors=\S+| --patches=\S+)*$/, upgrade],
  [/^reset (-f|--force)( --cri-socket \S+)?$/, reset],
];
const [, perform] = CALLS.find(([pattern]) => pattern.test(words.join(' '))) ?? unknown(`kubeadm ${words.join(' ')}`);
await perform();
process.exit(0);
