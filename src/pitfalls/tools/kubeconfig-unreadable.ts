import { joinAdvice } from '../helpers/advice.ts';
import { formatKubeconfigCopy } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const kubeconfigUnreadable: Pitfall = {
  id: 'kubeconfig-unreadable',
  title: "Only root can read the cluster's kubeconfig",
  sources: ['https://github.com/k3s-io/k3s/issues/3969', 'https://github.com/k3s-io/k3s/issues/389'],
  prevention: 'apply adds the cluster to your kubeconfig.',
  logSignature: {
    patterns: [
      /error loading config file "[^"]{1,200}": open \S{1,200}: permission denied/i,
      /Unable to read \S{1,100}, please start server with --write-kubeconfig-mode/,
    ],
    cause: 'This user has no permission to read the kubeconfig.',
    why: 'The kubeconfig gives full control of the cluster, so only root may read it.',
    fix: (context) =>
      joinAdvice(
        'Make your own copy, and keep the original unreadable for other users.',
        formatKubeconfigCopy(context),
      ),
  },
};
