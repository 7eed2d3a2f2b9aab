import type { Pitfall } from '../pitfall.ts';

export const nodesFull: Pitfall = {
  id: 'nodes-full',
  title: 'No node has room for what a pod requests',
  sources: [
    'https://github.com/kubernetes/kubernetes/issues/33777',
    'https://github.com/kubernetes/kubernetes/issues/107194',
  ],
  logSignature: {
    patterns: [
      {
        pattern: /nodes are available:.{0,500}\d (Insufficient (cpu|memory|pods|ephemeral-storage)|Too many pods)/,
        unless: /Successfully assigned/,
      },
    ],
    cause: "No eligible node has room for the pod's requests.",
    why: 'The scheduler adds up what pods request, not what they use, so an idle node can be full.',
    fix: "Lower the pod's resources.requests, or add a node. Show what is already allocated:\n$ kubectl describe nodes | grep -A8 'Allocated resources'",
  },
};
