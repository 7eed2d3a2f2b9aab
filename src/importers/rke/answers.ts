import { ADDONS } from '../../addons/addons.ts';
import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { minorOf } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { OTHER_PLUGINS } from '../../distros/rke/config.ts';
import { withPort } from '../../model/destination.ts';
import type { NodeSpec } from '../../model/spec.ts';
import { address, destination } from '../../spec/fields.ts';
import { levelField, makeSlotField } from '../../spec/schema.ts';
import { dnsAddress } from '../../util/cidr.ts';
import { levelOf } from '../common/admission.ts';
import { chooseVersion, nameOfNode, takeName, takeRange, takeSans } from '../common/answers.ts';
import type { Entry } from '../common/entry.ts';
import { readImageVersion } from '../common/image-pins.ts';
import { accepted, type Job } from '../common/job.ts';
import { takeAddons, wasGenerated } from './addons.ts';

const ROLES = ['controlplane', 'etcd', 'worker'];

export interface RkeNode {
  node: NodeSpec;
  /** What is left of its item in `nodes`. */
  entry: Entry;
  roleEntry: Entry;
  roles: string[];
  /** Where ssh reaches it, if the other nodes reach it elsewhere. */
  outerAddress?: string;
}

function takeNode(job: Job, entry: Entry, others: readonly NodeSpec[]): RkeNode {
  const [given, inner, override, user, port, roleEntry] = [
    entry.at('address'),
    entry.at('internal_address'),
    entry.at('hostname_override'),
    entry.at('user'),
    entry.at('port'),
    entry.at('role'),
  ];
  const [outer, internal] = [given, inner].map((part) => {
    const value = accepted(address, part.text);
    if (part.take() !== undefined && value === undefined)
      job.drop(part, 'it is no IP address or DNS name', "Set the node's host and address.");
    return value;
  });
  const words = roleEntry.takeWords();
  const roles = ROLES.filter((role) => words.includes(role));
  if (words.some((word) => !ROLES.includes(word)))
    job.differs(roleEntry, `${roleEntry.name} has a role that RKE lacks.`, 'Use controlplane, etcd or worker.');
  // As in RKE, a node with no other name goes by its address.
  const name = nameOfNode(job, override.exists ? override : given, `node-${others.length + 1}`, others);
  override.take();
  const role = roles.some((known) => known !== 'worker') ? 'control-plane' : 'worker';

  const login = user.text === undefined ? '' : `${user.text}@`;
  const isUsualPort = (port.text ?? '22') === '22';
  const place = isUsualPort ? `${login}${outer}` : `ssh://${login}${withPort(outer ?? '', Number(port.text))}`;
  // `generate` writes such an address for a node that has no host yet.
  const isReal = outer !== undefined && !outer.endsWith('.invalid');
  const host = isReal && /^\d+$/.test(port.text ?? '22') ? accepted(destination, place) : undefined;
  if (host !== undefined) for (const part of [user, port]) part.take();
  const node: NodeSpec = { name, role, host, address: internal ?? (isReal ? outer : undefined) };
  return { node, entry, roleEntry, roles, outerAddress: node.address !== outer && isReal ? outer : undefined };
}

function takeVersion(job: Job): void {
  const entry = job.root.at('kubernetes_version');
  const version = entry.takeText();
  if (version === undefined) {
    const message = 'kubernetes_version is not set, so generate takes the newest that suits the hosts.';
    job.report('warning', 'import-version', entry, message, 'For a running cluster, set kubernetes to its version.');
  } else if (/^v?1\.\d+/.test(version)) {
    // rke runs the pinned image, whatever the version says.
    const image = job.root.at('system_images', 'kubernetes');
    const pinned = readImageVersion(image.text);
    if (pinned !== undefined && minorOf(pinned) > minorOf(version)) chooseVersion(job, image, pinned);
    else chooseVersion(job, entry, version);
  } else job.drop(entry, 'it is no Kubernetes version', 'Set kubernetes in the spec.');
}

