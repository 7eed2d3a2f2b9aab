import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const podCidrMismatch: Pitfall = {
  id: 'pod-cidr-mismatch',
  title: "flannel or Calico is set to another pod range than the cluster's",
  sources: [
    'https://github.com/flannel-io/flannel/blob/master/pkg/subnet/kube/kube.go',
    'https://github.com/tigera/operator/blob/master/pkg/controller/ippool/defaults.go',
  ],
  prevention: 'The distribution and the CNI both get their range from network.podCidr.',
  signs: {
    patterns: [
      /specified in the (?<flannel>flannel) net config doesn't contain/,
      /is not within the platform's configured pod network CIDR/,
    ],
    cause: "The CNI's pod range is not the one that the cluster was made with.",
    why: "flannel's manifest says 10.244.0.0/16 and Calico's 192.168.0.0/16, whatever the cluster was given.",
    fix: ({ captured: { flannel } }) =>
      advice(
        `Put the cluster's range, which holds the nodes' ranges, into ${flannel ? "Network in flannel's net-conf.json, and restart its pods" : "the CNI's config: for Calico, cidr under ipPools"}:`,
        "$ kubectl get nodes -o jsonpath='{.items[*].spec.podCIDR}'",
        flannel && '$ kubectl -n kube-flannel edit configmap kube-flannel-cfg',
        flannel && '$ kubectl -n kube-flannel rollout restart daemonset kube-flannel-ds',
      ),
  },
};
