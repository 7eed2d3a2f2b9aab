import { controlPlanes } from '../../model/cluster.ts';
import { LOCAL } from '../../model/spec.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const impossible = (message: string, fix: string): Forecast[] => [
  { outlook: 'impossible', message, fix, isBeyondAnswers: true },
];

export const nodeLayout: Pitfall = {
  id: 'node-layout',
  title: 'The nodes have no control plane, share a machine, or are not where the distribution puts them',
  predict(cluster, distro): Forecast[] {
    const { nodes } = cluster;
    if (controlPlanes(cluster).length === 0) {
      return impossible('No node is a control plane.', 'Give one node role: control-plane.');
    }
    if (distro.provider === 'containers') {
      const remote = nodes.find(({ host = LOCAL }) => host !== LOCAL);
      if (remote === undefined) return [];
      const message = `${distro.label}'s nodes are containers on this machine, and ${remote.name} is on ${remote.host}.`;
      return [{ outlook: 'impossible', message, fix: 'Remove its host.' }];
    }
    const taken = new Map<string, string>();
    for (const { name, host, address } of nodes) {
      for (const place of [host && `host ${host}`, address && `address ${address}`]) {
        if (!place) continue;
        const other = taken.get(place);
        if (other !== undefined)
          return impossible(`${other} and ${name} have the same ${place}.`, 'Give each node its own machine.');
        taken.set(place, name);
      }
    }
    return [];
  },
};
