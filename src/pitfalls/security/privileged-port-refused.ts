import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const privilegedPortRefused: Pitfall = {
  id: 'privileged-port-refused',
  title: 'A container engine on macOS, or a rootless one, may not publish a port below 1024',
  sources: [
    'https://github.com/podman-container-tools/podman/issues/21679',
    'https://github.com/docker/desktop-feedback/issues/672',
    'https://github.com/moby/moby/pull/40860',
  ],
  prevention: "There, the ports of kind's ingress are mapped to 8080 and 8443, or the next free ones.",
  signs: {
    patterns: [
      { pattern: /cannot expose privileged port \d/, telling: 'certain' },
      /went wrong with the request: .{0,3}listen (tcp|udp)\d? \S{1,50}: bind: permission denied/,
      /exposing port (TCP|UDP) \S{1,50} -> .{1,200}(com\.docker\.vmnetd|bind: permission denied)/,
    ],
    cause: 'The container engine may not listen on a port below 1024.',
    why: 'That part of it runs as an ordinary user. macOS lets a user take such a port on all addresses, but not on one address such as 127.0.0.1.',
    fix: advice(
      "Publish a port from 1024 up: in kind's config, that is hostPort under extraPortMappings. In a folder of kubeusher's, the ingress moves to such ports when the cluster is created again:",
      '$ kubeusher destroy && kubeusher apply',
    ),
  },
};
