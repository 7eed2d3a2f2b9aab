import type { Pitfall } from '../pitfall.ts';

export const kindDockerInit: Pitfall = {
  id: 'kind-docker-init',
  title: "Docker starts its own init process before systemd in kind's nodes",
  sources: ['https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/known-issues.md'],
  logSignature: {
    patterns: [/Couldn't find an alternative telinit implementation to spawn/],
    cause: "systemd is not process 1 in the node's container.",
    why: '"init": true in Docker\'s settings starts every container under another init.',
    fix: 'Remove "init": true from /etc/docker/daemon.json, or update kind, and recreate the cluster.\n$ sudo systemctl restart docker',
  },
};
