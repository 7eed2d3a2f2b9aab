import { joinAdvice, pickByDistro } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const etcdAddressChanged: Pitfall = {
  id: 'etcd-address-changed',
  title: "A k3s or RKE2 server's address differs from the one registered in etcd",
  sources: ['https://github.com/rancher/rke2/issues/5651', 'https://github.com/k3s-io/k3s/issues/4296'],
  logSignature: {
    patterns: [
      {
        pattern: /this server is (a )?not a member of the etcd cluster\. Found/,
        until: /etcd data store connection OK|is up and running/,
      },
    ],
    cause: "The server's address has changed since it joined etcd.",
    why: 'etcd knows each member by its address, which DHCP or a new default route can change.',
    fix: (context) =>
      joinAdvice(
        "Restore the host's old address, and pin it with node-ip. Or, if other servers are healthy, delete this node and join it again.",
        pickByDistro(context, {
          rancher: ({ binary, units }) => [
            'Only if this is the sole server, reset etcd so that it uses the new address:',
            `$ sudo systemctl stop ${units['control-plane']}`,
            `$ sudo ${binary} server --cluster-reset`,
            `$ sudo systemctl start ${units['control-plane']}`,
          ],
        }),
      ),
  },
};
