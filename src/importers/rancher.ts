import { isIP } from 'node:net';
import { basename, join } from 'node:path';
import { ADDONS } from '../addons/addons.ts';
import { ADMISSION_FILE } from '../addons/pod-security.ts';
import k3s from '../catalog/keys/k3s.json';
import rke2 from '../catalog/keys/rke2.json';
import { DISTROS } from '../distros/distros.ts';
import { hostPath } from '../distros/rancher/config.ts';
import type { Product } from '../distros/rancher/paths.ts';
import { profilesOf } from '../distros/rke2/profile.ts';
import { withPort } from '../model/destination.ts';
import { LOCAL, type NodeSpec } from '../model/spec.ts';
import { address } from '../spec/fields.ts';
import { isKeyOfRole } from '../spec/native-config.ts';
import { makeSlotField } from '../spec/schema.ts';
import { dnsAddress } from '../util/cidr.ts';
import { didYouMean } from '../util/text.ts';
import { levelIn } from './common/admission.ts';
import { nameOfNode, takeRange, takeSans } from './common/answers.ts';
import { Entry } from './common/entry.ts';
import { accepted, asConfig, type Job } from './common/job.ts';
import { filterKnownKeys, type Keys, reportSecret } from './common/known-keys.ts';

const KEYS: Record<Product, Keys> = { k3s, rke2 };
const JOIN_PORT: Record<Product, number> = { k3s: 6443, rke2: 9345 };
const OF_ONE_NODE =
  /^(node-.*|server|cluster-init|cluster-reset.*|(advertise|bind|apiserver-bind)-address|disable-(agent|apiserver|controller-manager|scheduler|etcd))$/;
const ADMISSION_FLAG = /^(?:--)?admission-control-config-file=/;

export function dropInFix(product: Product, key: string): string {
  return `On the node, put ${key} with its value in ${hostPath(product, 'config.yaml.d/credentials.yaml')}, readable by root alone.`;
}

/** `key+` appends to `key`. */
function joinAppended({ root }: Job): void {
  for (const entry of root.open.filter(({ key }) => key.endsWith('+'))) {
    const base = root.at(entry.key.slice(0, -1));
    entry.path = base.path;
    if (!base.exists) continue;
    for (const part of [base, entry]) if (part.text !== undefined) part.setItems([part.text]);
    base.children.push(...entry.children);
    entry.take();
  }
}

function referToSecret(job: Job, product: Product, entry: Entry): void {
  const key = String(entry.path[0]);
  const reference = `${key}-file`;
  if (!Object.hasOwn(KEYS[product], reference)) {
    reportSecret(job, entry, dropInFix(product, KEYS[product][key]?.startsWith('list') ? `${key}+` : key));
    return;
  }
  const target = job.root.at(reference).text ?? hostPath(product, key);
  if (!job.root.at(reference).exists) {
    const added = new Entry([reference], entry.line);
    added.set(target);
    job.root.children.push(added);
  }
  const saved = join(job.folder, job.saveSecret(key, `${entry.text}\n`));
  reportSecret(
    job,
    entry,
    `The spec has ${reference}. Copy ${saved} to ${target} on the node, readable by root alone.`,
  );
}

function takeCni(job: Job): void {
  const backend = job.root.at('flannel-backend');
  const fix = 'Set cni to the one you run, or list its manifest under manifests.';
  if (backend.text === 'none') job.differs(backend, 'flannel-backend is none, and the file names no other CNI.', fix);
  const entry = job.root.at('cni');
  if (String(entry.value) === 'none') {
    job.differs(entry, 'cni is none, and the file names no other CNI.', fix);
    entry.take();
    // A spec says so by switching the default one off.
    const disable = new Entry(['disable'], entry.line);
    disable.setItems([...new Set([...job.root.at('disable').takeWords(), 'rke2-canal'])]);
    job.root.children.push(disable);
    return;
  }
  for (const word of entry.takeWords()) {
    const cni = accepted(makeSlotField(ADDONS, 'cni'), word);
    if (cni !== undefined && job.spec.cni === undefined) job.spec.cni = cni;
    else if (word === 'none') job.differs(entry, 'cni lists none beside others, which a spec cannot say.', fix);
    else job.differs(entry, `cni lists ${word}, which a spec cannot hold.`, 'Add it to the generated config.yaml.');
  }
}

function takeIngress(job: Job, product: Product): void {
  const entry = job.root.at('ingress-controller');
  for (const word of entry.takeWords()) {
    const ingress = accepted(makeSlotField(ADDONS, 'ingress'), word);
    if (ingress !== undefined && job.spec.ingress === undefined) job.spec.ingress = ingress;
    else
      job.differs(entry, `${entry.name} lists ${word}, which a spec cannot hold.`, 'Add it to the generated config.');
  }
  const own = product === 'k3s' ? 'traefik' : 'rke2-ingress-nginx';
  const disable = job.root.at('disable');
  const words = disable.open.flatMap((item) => item.takeWords());
  if (words.includes(own)) job.spec.ingress ??= 'none';
  // k3s's is written again from `ingress`; RKE2 may say the same with another key.
  const left = words.filter((word) => word !== 'traefik' || product !== 'k3s');
  if (left.length > 0) disable.setItems(left);
}

