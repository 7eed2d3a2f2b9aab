import { ADDONS } from '../../addons/addons.ts';
import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { PLACEHOLDER_USER, UNMANAGED_CNI_PLUGINS } from '../../distros/rke/config.ts';
import { joinHostPort } from '../../model/destination.ts';
import type { NodeSpec } from '../../model/spec.ts';
import { parseAddress, parseNodeHost } from '../../spec/fields.ts';
import { makeSlotParser, parsePodSecurityLevel } from '../../spec/schema.ts';
import { getDnsAddress } from '../../util/cidr.ts';
import { readAdmissionLevel } from '../common/admission.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { readImageVersion } from '../common/image-pins.ts';
import { type ImportJob, parseIfValid } from '../common/job.ts';
import {
  chooseNodeName,
  chooseVersion,
  reportMissingVersion,
  takeName,
  takeOwnCni,
  takeRange,
  takeSans,
} from '../common/spec-settings.ts';
import { takeAddons, wasGenerated } from './addons.ts';

const ROLES = ['controlplane', 'etcd', 'worker'];

export interface RkeNode {
  node: NodeSpec;
  /** The node's item in `nodes`, with the keys that have not been taken. */
  entry: ConfigEntry;
  roleEntry: ConfigEntry;
  roles: string[];
  /** The address that ssh uses, if it differs from the one that the other nodes use. */
  externalAddress?: string;
}

function takeNode(job: ImportJob, entry: ConfigEntry, others: readonly NodeSpec[]): RkeNode {
  const [addressEntry, internalEntry, override, user, port, roleEntry] = [
    entry.at('address'),
    entry.at('internal_address'),
    entry.at('hostname_override'),
    entry.at('user'),
    entry.at('port'),
    entry.at('role'),
  ];
  const [external, internal] = [addressEntry, internalEntry].map((part) => {
    const value = parseIfValid(parseAddress, part.text);
    if (part.take() !== undefined && value === undefined)
      job.drop(part, 'it is not an IP address or a DNS name', "Set the node's host and address.");
    return value;
  });
  const words = roleEntry.takeWords();
  const roles = ROLES.filter((role) => words.includes(role));
  if (words.some((word) => !ROLES.includes(word)))
    job.reportDifference(
      roleEntry,
      `${roleEntry.name} has a role that RKE does not know.`,
      'Use controlplane, etcd or worker.',
    );
  // As in RKE, a node without `hostname_override` is named after its address.
  const name = chooseNodeName(job, override.exists ? override : addressEntry, `node-${others.length + 1}`, others);
  override.take();
  const role = roles.some((known) => known !== 'worker') ? 'control-plane' : 'worker';

  const login = user.text === undefined ? '' : `${user.text}@`;
  const isDefaultPort = (port.text ?? '22') === '22';
  const sshDestination = isDefaultPort
    ? `${login}${external}`
    : `ssh://${login}${joinHostPort(external ?? '', Number(port.text))}`;
  // `generate` writes an address that ends in .invalid for a node that has no host yet.
  const isReal = external !== undefined && !external.endsWith('.invalid');
  const host = isReal && /^\d+$/.test(port.text ?? '22') ? parseIfValid(parseNodeHost, sshDestination) : undefined;
  if (host !== undefined) for (const part of [user, port]) part.take();
  if (external?.endsWith('.invalid') && user.text === PLACEHOLDER_USER) user.take();
  const node: NodeSpec = { name, role, host, address: internal ?? (isReal ? external : undefined) };
  return { node, entry, roleEntry, roles, externalAddress: node.address !== external && isReal ? external : undefined };
}

function takeVersion(job: ImportJob): void {
  const entry = job.root.at('kubernetes_version');
  const version = entry.takeText();
  if (version === undefined) {
    reportMissingVersion(job, entry, 'kubernetes_version names no release');
  } else if (/^v?1\.\d+/.test(version)) {
    // rke runs the pinned image, whatever `kubernetes_version` says.
    const image = job.root.at('system_images', 'kubernetes');
    const pinned = readImageVersion(image.text);
    if (pinned !== undefined && parseMinor(pinned) > parseMinor(version)) chooseVersion(job, image, pinned);
    else chooseVersion(job, entry, version);
  } else job.drop(entry, 'it is not a Kubernetes version', 'Set kubernetes in the spec.');
}

