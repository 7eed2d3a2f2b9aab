import type { Pitfall } from '../pitfall.ts';

export const runtimeAmbiguous: Pitfall = {
  id: 'runtime-ambiguous',
  title: 'kubeadm finds several container runtimes, and will not choose',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/util/runtime/runtime.go'],
  prevention: "Each node's kubeadm config names containerd's socket.",
  signs: {
    patterns: [/found multiple CRI (endpoints|sockets)/i],
    cause: 'The host has more than one container runtime, and kubeadm is not told which to use.',
    why: 'Docker brings containerd along, so cri-dockerd or CRI-O beside it makes two.',
    fix: 'Name one of the sockets in the line as nodeRegistration.criSocket, or add to the command: --cri-socket unix:///var/run/containerd/containerd.sock',
  },
};