function takePodSecurity(job: Job, product: Product): void {
  const flags = job.root.at('kube-apiserver-arg').open.filter(({ text = '' }) => ADMISSION_FLAG.test(text));
  for (const entry of [...flags, job.root.at('pod-security-admission-config-file')]) {
    const path = entry.text?.replace(ADMISSION_FLAG, '');
    if (path === undefined) continue;
    const level = path === hostPath(product, ADMISSION_FILE) ? levelIn(job.readBeside(ADMISSION_FILE)) : undefined;
    if (level === undefined) {
      job.note(entry, `${entry.name} names a file that generate does not write.`, `Keep ${path} on every server.`);
    } else {
      job.spec.podSecurity = level;
      entry.take();
    }
  }
}

/** A spec's ranges are IPv4 only, and a node does not start with an address of a family that has no range. */
function dropIpv6Addresses(job: Job): void {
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
    const message = `${entry.name} loses its IPv6 address, since a spec has no IPv6 range.`;
    job.differs(
      entry,
      message,
      'For two address families, add it and the ranges to the generated config; the edit is kept.',
    );
  }
}

function checkProfile(job: Job): void {
  const entry = job.root.at('profile');
  const known = [...new Set(DISTROS.rke2.releases.flatMap(profilesOf))];
  if (entry.text !== undefined && !known.includes(entry.text))
    job.drop(entry, 'no release of RKE2 starts with it', didYouMean(entry.text, known));
}

/** The node that this one joins, of which the file tells only the address. */
function takeJoined(job: Job, product: Product, node: NodeSpec): NodeSpec {
  const server = job.root.at('server');
  const url = URL.canParse(server.text ?? '') ? new URL(server.text ?? '') : undefined;
  const endpoint = accepted(address, url?.hostname.replace(/^\[|\]$/g, ''));
  if (endpoint !== undefined) job.spec.api = { ...job.spec.api, endpoint };
  if (endpoint !== undefined && server.text === `https://${withPort(endpoint, JOIN_PORT[product])}`) server.take();
  const name = node.name === 'control-plane-1' ? 'control-plane-0' : 'control-plane-1';
  const why = node.role === 'worker' ? 'it has no key that only servers read' : 'it has keys that only servers read';
  job.differs(
    server,
    `This node joins a server, which the spec lists as ${name} with no host. It is a ${node.role}, since ${why}.`,
    "Check the role, and add the first server's settings and version.",
  );
  return { name, role: 'control-plane' };
}

/** The config.yaml of one k3s or RKE2 node. */
export function importRancher(job: Job, product: Product): void {
  const { root, spec } = job;
  const { label } = DISTROS[product];
  joinAppended(job);
  const secrets = filterKnownKeys(job, KEYS[product], label);
  const joins = root.at('server').exists;
  const isAgent = joins && [...root.open, ...secrets].every(({ path }) => isKeyOfRole(product, `${path[0]}`, 'agent'));
  for (const secret of secrets) referToSecret(job, product, secret);
  for (const entry of isAgent ? [] : root.open.filter(({ key }) => !isKeyOfRole(product, key, 'server')))
    job.drop(entry, `${label} ignores it on a server`, "Put it in a worker's config.");

  dropIpv6Addresses(job);
  takeRange(job, 'podCidr', root.at('cluster-cidr'));
  takeRange(job, 'serviceCidr', root.at('service-cidr'));
  const serviceCidr = spec.network?.serviceCidr;
  const dns = root.at('cluster-dns');
  if (serviceCidr !== undefined && String(dns.value) === dnsAddress(serviceCidr)) dns.take();
  takeSans(job, root.at('tls-san'));
  takeCni(job);
  takeIngress(job, product);
  takePodSecurity(job, product);
  checkProfile(job);

  const fallback = isAgent ? 'worker-1' : `control-plane-${joins ? 2 : 1}`;
  const [name, ip] = [root.at('node-name'), root.at('node-ip')];
  const role = isAgent ? 'worker' : 'control-plane';
  const node: NodeSpec = { name: nameOfNode(job, name, fallback, []), role, host: LOCAL };
  if (name.take() === undefined) {
    const message = `The node is named ${node.name}, where ${label} alone would take the host's name.`;
    job.note(root, message, 'For a node that is already running, give it its present name in the spec.');
  }
  if (isIP(String(ip.value)) !== 0) node.address = accepted(address, ip.takeWords()[0]);
  spec.nodes = joins ? [takeJoined(job, product, node), node] : [node];
  const own = root.open.filter(({ key }) => isAgent || OF_ONE_NODE.test(key) || (joins && key === 'token-file'));
  node.config = asConfig(Object.fromEntries(own.map((entry) => [entry.key, entry.take()])));
  spec.config = asConfig(root.take());

  job.note(
    root,
    `This file names no version, and ${basename(job.source.file)}.d and the service's own flags are not read.`,
    'For a cluster that is already running, set kubernetes in the spec and add those settings to config.',
  );
}
