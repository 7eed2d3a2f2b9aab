import { getProbedFacts } from '../../distros/common/address.ts';
import { formatNodeNames } from '../../util/node-names.ts';
import { listSharedValues } from '../helpers/shared-values.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const IDENTIFIERS = [
  {
    key: 'machineId',
    what: '/etc/machine-id, from which systemd derives DHCP leases and the MAC addresses of the pod network',
    fix: 'On all but one of them, run this and reboot: sudo rm -f /etc/machine-id /var/lib/dbus/machine-id && sudo systemd-machine-id-setup',
  },
  {
    key: 'productUuid',
    what: 'product UUID, by which Kubernetes and storage drivers tell nodes apart',
    fix: 'Give each virtual machine its own UUID in the hypervisor.',
  },
  {
    key: 'mac',
    what: 'MAC address on the interface of their default route',
    fix: 'Give each host its own MAC address, unless each is alone on that network, as behind NAT.',
  },
] as const;

export const duplicateMachineId: Pitfall = {
  id: 'duplicate-machine-id',
  title: 'Cloned hosts share a machine id, a product UUID or a MAC address',
  providers: ['machines'],
  predict: (cluster) =>
    IDENTIFIERS.flatMap(({ key, what, fix }) =>
      listSharedValues(cluster, (node) => getProbedFacts(node)?.identity[key]).flatMap(({ nodes }) => {
        const message = `${formatNodeNames(nodes)} have the same ${what}.`;
        return nodes.map((node): Prediction => ({ kind: 'risk', node, message, fix }));
      }),
    ),
};
