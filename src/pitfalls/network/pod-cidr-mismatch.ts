import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const podCidrMismatch: Pitfall = {
  id: 'pod-cidr-mismatch',
  title: 'flannel or Calico is configured with a different pod range than the cluster',
  sources: [
    'https://github.com/flannel-io/flannel/blob/master/pkg/subnet/kube/kube.go',
    'https://github.com/tigera/operator/blob/master/pkg/controller/ippool/defaults.go',
  ],
  prevention: 'The distribution and the CNI both get their range from network.podCidr.',
  logSignature: {
    patterns: [
      /specified in the (?<flannel>flannel) net config doesn't contain/,
      /is not within the platform's configured pod network CIDR/,
    ],
    cause: "The CNI's pod range is not the one that the cluster was created with.",
    why: "flannel's manifest has 10.244.0.0/16 and Calico's has 192.168.0.0/16, whatever range the cluster uses.",
    fix: ({ captured: { flannel } }) =>
      joinAdvice(
        `Put the cluster's pod range, which contains the ranges of all nodes, into ${flannel ? "Network in flannel's net-conf.json, and restart its pods" : "the CNI's config: for Calico, cidr under ipPools"}:`,
        "$ kubectl get nodes -o jsonpath='{.items[*].spec.podCIDR}'",
        flannel && '$ kubectl -n kube-flannel edit configmap kube-flannel-cfg',
        flannel && '$ kubectl -n kube-flannel rollout restart daemonset kube-flannel-ds',
      ),
  },
};
