import type { Pitfall } from '../pitfall.ts';

export const containerOutOfMemory: Pitfall = {
  id: 'container-out-of-memory',
  title: 'A container is killed for taking too much memory',
  sources: ['https://github.com/containerd/containerd/blob/main/internal/cri/server/helpers.go'],
  signs: {
    patterns: [/(Reason:|terminated) OOMKilled/],
    cause: 'The kernel killed a container for want of memory.',
    why: 'It went past its own limit, or the node ran out.',
    fix: "Raise the container's resources.limits.memory, or give the node more.",
    follows: ['low-memory', 'coredns-loop'],
  },
};
