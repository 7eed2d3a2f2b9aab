import { listControlPlanes } from '../../model/cluster.ts';
import { LOCAL } from '../../model/spec.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const impossible = (message: string, fix: string): Prediction[] => [
  { kind: 'impossible', message, fix, hasNoAlternative: true },
];

export const nodeLayout: Pitfall = {
  id: 'node-layout',
  title: 'The nodes have no control plane, share a machine, or have a host that the distribution cannot use',
  predict(cluster, distro): Prediction[] {
    const { nodes } = cluster;
    if (listControlPlanes(cluster).length === 0) {
      return impossible('No node is a control plane.', 'Set role: control-plane on one node.');
    }
    if (distro.provider === 'containers') {
      const remote = nodes.find(({ host = LOCAL }) => host !== LOCAL);
      if (remote === undefined) return [];
      const message = `${distro.label}'s nodes are containers on this machine, but ${remote.name} is on ${remote.host}.`;
      return [{ kind: 'impossible', message, fix: "Remove that node's host from the spec." }];
    }
    const taken = new Map<string, string>();
    for (const { name, host, address } of nodes) {
      for (const location of [host && `host ${host}`, address && `address ${address}`]) {
        if (!location) continue;
        const other = taken.get(location);
        if (other !== undefined)
          return impossible(`${other} and ${name} have the same ${location}.`, 'Give each node its own machine.');
        taken.set(location, name);
      }
    }
    return [];
  },
};
