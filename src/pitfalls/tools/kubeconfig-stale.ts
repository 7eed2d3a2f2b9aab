import { advice } from '../helpers/advice.ts';
import { copyKubeconfig } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const kubeconfigStale: Pitfall = {
  id: 'kubeconfig-stale',
  title: 'The kubeconfig is that of an earlier cluster at the same address',
  sources: [
    'https://github.com/kubernetes/website/blob/main/content/en/docs/setup/production-environment/tools/kubeadm/troubleshooting-kubeadm.md',
  ],
  prevention: 'The steps use a kubeconfig of their own, fetched from the cluster.',
  signs: {
    patterns: [
      /Unable to connect to the server: (tls: failed to verify certificate: )?x509: certificate signed by unknown authority/,
    ],
    cause: "The server's certificate is not from the authority in this kubeconfig.",
    why: 'A cluster that is made again has a new authority, and the old copy of its kubeconfig stays. A proxy that opens TLS gives the same line.',
    fix: (scene) => advice("Get the cluster's present kubeconfig.", copyKubeconfig(scene)),
    follows: ['token-ca-mismatch', 'proxy-bypassed'],
  },
};
