import { findNodeAddress } from '../../distros/common/address.ts';
import { findSshUser } from '../../distros/rke/config.ts';
import { predictOnEachMachine } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const nodeAddressMissing: Pitfall = {
  id: 'node-address-missing',
  title: 'A config needs the address of a node that has none yet',
  isUnskippable: true,
  providers: ['machines'],
  predict: (cluster, distro) =>
    predictOnEachMachine(cluster, distro, (_, node) => {
      const isJoinTarget = node === cluster.nodes[0] && cluster.nodes.length > 1 && cluster.api.endpoint === undefined;
      const missingField =
        (distro.nodes.hasOwnSsh || isJoinTarget) && findNodeAddress(node) === undefined
          ? 'address'
          : distro.nodes.hasOwnSsh && !findSshUser(node) && 'user';
      if (!missingField) return undefined;
      return {
        kind: 'fixable',
        message: `The node's ${missingField} is not known, so the generated files contain a placeholder.`,
        fix: `In kubeusher.yaml, set the node's host to user@address${distro.nodes.hasOwnSsh ? '' : ', or set its address if it only gets files'}, and generate again.`,
      };
    }),
};
