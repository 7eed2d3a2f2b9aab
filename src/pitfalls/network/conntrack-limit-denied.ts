import { findService, joinAdvice } from '../helpers/advice.ts';
import { formatKubeletRestart } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const conntrackLimitDenied: Pitfall = {
  id: 'conntrack-limit-denied',
  title: "kube-proxy in a container is not allowed to raise the kernel's conntrack limit",
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/2240',
    'https://github.com/k3d-io/k3d/issues/612',
    'https://github.com/kubernetes/kubernetes/issues/141943',
  ],
  logSignature: {
    patterns: [
      // k3s tries to set the limit first, and keeps running if that fails.
      {
        pattern: /open \/proc\/sys\/net\/netfilter\/nf_conntrack_max: permission denied/,
        unless: /Failed to set sysctl/,
        within: 0,
      },
      /\/sys\/module\/nf_conntrack\/parameters\/hashsize: (read-only file system|operation not supported|permission denied)/,
    ],
    cause: 'kube-proxy exits because it is not allowed to set nf_conntrack_max.',
    why: "Since Linux 5.12.2 only the host's own network namespace may set it, and this node is a container.",
    fix: (context) => {
      if (context.distro === 'kind') return 'Update kind to v0.11 or later, and create the cluster again.';
      const service = findService(context);
      return service === undefined
        ? 'Set conntrack.maxPerCore to 0, so that kube-proxy leaves the limit alone:\n$ kubectl -n kube-system edit configmap kube-proxy\n$ kubectl -n kube-system rollout restart daemonset kube-proxy'
        : joinAdvice(
            `Add conntrack-max-per-core=0 under kube-proxy-arg in ${service.configFile}.`,
            formatKubeletRestart(context),
          );
    },
  },
};
