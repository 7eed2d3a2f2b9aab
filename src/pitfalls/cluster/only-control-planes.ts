import type { Pitfall } from '../pitfall.ts';

export const onlyControlPlanes: Pitfall = {
  id: 'only-control-planes',
  title: 'All nodes are control planes, whose taint keeps workloads off',
  sources: [
    'https://github.com/kubernetes/kubernetes/blob/master/pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go',
    'https://github.com/kubernetes/website/blob/main/content/en/docs/setup/production-environment/tools/kubeadm/troubleshooting-kubeadm.md',
  ],
  prevention: 'A kubeadm cluster with no worker gets no such taint.',
  logSignature: {
    patterns: [
      // The taint must be the only reason. If the line gives another reason too, the problem is on the workers.
      {
        pattern:
          /nodes are available: \d{1,4} node\(s\) had (untolerated )?taint \{(?<taint>node-role\.kubernetes\.io\/(control-plane|master)): ?\w{0,5}\}(, that the pod didn't tolerate)?\./,
        unless: /Successfully assigned/,
      },
    ],
    cause: 'The cluster has only control planes, and they accept no workloads.',
    why: 'kubeadm taints them, even when there is no other node.',
    fix: ({ captured: { taint = 'node-role.kubernetes.io/control-plane' } }) =>
      `Join a worker, or let the control planes run workloads:\n$ kubectl taint nodes --all ${taint}-`,
  },
};
