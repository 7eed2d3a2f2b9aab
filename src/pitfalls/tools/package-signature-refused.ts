import type { Pitfall } from '../pitfall.ts';
import { FIRST_WITH_NEW_SIGNATURE } from './kubeadm-packages-unavailable.ts';

export const packageSignatureRefused: Pitfall = {
  id: 'package-signature-refused',
  title: "From Debian 13, apt refuses the old kind of signature on pkgs.k8s.io's older minors",
  sources: [
    'https://github.com/kubernetes/release/issues/3869',
    'https://github.com/kubernetes/kubernetes/issues/133098',
  ],
  signs: {
    patterns: [
      {
        pattern: /Signature Packet v3 is not considered secure/,
        with: /(pkgs|packages)\.k8s\.io/,
        // Until February 2026 apt printed the same lines as a warning.
        unless: /Policy will reject signature/,
        within: 4,
        telling: 'certain',
      },
    ],
    cause: "apt refuses the kind of signature that this minor's repository on pkgs.k8s.io has.",
    why: `From Debian 13, apt checks signatures with sqv, which has refused their version 3 since February 2026. The minors before 1.${FIRST_WITH_NEW_SIGNATURE} are no longer published, so they keep it. A newer key does not help.`,
    fix: `Choose Kubernetes 1.${FIRST_WITH_NEW_SIGNATURE} or later, or put the programs into a folder and name it as artifacts in the spec. Then delete the old minor's entry, which this finds:\n$ grep -rn pkgs.k8s.io /etc/apt`,
  },
};
