import { findSshUser } from '../../distros/rke/config.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const rkeRootLogin: Pitfall = {
  id: 'rke-root-login',
  title: "On Red Hat's systems, rke cannot reach Docker's socket as root",
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ os }, node) =>
      distro.requirements.engine === 'docker' && os.family === 'redhat' && findSshUser(node) === 'root'
        ? {
            kind: 'risk',
            message: "RKE's documentation rules out logging in as root on this OS.",
            fix: "In the node's host setting, log in as another user who is in the group docker.",
          }
        : undefined,
    ),
};