function takeCni(job: ImportJob): void {
  const entry = job.root.at('network', 'plugin');
  const plugin = entry.text ?? 'canal';
  job.spec.cni = ['canal', 'calico', 'flannel'].includes(plugin)
    ? parseIfValid(makeSlotParser(ADDONS, 'cni'), plugin)
    : undefined;
  // A CNI manifest that `generate` wrote is dropped, because it will be written again from `cni`.
  const addons = plugin === 'none' ? job.root.at('addons_include').remaining : [];
  for (const addon of addons.filter(({ text = '' }) => wasGenerated(job, text))) {
    const cni = parseIfValid(makeSlotParser(ADDONS, 'cni'), /(canal|flannel)[^/]*$/.exec(addon.text ?? '')?.[1]);
    if (cni === undefined) continue;
    job.spec.cni = cni;
    job.drop(
      addon,
      `it is the CNI manifest, which cni: ${cni} installs`,
      'Repeat your edits in the generated manifest.',
    );
  }
  if (job.spec.cni !== undefined) {
    entry.take();
  } else if (plugin === 'none') {
    takeOwnCni(job, entry);
  } else if (job.spec.distro === 'rke' && UNMANAGED_CNI_PLUGINS.includes(plugin)) {
    const message = `${entry.name} stays ${plugin}, so kubeusher installs no pod network and opens no ports for one.`;
    job.reportDifference(entry, message, "Open your CNI's ports between the nodes, or for a new cluster set cni.");
  } else {
    job.drop(
      entry,
      `${DISTROS[job.spec.distro].label} has no such plugin, so the spec uses Canal`,
      'Set cni in the spec to the CNI that you want.',
    );
  }
}

function takeIngress(job: ImportJob): void {
  const entry = job.root.at('ingress', 'provider');
  const provider = entry.takeText() ?? 'nginx';
  job.spec.ingress = provider === 'nginx' ? 'nginx' : 'none';
  if (provider !== job.spec.ingress) job.drop(entry, 'RKE supports only nginx and none', 'Set ingress in the spec.');
}

function takeRanges(job: ImportJob, services: ConfigEntry): void {
  takeRange(job, 'podCidr', services.at('kube-controller', 'cluster_cidr'));
  const api = services.at('kube-api', 'service_cluster_ip_range');
  const controller = services.at('kube-controller', 'service_cluster_ip_range');
  if (api.exists && controller.exists && api.text !== controller.text)
    job.drop(controller, `it differs from ${api.name}`, 'Check network.serviceCidr.');
  takeRange(job, 'serviceCidr', api.exists ? api : controller);
  controller.take();
  const dns = services.at('kubelet', 'cluster_dns_server');
  const [serviceCidr] = [job.spec.network?.serviceCidr].flat();
  if (serviceCidr !== undefined && dns.text === getDnsAddress(serviceCidr)) dns.take();
}

function takePodSecurity(job: ImportJob, api: ConfigEntry): void {
  const { spec } = job;
  const [levelEntry, admission] = [api.at('pod_security_configuration'), api.at('admission_configuration')];
  if (api.at('pod_security_policy').scalar === false) api.at('pod_security_policy').take();
  // On an older release, `podSecurity` would turn on PodSecurityPolicy instead.
  if (spec.kubernetes !== undefined && parseMinor(spec.kubernetes) < FIRST_WITH_PSA) return;
  const entry = admission.exists ? admission : levelEntry;
  spec.podSecurity = admission.exists
    ? readAdmissionLevel(admission.value)
    : parseIfValid(parsePodSecurityLevel, levelEntry.text);
  if (spec.podSecurity === undefined) return;
  entry.take();
  job.reportNote(
    entry,
    `Converted ${entry.name} to podSecurity: ${spec.podSecurity}, which exempts the system namespaces.`,
  );
}

/** Takes the settings of a cluster.yml that have their own keys in the spec, for both RKE and RKE2. */
export function takeRkeSettings(job: ImportJob): RkeNode[] {
  const { root, spec } = job;
  takeName(job, root.at('cluster_name'));
  takeVersion(job);
  takeCni(job);
  takeIngress(job);
  takeRanges(job, root.at('services'));
  takeSans(job, root.at('authentication', 'sans'));
  if (root.at('authentication', 'strategy').text === 'x509') root.at('authentication', 'strategy').take();
  takePodSecurity(job, root.at('services', 'kube-api'));
  takeAddons(job);
  const nodes: RkeNode[] = [];
  const nodeSpecs: NodeSpec[] = [];
  for (const entry of root.at('nodes').remaining) {
    const taken = takeNode(job, entry, nodeSpecs);
    nodes.push(taken);
    nodeSpecs.push(taken.node);
  }
  // A spec without nodes means the workstation, which the source did not ask for.
  spec.nodes = nodeSpecs.length > 0 ? nodeSpecs : [{ name: 'control-plane-1', role: 'control-plane' }];
  return nodes;
}
