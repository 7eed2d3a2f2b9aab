// How a node starts a cluster or joins one. Follows k3s's pkg/cluster/bootstrap.go, pkg/clientaccess and pkg/nodepassword.
// Only the first server runs a control plane. Further servers pass their ports on to it.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiClient, kubeconfigText, offeredAuthority } from '../cluster/api.mjs';
import { authority, flagsOf, startControlPlane } from '../cluster/control-plane.mjs';
import { listen, persist, reach, read, write } from '../cluster/host.mjs';
import { Fatal, Unheeded } from './errors.mjs';
import { listCriticalValues, splitItems } from './settings.mjs';
import { choosePassword, readToken, sha256, writeTokens } from './tokens.mjs';

const SECRETS = '/api/v1/namespaces/kube-system/secrets';
const toSecret = (name, value) => ({ metadata: { name }, stringData: { value: JSON.stringify(value) } });
const fromSecret = (secret) => JSON.parse(Buffer.from(secret.data.value, 'base64').toString());

export const hasEtcd = ({ dataDir }) => existsSync(`${dataDir}/server/db/etcd`);
export const findKubeconfig = ({ product, flags }) =>
  flags['write-kubeconfig'] ?? `/etc/rancher/${product}/${product}.yaml`;

function writeServerFiles(node, admin, password, agentPassword) {
  writeTokens(node, admin.ca, password, agentPassword);
  const text = kubeconfigText({ ...admin, server: `https://127.0.0.1:${node.apiPort}` });
  write(findKubeconfig(node), text, Number.parseInt(node.flags['write-kubeconfig-mode'] ?? '600', 8));
  if (node.supervisorPort !== node.apiPort) listen(node.supervisorPort, { host: '127.0.0.1', port: node.apiPort });
}

/** Writes what a server has long before its API answers. */
export async function prepareServer(node) {
  const admin = authority(`${node.dataDir}/server/tls`);
  const password = await choosePassword(node, admin.ca);
  const agentPassword = (await readToken(node, 'agent-token'))?.password;
  if (node.usesEtcd) mkdirSync(`${node.dataDir}/server/db/etcd`, { recursive: true });
  else if (!hasEtcd(node)) write(`${node.dataDir}/server/db/state.db`, 'SQLite format 3\0');
  writeServerFiles(node, admin, password, agentPassword);
  return { server: password, node: agentPassword ?? password };
}

export async function startCluster(node) {
  const { flags, dataDir, address, apiPort, supervisorPort, cni } = node;
  const passwords = await prepareServer(node);
  const critical = listCriticalValues(node);
  const admission = flags['pod-security-admission-config-file'];
  const { api, admin } = await startControlPlane({
    pki: `${dataDir}/server/tls`,
    data: `${dataDir}/server/lab-store`,
    address,
    port: apiPort,
    names: [node.name, ...splitItems(flags['tls-san']), ...splitItems(flags['node-external-ip'])],
    joinTokens: [...new Set(Object.values(passwords))],
    podCidr: critical['cluster-cidr'],
    serviceCidr: critical['service-cidr'],
    apiFlags: {
      ...(admission && { 'admission-control-config-file': admission }),
      ...flagsOf((flags['kube-apiserver-arg'] ?? []).map((word) => word.replace(/^-+/, ''))),
    },
  });
  const accepted = { server: sha256(passwords.server), node: sha256(passwords.node) };
  const shared = { admin, critical, address, apiPort, supervisorPort, cni, accepted, hasEtcd: hasEtcd(node) };
  await api.remove(`${SECRETS}/lab-bootstrap`);
  await api.create(SECRETS, toSecret('lab-bootstrap', shared));
  return { api, shared };
}

async function joinAsServer(node, shared, password) {
  const agentPassword = (await readToken(node, 'agent-token'))?.password;
  if (shared.accepted.node !== sha256(agentPassword ?? password))
    throw new Unheeded("this server's agent token differs, so an agent gets in through only some of the servers");
  const [differing] =
    Object.entries(listCriticalValues(node)).find(([flag, value]) => shared.critical[flag] !== value) ?? [];
  if (differing) throw new Fatal(`critical configuration value mismatch between servers: ${differing}`);
  if (!shared.hasEtcd)
    throw new Fatal(`${node.flags.server}/v1-${node.product}/server-bootstrap: 400 Bad Request: etcd disabled`);
  for (const port of [2379, 2380]) {
    await persist(() => reach(shared.address, port));
    listen(port, { host: shared.address, port });
  }
  // A member takes a while to catch up, which lets the tests see two of them overlap.
  await sleep(500);
  mkdirSync(`${node.dataDir}/server/db/etcd`, { recursive: true });
  listen(node.apiPort, { host: shared.address, port: shared.apiPort });
  writeServerFiles(node, shared.admin, password, agentPassword);
}

export async function joinCluster(node) {
  const { server } = node.flags;
  const { hash, user = 'node', password } = await readToken(node, 'token');
  const ca = await persist(async () => {
    // RKE2's API server has no /cacerts; its supervisor does.
    if (node.product === 'rke2' && new URL(server).port === '6443')
      throw new Error(`failed to get CA certs: ${server}/cacerts: 401 Unauthorized`);
    return offeredAuthority(server).catch(({ message }) => {
      throw new Error(`failed to get CA certs: ${message}`);
    });
  });
  if (hash && hash !== sha256(ca))
    throw new Fatal(`token CA hash does not match the Cluster CA certificate hash: ${hash} != ${sha256(ca)}`);
  const api = apiClient({ server, ca, token: password });
  const secret = await persist(() =>
    api.get(`${SECRETS}/lab-bootstrap`).catch((error) => (error.status === 401 ? undefined : Promise.reject(error))),
  );
  const shared = secret && fromSecret(secret);
  // A server always logs in as `server`. An agent may too, but only with the long form of the server's token.
  if (shared?.accepted[node.command === 'server' ? 'server' : user] !== sha256(password))
    throw new Fatal('not authorized');
  await persist(() => reach(shared.address, shared.apiPort));
  if (node.command === 'server') await joinAsServer(node, shared, password);
  return { api, shared };
}

/** A name belongs to the machine that first used it, until its Node is deleted. */
export async function claimName(api, { name, product }) {
  const file = '/etc/rancher/node/password';
  if (!existsSync(file)) write(file, randomBytes(16).toString('hex'));
  const secretName = `${name}.node-password.${product}`;
  await persist(async () => {
    if (!(await api.find(`/api/v1/nodes/${name}`))) await api.remove(`${SECRETS}/${secretName}`);
    await api.create(SECRETS, toSecret(secretName, sha256(read(file))));
    if (fromSecret(await api.get(`${SECRETS}/${secretName}`)) !== sha256(read(file)))
      throw new Error(
        `Node password rejected, duplicate hostname or contents of '${file}' may not match server node-passwd entry`,
      );
  });
}
