import type { Pitfall } from '../pitfall.ts';
import { FIRST_WITH_NEW_SIGNATURE } from './kubeadm-packages-unavailable.ts';

export const packageSignatureRefused: Pitfall = {
  id: 'package-signature-refused',
  title: 'From Debian 13, apt rejects the old signature format of older minor versions on pkgs.k8s.io',
  sources: [
    'https://github.com/kubernetes/release/issues/3869',
    'https://github.com/kubernetes/kubernetes/issues/133098',
  ],
  logSignature: {
    patterns: [
      {
        pattern: /Signature Packet v3 is not considered secure/,
        with: /(pkgs|packages)\.k8s\.io/,
        // Until February 2026 apt printed the same lines as a warning.
        unless: /Policy will reject signature/,
        within: 4,
        confidence: 'certain',
      },
    ],
    cause: "apt rejects the signature format of this minor version's repository on pkgs.k8s.io.",
    why: `From Debian 13, apt checks signatures with sqv, which has rejected version 3 signatures since February 2026. The minors before 1.${FIRST_WITH_NEW_SIGNATURE} are no longer published, so they keep those signatures. A newer key does not help.`,
    fix: `Choose Kubernetes 1.${FIRST_WITH_NEW_SIGNATURE} or later, or put the binaries into a folder and set it as artifacts in the spec. Then delete the old minor's repository entry, which this search finds:\n$ grep -rn pkgs.k8s.io /etc/apt`,
  },
};
