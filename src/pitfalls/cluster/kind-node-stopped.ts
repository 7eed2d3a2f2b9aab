import type { Pitfall } from '../pitfall.ts';

export const kindNodeStopped: Pitfall = {
  id: 'kind-node-stopped',
  title: "A kind node's container is stopped or paused",
  sources: ['https://github.com/kubernetes-sigs/kind/blob/main/pkg/cluster/internal/providers/docker/provision.go'],
  logSignature: {
    // `doctor` writes this line itself when it collects a node's logs.
    patterns: [/The container of this kind node is in the state (created|exited|stopped|paused)/],
    cause: "The node's container is not running.",
    why: "kind has Docker restart a node once after a failure, but not after it was stopped. Podman's nodes also stay down after a reboot.",
    fix: "Start the cluster's nodes again, which keeps their data. In the cluster's folder, run:\n$ kubeusher apply",
  },
};
