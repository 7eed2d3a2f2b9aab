import { isIP } from 'node:net';
import type { NodeSpec, Role } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, toNativeConfig } from '../common/job.ts';
import { chooseNodeName } from '../common/spec-settings.ts';

/** `kubeadm config print init-defaults` prints the first of these, and the others mean the default interface. */
const NO_ADDRESS = ['1.2.3.4', '0.0.0.0', '::'];
const DEFAULT_TAINT = /^node-role\.kubernetes\.io\/(control-plane|master)$/;

export function findRole(document: ConfigEntry): Role {
  const isWorker = document.key === 'JoinConfiguration' && !document.at('controlPlane').exists;
  return isWorker ? 'worker' : 'control-plane';
}

/** Removes the settings of Docker's old shim before the migrations, which would report them as errors to fix. */
export function takeSocket(job: ImportJob, document: ConfigEntry): void {
  const socket = document.at('nodeRegistration', 'criSocket');
  if (!socket.text) return;
  if (socket.text.endsWith('/containerd/containerd.sock')) socket.take();
  else if (socket.text.endsWith('/dockershim.sock'))
    job.drop(
      socket,
      'kubeusher sets up containerd, and Kubernetes 1.24 removed dockershim',
      'Move the nodes to containerd.',
    );
  else
    job.reportDifference(
      socket,
      `${socket.name} names a runtime that kubeusher does not install.`,
      'Install that runtime on the node, or remove the key from config to use containerd.',
    );
}

/** `apply` creates short-lived tokens and a certificate key of its own, and gives them only to the node that joins. */
export function takeJoinCredentials(job: ImportJob, document: ConfigEntry): void {
  const entries = [
    document.at('bootstrapTokens'),
    document.at('discovery'),
    document.at('certificateKey'),
    document.at('controlPlane', 'certificateKey'),
  ];
  for (const entry of entries.filter(({ exists }) => exists)) {
    entry.take();
    const message = `Left out ${entry.name}, because apply creates the credentials with which nodes join.`;
    job.report('info', 'import-credential', entry, message, 'To join a node by hand, run kubeadm token create.');
  }
}

function takeAddress(job: ImportJob, document: ConfigEntry, endpoint: ConfigEntry): string | undefined {
  const [advertised, port] = [endpoint.at('advertiseAddress'), endpoint.at('bindPort')];
  const nodeIp = document.at('nodeRegistration', 'kubeletExtraArgs', 'node-ip');
  if (port.scalar === 6443) port.take();
  if (NO_ADDRESS.includes(advertised.text ?? '') && advertised.take() !== undefined)
    job.reportNote(advertised, `Left out ${advertised.name}, because ${advertised.text} is not a node's address.`);
  else if (advertised.exists && isIP(advertised.text ?? '') === 0)
    job.drop(advertised, 'it is not an IP address', "Set the node's address in the spec.");
  const candidates = [nodeIp, advertised].filter(({ exists, text = '' }) => exists && isIP(text) === 4);
  const address = candidates[0]?.text;
  for (const entry of candidates) if (entry.text === address) entry.take();
  return address;
}

/** `generate` leaves the control planes untainted if there is no worker, and otherwise keeps kubeadm's default. */
function takeTaints(job: ImportJob, document: ConfigEntry, node: NodeSpec, hasWorkers: boolean): void {
  const taints = document.at('nodeRegistration', 'taints');
  const isDefault = (taint: ConfigEntry): boolean =>
    DEFAULT_TAINT.test(taint.at('key').text ?? '') && taint.at('effect').text === 'NoSchedule';
  if (node.role === 'worker' || !taints.remaining.every(isDefault)) return;
  const isUntainted = taints.exists && taints.children.length === 0;
  if (!isUntainted || !hasWorkers) taints.take();
  if (isUntainted || hasWorkers) return;
  const message = `${node.name} runs workloads for as long as the spec has no worker. kubeadm alone would taint it.`;
  job.reportNote(taints, message, 'Add your workers under nodes.');
}

/** Builds a node from its InitConfiguration or JoinConfiguration, and takes the whole document. */
export function takeNode(
  job: ImportJob,
  document: ConfigEntry,
  role: Role,
  hasWorkers: boolean,
  others: readonly NodeSpec[],
): NodeSpec {
  const nameEntry = document.at('nodeRegistration', 'name');
  const number = others.filter((other) => other.role === role).length + 1;
  const node: NodeSpec = { name: chooseNodeName(job, nameEntry, `${role}-${number}`, others), role };
  nameEntry.take();
  const parent = document.key === 'JoinConfiguration' ? document.at('controlPlane') : document;
  node.address = takeAddress(job, document, parent.at('localAPIEndpoint'));
  takeTaints(job, document, node, hasWorkers);
  const patches = document.at('patches', 'directory');
  if (patches.exists) {
    const message = `${patches.name} names a folder that generate does not write.`;
    job.report('warning', 'import-node-file', patches, message, `Copy the folder to ${node.name}.`);
  }
  node.config = toNativeConfig({ [document.key]: toNativeConfig(document.take()) });
  return node;
}
