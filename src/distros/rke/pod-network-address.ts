import type { Cluster } from '../../model/cluster.ts';
import { getValueAt } from '../../model/spec.ts';
import { run, type Step, succeeds } from '../../model/step.ts';

const NODE_IP = { name: 'NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

interface AddressPatch {
  daemonSet: string;
  container: { name: string; env: readonly { name: string; value?: string; valueFrom?: object }[]; args?: string[] };
}

/**
 * cluster.yml can name only one device for all nodes, and none for Calico. These patches add only what RKE's templates
 * lack, so the `kubectl apply` of a later `rke up` leaves them in place.
 */
const PATCHES: Record<string, AddressPatch> = {
  flannel: {
    daemonSet: 'kube-flannel',
    container: { name: 'kube-flannel', env: [{ ...NODE_IP, name: 'FLANNELD_IFACE' }] },
  },
  canal: { daemonSet: 'canal', container: { name: 'kube-flannel', env: [NODE_IP], args: ['--iface=$(NODE_IP)'] } },
  calico: {
    daemonSet: 'calico-node',
    // `kubernetes-internal-ip` is newer than the Calico of most RKE releases.
    container: {
      name: 'calico-node',
      env: [NODE_IP, { name: 'IP_AUTODETECTION_METHOD', value: 'can-reach=$(NODE_IP)' }],
    },
  },
};

function namesDevice({ config }: Cluster, cni: string): boolean {
  return Boolean(
    getValueAt(config, 'network', 'options', `${cni}_iface`) ??
      getValueAt(config, 'network', `${cni}_network_provider`, 'iface'),
  );
}

/** Tells RKE's own CNI to use the address with which each node has registered, unless `config` names a device. */
export function planCniAddressStep(cluster: Cluster, kubectl: readonly string[]): Step | undefined {
  const { cni } = cluster;
  const patch = cni?.bundled && !namesDevice(cluster, cni.name) ? PATCHES[cni.name] : undefined;
  if (patch === undefined) return undefined;
  const { daemonSet, container } = patch;
  const target = ['daemonset', daemonSet, '--namespace', 'kube-system'];
  const variables = `--output=jsonpath={.spec.template.spec.containers[?(@.name=="${container.name}")].env[*].name}`;
  const body = JSON.stringify({ spec: { template: { spec: { containers: [container] } } } });
  return {
    id: 'cni-address',
    title: "Make the pod network use each node's address",
    phase: 'network',
    node: null,
    // Only the variable's name is checked, so that a value that was set manually is kept.
    conditions: [succeeds([...kubectl, 'get', ...target, variables], { prints: container.env.at(-1)?.name })],
    actions: [run(...kubectl, 'patch', ...target, '--patch', body)],
  };
}
