import { isIP } from 'node:net';
import { join } from 'node:path';
import { LAST_WITH_PSP } from '../../addons/pod-security.ts';
import keys from '../../catalog/keys/rke.json';
import { parseMinor } from '../../catalog/versions.ts';
import { listDefaultRoles } from '../../distros/rke/config.ts';
import { formatReference, hasReferences, replaceReferences } from '../../model/secrets/reference.ts';
import { isMap, type NativeConfig } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, NOTHING_TO_DO, toNativeConfig } from '../common/job.ts';
import { filterKnownKeys, reportSecret, SECRET_REFERENCE_FIX } from '../common/known-keys.ts';
import { type RkeNode, takeRkeSettings } from './spec-settings.ts';

function rebaseKeyPaths(job: ImportJob, owner: ConfigEntry): void {
  for (const entry of [owner.at('ssh_key_path'), owner.at('ssh_cert_path')])
    if (entry.text !== undefined) entry.set(job.rebasePath(entry.text));
}

/** A generated cluster.yml names its secrets' files relative to its own folder. */
function rebaseReferences(job: ImportJob, entry: ConfigEntry): void {
  if (entry.text !== undefined && hasReferences(entry.text))
    entry.set(
      replaceReferences(entry.text, (source) =>
        formatReference('file' in source ? { file: job.rebasePath(source.file) } : source),
      ),
    );
  for (const child of entry.remaining) rebaseReferences(job, child);
}

function replaceSecret(job: ImportJob, secret: ConfigEntry, owners: ReadonlyMap<ConfigEntry, string>): void {
  const [owner, name] = [...owners].find(([{ children }]) => children.includes(secret)) ?? [];
  if (owner === undefined || secret.key !== 'ssh_key') {
    reportSecret(job, secret, SECRET_REFERENCE_FIX);
    return;
  }
  const path = job.saveSecret(`ssh-key-${name}`, `${secret.text?.trimEnd()}\n`);
  const unused = owner.at('ssh_key_path');
  if (unused.take() !== undefined)
    job.reportNote(unused, `Replaced ${unused.name}, because ssh_key takes precedence over it.`);
  owner.add('ssh_key_path', `./${path}`, secret);
  reportSecret(
    job,
    secret,
    `ssh_key_path now points to ${join(job.folder, path)}. Copy that file to every machine that runs rke.`,
  );
}

function buildNodeConfig(
  job: ImportJob,
  { node, entry, roleEntry, roles, externalAddress }: RkeNode,
  hasWorkers: boolean,
): object {
  const generatedRoles = listDefaultRoles(node, hasWorkers);
  const wouldGainRole = generatedRoles.some((role) => !roles.includes(role));
  if (node.role === 'control-plane' && !(roles.includes('controlplane') && roles.includes('etcd'))) {
    const message = `${node.name} keeps its roles, but gets the checks and firewall rules of a node with both controlplane and etcd.`;
    job.reportDifference(roleEntry, message, NOTHING_TO_DO);
  }
  const configRoles = wouldGainRole ? roles : roles.filter((role) => !generatedRoles.includes(role));
  // `generate` writes separate addresses only if both are IP addresses, so hostnames must be kept in `config`.
  const hasHostname =
    externalAddress !== undefined && [externalAddress, node.address ?? ''].some((text) => isIP(text) === 0);
  return {
    ...(hasHostname && { address: externalAddress, internal_address: node.address }),
    ...(configRoles.length > 0 && { role: configRoles }),
    ...toNativeConfig(entry.take()),
  };
}

/**
 * Writes out rke's own defaults, because for several nodes `generate` would otherwise drain them one at a time and
 * delete local data.
 */
function keepUpgradeStrategy({ upgrade_strategy: strategy }: NativeConfig): NativeConfig {
  if (!isMap(strategy)) return {};
  const drainInput = isMap(strategy.node_drain_input) ? strategy.node_drain_input : {};
  return {
    max_unavailable_worker: '10%',
    drain: false,
    ...strategy,
    node_drain_input: { delete_local_data: false, ...drainInput },
  };
}

export function importRke(job: ImportJob): void {
  const { root, spec } = job;
  const secrets = filterKnownKeys(job, keys, 'RKE');
  rebaseReferences(job, root);
  const plugin = root.at('network', 'plugin');
  const nodes = takeRkeSettings(job);
  const owners = new Map(nodes.map(({ entry, node }) => [entry, `node-${node.name}`]));
  owners.set(root.at('bastion_host'), 'bastion');
  for (const owner of [root, ...owners.keys()]) rebaseKeyPaths(job, owner);
  for (const secret of secrets) replaceSecret(job, secret, owners);

  const psp = root.at('services', 'kube-api', 'pod_security_policy');
  if (psp.exists && parseMinor(spec.kubernetes ?? '') > LAST_WITH_PSP)
    job.drop(psp, 'this Kubernetes version has no PodSecurityPolicy', 'Set podSecurity instead.');
  if (plugin.text === 'flannel') {
    const message =
      "If a node may have SELinux, generate replaces RKE's bundled flannel, and network.options does not apply to the replacement.";
    const fix = "For a running cluster without SELinux, set each node's os before the first generate.";
    job.reportDifference(plugin, message, fix);
  }
  const hasWorkers = nodes.some(({ node }) => node.role === 'worker');
  for (const item of nodes) item.node.config = toNativeConfig(buildNodeConfig(job, item, hasWorkers));
  root.at('nodes').take();
  // apply looks for the API server on the first node.
  const hasApi = ({ roles }: RkeNode): number => Number(roles.includes('controlplane'));
  if (nodes.find(({ node }) => node.role === 'control-plane')?.roles.includes('controlplane') === false)
    spec.nodes = nodes.toSorted((a, b) => hasApi(b) - hasApi(a)).map(({ node }) => node);
  const config = toNativeConfig(root.take());
  spec.config = nodes.length > 1 ? { ...config, upgrade_strategy: keepUpgradeStrategy(config ?? {}) } : config;
}
