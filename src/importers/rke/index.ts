import { isIP } from 'node:net';
import { join } from 'node:path';
import { LAST_WITH_PSP } from '../../addons/pod-security.ts';
import keys from '../../catalog/keys/rke.json';
import { minorOf } from '../../catalog/versions.ts';
import { defaultRoles } from '../../distros/rke/config.ts';
import { isMap, type NativeConfig } from '../../model/spec.ts';
import { Entry } from '../common/entry.ts';
import { asConfig, type Job, NOTHING_TO_DO } from '../common/job.ts';
import { ADD_WITH_REFERENCE, filterKnownKeys, reportSecret } from '../common/known-keys.ts';
import { type RkeNode, takeAnswers } from './answers.ts';

function rebaseKeyPaths(job: Job, owner: Entry): void {
  for (const entry of [owner.at('ssh_key_path'), owner.at('ssh_cert_path')])
    if (entry.text !== undefined) entry.set(job.rebased(entry.text));
}

function referToSecret(job: Job, secret: Entry, owners: ReadonlyMap<Entry, string>): void {
  const [owner, name] = [...owners].find(([{ children }]) => children.includes(secret)) ?? [];
  if (owner === undefined || secret.key !== 'ssh_key') {
    reportSecret(job, secret, ADD_WITH_REFERENCE);
    return;
  }
  const path = job.saveSecret(`ssh-key-${name}`, `${secret.text?.trimEnd()}\n`);
  const unused = owner.at('ssh_key_path');
  if (unused.take() !== undefined) job.note(unused, `${unused.name} is replaced, since ssh_key beats it.`);
  const reference = new Entry([...owner.path, 'ssh_key_path'], secret.line);
  reference.set(`./${path}`);
  owner.children.push(reference);
  reportSecret(job, secret, `ssh_key_path names ${join(job.folder, path)}. Bring it to every machine that runs rke.`);
}

function configOf(job: Job, { node, entry, roleEntry, roles, outerAddress }: RkeNode, hasWorkers: boolean): object {
  const written = defaultRoles(node, hasWorkers);
  const wouldGain = written.some((role) => !roles.includes(role));
  if (node.role === 'control-plane' && !(roles.includes('controlplane') && roles.includes('etcd'))) {
    const message = `${node.name} keeps its roles, but its checks and firewall rules are those of a whole control plane.`;
    job.differs(roleEntry, message, NOTHING_TO_DO);
  }
  const more = wouldGain ? roles : roles.filter((role) => !written.includes(role));
  // `generate` tells the two addresses apart only when both are IP addresses.
  const isNamed = outerAddress !== undefined && [outerAddress, node.address ?? ''].some((text) => isIP(text) === 0);
  return {
    ...(isNamed && { address: outerAddress, internal_address: node.address }),
    ...(more.length > 0 && { role: more }),
    ...asConfig(entry.take()),
  };
}

/** For several nodes `generate` drains one at a time and deletes local data, so rke's own defaults are written out. */
function keepUpgradeStrategy({ upgrade_strategy: given }: NativeConfig): NativeConfig {
  if (!isMap(given)) return {};
  const drainInput = isMap(given.node_drain_input) ? given.node_drain_input : {};
  return {
    max_unavailable_worker: '10%',
    drain: false,
    ...given,
    node_drain_input: { delete_local_data: false, ...drainInput },
  };
}

export function importRke(job: Job): void {
  const { root, spec } = job;
  const secrets = filterKnownKeys(job, keys, 'RKE');
  const plugin = root.at('network', 'plugin');
  const nodes = takeAnswers(job);
  const owners = new Map(nodes.map(({ entry, node }) => [entry, `node-${node.name}`]));
  owners.set(root.at('bastion_host'), 'bastion');
  for (const owner of [root, ...owners.keys()]) rebaseKeyPaths(job, owner);
  for (const secret of secrets) referToSecret(job, secret, owners);

  const psp = root.at('services', 'kube-api', 'pod_security_policy');
  if (psp.exists && minorOf(spec.kubernetes ?? '') > LAST_WITH_PSP)
    job.drop(psp, 'this Kubernetes has no PodSecurityPolicy', 'Set podSecurity instead.');
  if (plugin.text === 'flannel') {
    const message =
      "Where a node may have SELinux, generate replaces RKE's own flannel, and network.options does not reach ours.";
    const fix = "For a running cluster without SELinux, give the nodes' os before the first generate.";
    job.differs(plugin, message, fix);
  }
  const hasWorkers = nodes.some(({ node }) => node.role === 'worker');
  for (const item of nodes) item.node.config = asConfig(configOf(job, item, hasWorkers));
  root.at('nodes').take();
  // apply looks for the API server on the first node.
  const hasApi = ({ roles }: RkeNode): number => Number(roles.includes('controlplane'));
  if (nodes.find(({ node }) => node.role === 'control-plane')?.roles.includes('controlplane') === false)
    spec.nodes = nodes.toSorted((a, b) => hasApi(b) - hasApi(a)).map(({ node }) => node);
  const config = asConfig(root.take());
  spec.config = nodes.length > 1 ? { ...config, upgrade_strategy: keepUpgradeStrategy(config ?? {}) } : config;
}
