import { advice } from '../helpers/advice.ts';
import { copyKubeconfig } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const kubeconfigMissing: Pitfall = {
  id: 'kubeconfig-missing',
  title: 'kubectl or helm has no kubeconfig, and tries localhost:8080',
  sources: [
    'https://github.com/kubernetes/kubectl/blob/master/pkg/cmd/util/helpers.go',
    'https://github.com/k3s-io/k3s/issues/389',
    'https://github.com/rancher/rke2-docs/blob/main/docs/cluster_access.md',
  ],
  prevention: 'apply adds the cluster to your kubeconfig.',
  signs: {
    // These are weak, because a cluster that failed to start has not written a kubeconfig either.
    patterns: [
      { pattern: /The connection to the server localhost:8080 was refused/, telling: 'weak' },
      {
        pattern:
          /(cluster unreachable|couldn't get current server API group list).{0,20}Get "http:\/\/localhost:8080\//,
        telling: 'weak',
      },
    ],
    cause: 'kubectl or helm found no kubeconfig with a current context.',
    why: "localhost:8080 is only their default address. They read KUBECONFIG or ~/.kube/config, and under sudo they read root's kubeconfig.",
    fix: (context) => advice('If the cluster has started, get its kubeconfig.', copyKubeconfig(context)),
  },
};
