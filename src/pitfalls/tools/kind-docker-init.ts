import type { Pitfall } from '../pitfall.ts';

export const kindDockerInit: Pitfall = {
  id: 'kind-docker-init',
  title: "Docker puts an init of its own before systemd in kind's nodes",
  sources: ['https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/known-issues.md'],
  signs: {
    patterns: [/Couldn't find an alternative telinit implementation to spawn/],
    cause: "systemd is not process 1 in the node's container.",
    why: '"init": true in Docker\'s settings starts every container under another init.',
    fix: 'Take "init": true out of /etc/docker/daemon.json, or update kind, and create the cluster again.\n$ sudo systemctl restart docker',
  },
};
