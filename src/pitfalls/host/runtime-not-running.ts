import type { Pitfall } from '../pitfall.ts';

export const runtimeNotRunning: Pitfall = {
  id: 'runtime-not-running',
  title: 'containerd or CRI-O is not running, or its socket is elsewhere',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/util/runtime/runtime.go'],
  prevention: 'For kubeadm, a step installs and starts containerd, and the config names its socket.',
  logSignature: {
    patterns: [
      {
        pattern:
          /dial unix:? \S{0,60}\/(?<runtime>containerd|crio|cri-dockerd)\.sock: connect: (no such file or directory|connection refused)/,
        with: /container runtime is not running|failed to create new CRI runtime service|failed to run Kubelet/,
        // crictl tries several sockets. If one of them answers at all, the problem is a different one.
        unless: /code = Unimplemented/,
        within: 4,
        until: /Started kubelet("|$)/,
      },
    ],
    cause: "Nothing listens on the container runtime's socket.",
    why: "The runtime is not installed, is stopped or exits at once, or the node is configured with another runtime's socket.",
    fix: ({ captured: { runtime = 'containerd' } }) => {
      const unit = runtime === 'cri-dockerd' ? 'cri-docker' : runtime;
      return `Install the runtime if it is missing, start it, and read its log if it stops:\n$ sudo systemctl enable --now ${unit}\n$ sudo journalctl -u ${unit} -n 30`;
    },
    follows: ['containerd-config-invalid', 'containerd-cri-disabled'],
  },
};
