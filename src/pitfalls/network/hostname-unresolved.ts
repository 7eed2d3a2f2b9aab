import type { Pitfall } from '../pitfall.ts';

/** No fact shows it: src/check looks the name up on each node. */
export const hostnameUnresolved: Pitfall = {
  id: 'hostname-unresolved',
  title: 'A host cannot resolve its own name, of which kubeadm warns; `check` looks it up',
};
