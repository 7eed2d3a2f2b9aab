import { isIP, isIPv4 } from 'node:net';
import template from '../../../templates/rke-node-address.sh?raw';
import { getAddon } from '../../addons/addons.ts';
import { getProbedFacts } from '../../distros/common/address.ts';
import { buildHostScript, buildHostScriptChanges } from '../../distros/common/host-script.ts';
import { planAddresses } from '../../distros/rke/config.ts';
import { planCniAddressStep } from '../../distros/rke/pod-network-address.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { formatShellLine } from '../../model/command.ts';
import { getValueAt } from '../../model/spec.ts';
import { succeeds } from '../../model/step.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

interface GivenAddress {
  node: Node;
  ip: string;
  /** rke gives a kubelet `--node-ip` only if the node's two addresses in cluster.yml differ. */
  hasNodeIp: boolean;
  isOfDefaultRoute: boolean;
}

/** Lists the addresses that the spec chooses for the nodes' traffic, except those in front of a NAT. */
function listGivenAddresses({ nodes }: Cluster): GivenAddress[] {
  return nodes.flatMap((node) => {
    const { address, internal_address: inner } = { ...planAddresses(node), ...node.config };
    const ip = inner ?? address;
    const own = getProbedFacts(node)?.network;
    const isGiven = (node.address ?? node.config?.address ?? node.config?.internal_address) !== undefined;
    if (!isGiven || !isIPv4(ip) || own?.addresses?.includes(ip) === false) return [];
    return { node, ip, hasNodeIp: ip !== address, isOfDefaultRoute: own?.address === ip };
  });
}

function planHostsLine(
  cluster: Cluster,
  { node, ip }: GivenAddress,
  name: string,
  kubectl: readonly string[],
): Change[] {
  const script = buildHostScript(cluster, node, 'node-address', template);
  const internalIp = '--output=jsonpath={.status.addresses[?(@.type=="InternalIP")].address}';
  const query = [...kubectl, 'get', 'node', name, internalIp];
  return [
    ...buildHostScriptChanges(node, script, {
      title: `Make the name ${name} resolve to ${ip}`,
      conditions: [succeeds(['grep', '-qxF', `${ip} ${name} # kubeusher`, '/etc/hosts'])],
      actions: [script.run(ip, name)],
    }),
    // A CNI's pod reads the address once, when it starts.
    addStep({
      id: `node-address ${node.name}`,
      title: `Wait until ${node.name} has registered with ${ip}`,
      phase: 'policy',
      node: null,
      conditions: [succeeds(query, { prints: ip })],
      actions: [],
      waitsForResult: true,
      manualCommands: [formatShellLine(query)],
      advice: `The kubelet uses the address that ${name} resolves to on the node, which ${script.file} sets. If ${ip} is in front of a NAT, add rke-address-unused to skip.`,
    }),
  ];
}

/** Without `--node-ip` or a cloud provider, a kubelet looks its node's name up, and then takes the default route's address. */
function predictKubelet(cluster: Cluster, given: GivenAddress, kubectl: readonly string[]): Prediction[] {
  const { node, hasNodeIp, isOfDefaultRoute } = given;
  const name = String(node.config?.hostname_override ?? node.name).toLowerCase();
  const looksNameUp =
    /^\w[\w.-]*$/.test(name) && isIP(name) === 0 && !getValueAt(cluster.config, 'cloud_provider', 'name');
  if (hasNodeIp || isOfDefaultRoute || !looksNameUp) return [];
  const reason = "Give the kubelet the node's address";
  return [
    {
      kind: 'prevented',
      node,
      message:
        "rke does not pass the node's address to the kubelet, so the node would register with the address of its default route.",
      resolution: `Added a step that makes the node register with ${given.ip}, because rke does not pass that address to the kubelet.`,
      fix: "The step adds the node's name and address to /etc/hosts, where the kubelet looks first.",
      remedy: { reason, changes: () => planHostsLine(cluster, given, name, kubectl) },
    },
  ];
}

function predictCni(cluster: Cluster, given: readonly GivenAddress[], kubectl: readonly string[]): Prediction[] {
  const step = planCniAddressStep(cluster, kubectl);
  if (cluster.cni === null || step === undefined) return [];
  const isCalico = cluster.cni.name === 'calico';
  if (!given.some(({ isOfDefaultRoute }) => isCalico || !isOfDefaultRoute)) return [];
  const defaultInterface = isCalico ? 'the first interface that it finds' : "the default route's interface";
  const { label } = getAddon(cluster.cni.name);
  return [
    {
      kind: 'prevented',
      message: `RKE's bundled ${label} would use ${defaultInterface}, whatever the node's address is.`,
      resolution: `Added a step that makes RKE's bundled ${label} use each node's address, instead of ${defaultInterface}.`,
      fix: 'The step patches the DaemonSet after rke up. If you use Terraform, run that step from the README.',
      remedy: { reason: step.title, changes: () => [addStep(step)] },
    },
  ];
}

export const rkeAddressUnused: Pitfall = {
  id: 'rke-address-unused',
  title: "RKE's kubelet and CNIs choose an interface themselves, whatever address a node has in cluster.yml",
  sources: [
    'https://github.com/rancher/rke/blob/v1.6.3/cluster/plan.go',
    'https://github.com/rancher/rke1-docs/blob/main/docs/config-options/nodes/nodes.md',
    'https://github.com/kubernetes/kubernetes/blob/master/pkg/kubelet/nodestatus/setters.go',
  ],
  distros: ['rke'],
  predict(cluster, distro): Prediction[] {
    if (cluster.nodes.length === 1) return [];
    const { kubectl } = distro.addons.getContext(cluster).access;
    const given = listGivenAddresses(cluster);
    return [
      ...given.flatMap((address) => predictKubelet(cluster, address, kubectl)),
      ...predictCni(cluster, given, kubectl),
    ];
  },
};