function takeCni(job: Job): void {
  const entry = job.root.at('network', 'plugin');
  const plugin = entry.text ?? 'canal';
  job.spec.cni = ['canal', 'calico', 'flannel'].includes(plugin)
    ? accepted(makeSlotField(ADDONS, 'cni'), plugin)
    : undefined;
  // An add-on that generate wrote is written again from the answer.
  const addons = plugin === 'none' ? job.root.at('addons_include').open : [];
  for (const addon of addons.filter(({ text = '' }) => wasGenerated(job, text))) {
    const cni = accepted(makeSlotField(ADDONS, 'cni'), /(canal|flannel)[^/]*$/.exec(addon.text ?? '')?.[1]);
    if (cni === undefined) continue;
    job.spec.cni = cni;
    job.drop(addon, `it is the CNI, which cni: ${cni} installs`, 'Carry over what you changed in it.');
  }
  if (job.spec.cni !== undefined) {
    entry.take();
  } else if (plugin === 'none' || (job.spec.distro === 'rke' && OTHER_PLUGINS.includes(plugin))) {
    const message = `${entry.name} stays ${plugin}, so kubeusher installs no pod network and opens no port for one.`;
    job.differs(entry, message, "Open your CNI's ports between the nodes, or for a new cluster set cni.");
  } else {
    job.drop(
      entry,
      `${DISTROS[job.spec.distro].label} has no such plugin, so the spec has Canal`,
      'Set cni to the one you want.',
    );
  }
}

function takeIngress(job: Job): void {
  const entry = job.root.at('ingress', 'provider');
  const provider = entry.takeText() ?? 'nginx';
  job.spec.ingress = provider === 'nginx' ? 'nginx' : 'none';
  if (provider !== job.spec.ingress) job.drop(entry, 'RKE knows nginx and none', 'Set ingress in the spec.');
}

function takeRanges(job: Job, services: Entry): void {
  takeRange(job, 'podCidr', services.at('kube-controller', 'cluster_cidr'));
  const api = services.at('kube-api', 'service_cluster_ip_range');
  const controller = services.at('kube-controller', 'service_cluster_ip_range');
  if (api.exists && controller.exists && api.text !== controller.text)
    job.drop(controller, `it differs from ${api.name}`, 'Check network.serviceCidr.');
  takeRange(job, 'serviceCidr', api.exists ? api : controller);
  controller.take();
  const dns = services.at('kubelet', 'cluster_dns_server');
  const serviceCidr = job.spec.network?.serviceCidr;
  if (serviceCidr !== undefined && dns.text === dnsAddress(serviceCidr)) dns.take();
}

function takePodSecurity(job: Job, api: Entry): void {
  const { spec } = job;
  const [named, admission] = [api.at('pod_security_configuration'), api.at('admission_configuration')];
  if (api.at('pod_security_policy').scalar === false) api.at('pod_security_policy').take();
  // On an older release the same answer would mean PodSecurityPolicy.
  if (spec.kubernetes !== undefined && minorOf(spec.kubernetes) < FIRST_WITH_PSA) return;
  const entry = admission.exists ? admission : named;
  spec.podSecurity = admission.exists ? levelOf(admission.value) : accepted(levelField, named.text);
  if (spec.podSecurity === undefined) return;
  entry.take();
  job.note(entry, `${entry.name} becomes podSecurity: ${spec.podSecurity}, with the system's namespaces exempt.`);
}

/** What a cluster.yml says of the spec's own keys, whichever distribution the spec is for. */
export function takeAnswers(job: Job): RkeNode[] {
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
  const listed: NodeSpec[] = [];
  for (const entry of root.at('nodes').open) {
    const taken = takeNode(job, entry, listed);
    nodes.push(taken);
    listed.push(taken.node);
  }
  // Without nodes a spec means this machine, which the source never said.
  spec.nodes = listed.length > 0 ? listed : [{ name: 'control-plane-1', role: 'control-plane' }];
  return nodes;
}
