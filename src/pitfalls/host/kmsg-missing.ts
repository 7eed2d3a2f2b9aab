import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const fix =
  "Use a virtual machine. Or add this line to the container's config on the LXC host, and restart the container: lxc.mount.entry = /dev/kmsg dev/kmsg none defaults,bind,create=file";

export const kmsgMissing: Pitfall = {
  id: 'kmsg-missing',
  title: 'The kubelet cannot read /dev/kmsg, as in an LXC container',
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/662',
    'https://github.com/k0sproject/k0s/issues/744',
    'https://github.com/k3s-io/k3s/pull/3073',
  ],
  providers: ['machines'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ os }) =>
      os.container === 'lxc' && !cluster.installed
        ? {
            kind: 'risk',
            message: 'The host is an LXC container. Unless it has been given /dev/kmsg, the kubelet will not start.',
            fix,
          }
        : undefined,
    ),
  logSignature: {
    patterns: [/(failed to create kubelet:|Failed to start OOM watcher) open \/dev\/kmsg: /],
    cause: "The kubelet cannot open the kernel's log, /dev/kmsg.",
    why: 'The kubelet reads that log to learn which processes were killed for lack of memory. A container has the device only if it is passed in.',
    fix,
  },
};
