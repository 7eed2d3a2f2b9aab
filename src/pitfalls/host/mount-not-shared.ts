import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const mountNotShared: Pitfall = {
  id: 'mount-not-shared',
  title:
    "The host's root file system is a private mount, so Cilium, Calico and storage drivers cannot propagate mounts",
  sources: ['https://github.com/containerd/containerd/blob/main/internal/cri/opts/spec_linux_opts.go'],
  logSignature: {
    patterns: [/is mounted on "?(?<mount>\/[^" ]{0,200})"? but it is not a shared (or slave )?mount/],
    cause: 'A pod asks for mount propagation from a mount that is private.',
    why: 'systemd makes all mounts shared at boot. Alpine, WSL and containers do not.',
    fix: ({ family, captured: { mount = '/' } }) =>
      joinAdvice(
        'Make the mount shared on the node, now and at every boot:',
        `$ sudo mount --make-rshared ${mount}`,
        family === 'alpine' &&
          `$ printf '#!/bin/sh\\nmount --make-rshared ${mount}\\n' | sudo tee /etc/local.d/shared-mounts.start`,
        family === 'alpine' && '$ sudo chmod +x /etc/local.d/shared-mounts.start && sudo rc-update add local',
      ),
  },
};
