import type { Pitfall } from '../pitfall.ts';

export const runtimeAmbiguous: Pitfall = {
  id: 'runtime-ambiguous',
  title: 'kubeadm finds several container runtimes, and does not choose between them',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/util/runtime/runtime.go'],
  prevention: "Each node's kubeadm config names containerd's socket.",
  logSignature: {
    patterns: [/found multiple CRI (endpoints|sockets)/i],
    cause: 'The host has more than one container runtime, and kubeadm is not told which to use.',
    why: 'Docker installs containerd, so adding cri-dockerd or CRI-O gives the host two runtimes.',
    fix: 'Set nodeRegistration.criSocket to one of the sockets in the log line, or add to the command: --cri-socket unix:///var/run/containerd/containerd.sock',
  },
};
