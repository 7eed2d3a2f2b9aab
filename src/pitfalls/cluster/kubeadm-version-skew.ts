import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const kubeadmVersionSkew: Pitfall = {
  id: 'kubeadm-version-skew',
  title: 'kubeadm, the kubelet and the control plane are of releases that do not go together',
  sources: [
    'https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/util/config/common.go',
    'https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/preflight/checks.go',
  ],
  prevention: "A step installs kubeadm and the kubelet in the cluster's release.",
  signs: {
    patterns: [
      { pattern: /the kubelet version is higher than the control plane version/, unless: /\[WARNING /, within: 0 },
      /this version of kubeadm only supports deploying clusters with the control plane version/,
      /is too high; kubeadm can upgrade only \d minor version at a time/,
    ],
    cause: "This node's kubeadm or kubelet does not fit the control plane's release.",
    why: 'kubeadm handles its own minor and the one before, and a kubelet may not be newer than the API server. Packages that are not held move on by themselves.',
    fix: ({ family }) =>
      advice(
        "Install both in the control plane's minor, and upgrade one minor at a time. Compare:",
        '$ kubeadm version -o short && kubelet --version && kubectl version',
        family === 'debian' && 'Then hold them:\n$ sudo apt-mark hold kubeadm kubelet kubectl',
      ),
  },
};
