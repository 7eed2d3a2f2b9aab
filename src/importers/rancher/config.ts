import { isIP } from 'node:net';
import { join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import k3s from '../../catalog/keys/k3s.json';
import rke2 from '../../catalog/keys/rke2.json';
import { DISTROS } from '../../distros/distros.ts';
import { getConfigPath } from '../../distros/rancher/config.ts';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { listHardeningProfiles } from '../../distros/rke2/profile.ts';
import { joinHostPort } from '../../model/destination.ts';
import type { NodeSpec } from '../../model/spec.ts';
import { parseAddress } from '../../spec/fields.ts';
import { isKeyOfRole } from '../../spec/native-config.ts';
import { makeSlotParser } from '../../spec/schema.ts';
import { getDnsAddress } from '../../util/cidr.ts';
import { didYouMean } from '../../util/text.ts';
import { parseAdmissionLevel } from '../common/admission.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, parseIfValid, toNativeConfig } from '../common/job.ts';
import { filterKnownKeys, type KeyTypes, reportSecret } from '../common/known-keys.ts';
import { chooseNodeName, takeOwnCni, takeRange, takeSans } from '../common/spec-settings.ts';

export const RANCHER_KEYS: Record<RancherProduct, KeyTypes> = { k3s, rke2 };
const JOIN_PORT: Record<RancherProduct, number> = { k3s: 6443, rke2: 9345 };
export const PER_NODE_KEYS =
  /^(node-.*|server|cluster-init|cluster-reset.*|(advertise|bind|apiserver-bind)-address|disable-(agent|apiserver|controller-manager|scheduler|etcd))$/;
const ADMISSION_FLAG = /^(?:--)?admission-control-config-file=/;

export function buildDropInFix(product: RancherProduct, key: string): string {
  return `On the node, put ${key} with its value in ${getConfigPath(product, 'config.yaml.d/credentials.yaml')}, readable only by root.`;
}

function replaceSecret(job: ImportJob, product: RancherProduct, entry: ConfigEntry): void {
  const key = String(entry.path[0]);
  const reference = `${key}-file`;
  if (!Object.hasOwn(RANCHER_KEYS[product], reference)) {
    reportSecret(job, entry, buildDropInFix(product, RANCHER_KEYS[product][key]?.startsWith('list') ? `${key}+` : key));
    return;
  }
  const target = job.root.at(reference).text ?? getConfigPath(product, key);
  if (!job.root.at(reference).exists) job.root.add(reference, target, entry);
  const saved = join(job.folder, job.saveSecret(key, `${entry.text}\n`));
  reportSecret(
    job,
    entry,
    `The spec uses ${reference} instead. Copy ${saved} to ${target} on the node, readable only by root.`,
  );
}

/** `generate` turns this key on unless `config` has it, and it must be the same on all servers of a running cluster. */
function keepOffUnlessSet({ root }: ImportJob, key: string): void {
  const entry = root.at(key);
  if (entry.scalar === true) entry.take();
  else if (!entry.exists) root.add(key, false);
}

function takeCni(job: ImportJob): void {
  const backend = job.root.at('flannel-backend');
  const fix = 'Set cni in the spec to the CNI that you use, or list its manifest under manifests.';
  if (backend.text === 'none') {
    takeOwnCni(job, backend);
    keepOffUnlessSet(job, 'disable-network-policy');
  }
  const entry = job.root.at('cni');
  if (String(entry.value) === 'none') {
    takeOwnCni(job, entry);
    return;
  }
  for (const word of entry.takeWords()) {
    const cni = parseIfValid(makeSlotParser(ADDONS, 'cni'), word);
    if (word === 'none')
      job.reportDifference(entry, 'cni lists none together with other CNIs, which a spec does not support.', fix);
    else if (cni !== undefined && job.spec.cni === undefined) job.spec.cni = cni;
    else
      job.reportDifference(
        entry,
        `cni lists ${word}, which a spec cannot express.`,
        'Add it to the generated config.yaml.',
      );
  }
}

function takeIngress(job: ImportJob, product: RancherProduct): void {
  const entry = job.root.at('ingress-controller');
  for (const word of entry.takeWords()) {
    const ingress = parseIfValid(makeSlotParser(ADDONS, 'ingress'), word);
    if (ingress !== undefined && job.spec.ingress === undefined) job.spec.ingress = ingress;
    else
      job.reportDifference(
        entry,
        `${entry.name} lists ${word}, which a spec cannot express.`,
        'Add it to the generated config.',
      );
  }
  const bundledIngress = product === 'k3s' ? 'traefik' : 'rke2-ingress-nginx';
  const disable = job.root.at('disable');
  const words = disable.remaining.flatMap((item) => item.takeWords());
  if (words.includes(bundledIngress)) job.spec.ingress ??= 'none';
  // On k3s, `generate` writes this item from `ingress`. RKE2's item is kept, because `generate` may use another key
  // there.
  const stillDisabled = words.filter((word) => word !== 'traefik' || product !== 'k3s');
  if (stillDisabled.length > 0) disable.setItems(stillDisabled);
}

function takePodSecurity(job: ImportJob, product: RancherProduct): void {
  const flags = job.root.at('kube-apiserver-arg').remaining.filter(({ text = '' }) => ADMISSION_FLAG.test(text));
  for (const entry of [...flags, job.root.at('pod-security-admission-config-file')]) {
    const path = entry.text?.replace(ADMISSION_FLAG, '');
    if (path === undefined) continue;
    const level =
      path === getConfigPath(product, ADMISSION_FILE)
        ? parseAdmissionLevel(job.readRelativeFile(ADMISSION_FILE))
        : undefined;
    if (level === undefined) {
      job.reportNote(
        entry,
        `Kept ${entry.name}, which names a file that generate does not write.`,
        `Make sure that ${path} exists on every server.`,
      );
    } else {
      job.spec.podSecurity = level;
      entry.take();
    }
  }
}

/** A node fails to start with an IPv6 address if there is no IPv6 range. */
function dropIpv6Addresses(job: ImportJob): void {
  for (const entry of [job.root.at('node-ip'), job.root.at('node-external-ip'), job.root.at('cluster-dns')]) {
    const words = [entry.value ?? []]
      .flat()
      .join()
      .split(',')
      .map((word) => word.trim());
    if (!words.some((word) => isIP(word) === 6)) continue;
    const kept = words.filter((word) => isIP(word) !== 6);
    if (kept.length > 0) entry.setItems(kept);
    else entry.take();
    const message = `The IPv6 address in ${entry.name} is left out, because the spec has no IPv6 range.`;
    job.reportDifference(entry, message, "For dual-stack, add the servers' IPv6 ranges under network.");
  }
}

function checkProfile(job: ImportJob): void {
  const entry = job.root.at('profile');
  const known = [...new Set(DISTROS.rke2.releases.flatMap(listHardeningProfiles))];
  if (entry.text !== undefined && !known.includes(entry.text))
    job.drop(entry, 'no RKE2 release accepts this profile', didYouMean(entry.text, known));
}

/** Reads the API's endpoint from the URL at which a node joins. */
function takeJoinUrl(job: ImportJob, product: RancherProduct): void {
  const server = job.root.at('server');
  const url = URL.canParse(server.text ?? '') ? new URL(server.text ?? '') : undefined;
  const endpoint = parseIfValid(parseAddress, url?.hostname.replace(/^\[|\]$/g, ''));
  if (endpoint === undefined) return;
  job.spec.api = { ...job.spec.api, endpoint };
  if (server.text?.replace(/\/$/, '') === `https://${joinHostPort(endpoint, JOIN_PORT[product])}`) server.take();
}

/** Whether a node that joins has only keys that an agent reads. */
export function hasOnlyAgentKeys(product: RancherProduct, root: ConfigEntry): boolean {
  const known = root.remaining.filter(({ key }) => Object.hasOwn(RANCHER_KEYS[product], key));
  return known.every(({ key }) => isKeyOfRole(product, key, 'agent'));
}

/** Imports the settings of one k3s or RKE2 node. `node` has its role, and the name to use if they give none. */
export function importRancherConfig(
  job: ImportJob,
  product: RancherProduct,
  node: NodeSpec,
  others: readonly NodeSpec[],
): void {
  const { root, spec } = job;
  const { label } = DISTROS[product];
  const isAgent = node.role === 'worker';
  const isJoining = root.at('server').exists;
  for (const secret of filterKnownKeys(job, RANCHER_KEYS[product], label)) replaceSecret(job, product, secret);
  for (const entry of root.remaining.filter(({ key }) => !isKeyOfRole(product, key, isAgent ? 'agent' : 'server')))
    if (isAgent) job.drop(entry, `${label} does not accept it on an agent`, "Put it in a control plane's config.");
    else job.drop(entry, `${label} ignores it on a server`, "Put it in a worker's config.");

  takeRange(job, 'podCidr', root.at('cluster-cidr'));
  takeRange(job, 'serviceCidr', root.at('service-cidr'));
  const isDualStack = Object.values(spec.network ?? {}).some(Array.isArray);
  if (!isDualStack) dropIpv6Addresses(job);
  const [serviceCidr] = [spec.network?.serviceCidr].flat();
  const dns = root.at('cluster-dns');
  if (serviceCidr !== undefined && String(dns.value) === getDnsAddress(serviceCidr)) dns.take();
  takeSans(job, root.at('tls-san'));
  takeCni(job);
  if (isDualStack && product === 'k3s' && spec.cni === undefined) keepOffUnlessSet(job, 'flannel-ipv6-masq');
  takeIngress(job, product);
  takePodSecurity(job, product);
  checkProfile(job);

  const [name, ip] = [root.at('node-name'), root.at('node-ip')];
  node.name = chooseNodeName(job, name, node.name, others);
  if (name.take() === undefined && node.host !== undefined) {
    const message = `Named the node ${node.name}. Without kubeusher, ${label} would use the hostname.`;
    job.reportNote(root, message, 'If the node is already running, set its current name in the spec.');
  }
  if (isIP(String(ip.value)) !== 0) node.address = parseIfValid(parseAddress, ip.takeWords()[0]);
  takeJoinUrl(job, product);
  const nodeEntries = root.remaining.filter(
    ({ key }) => isAgent || PER_NODE_KEYS.test(key) || (isJoining && key === 'token-file'),
  );
  node.config = toNativeConfig(Object.fromEntries(nodeEntries.map((entry) => [entry.key, entry.take()])));
  spec.config = toNativeConfig(root.take());
}
