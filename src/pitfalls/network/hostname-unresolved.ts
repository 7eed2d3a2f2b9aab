import type { Pitfall } from '../pitfall.ts';

/** The facts do not show this, so it has no prediction. src/check looks the name up on each node. */
export const hostnameUnresolved: Pitfall = {
  id: 'hostname-unresolved',
  title: 'A host cannot resolve its own name, which kubeadm warns about; `check` looks it up',
};
