import existingIngress from '../../presets/existing-ingress.yaml?raw';
import k3sHa from '../../presets/k3s-ha.yaml?raw';
import k3sHomelab from '../../presets/k3s-homelab.yaml?raw';
import k3sSingle from '../../presets/k3s-single.yaml?raw';
import kindCi from '../../presets/kind-ci.yaml?raw';
import kindLaptop from '../../presets/kind-laptop.yaml?raw';
import rkeSelinux from '../../presets/rke-selinux.yaml?raw';
import rke2Hardened from '../../presets/rke2-hardened.yaml?raw';

export interface Preset {
  id: string;
  /** The file's first line. */
  description: string;
  text: string;
  asksForName: boolean;
  /** Its description promises a cluster on the workstation itself. */
  isForThisMachine: boolean;
}

export const PRESETS: readonly Preset[] = Object.entries({
  'kind-laptop': kindLaptop,
  'kind-ci': kindCi,
  'k3s-single': k3sSingle,
  'k3s-ha': k3sHa,
  'k3s-homelab': k3sHomelab,
  'rke2-hardened': rke2Hardened,
  'rke-selinux': rkeSelinux,
  'existing-ingress': existingIngress,
}).map(([id, text]) => ({
  id,
  description: text.slice('# '.length, text.indexOf('\n')).trim(),
  text,
  // A home has one such cluster, so the wizard asks only for its machines and addresses.
  asksForName: text !== k3sHomelab,
  isForThisMachine: text === k3sSingle,
}));
