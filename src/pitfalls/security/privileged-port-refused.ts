import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const privilegedPortRefused: Pitfall = {
  id: 'privileged-port-refused',
  title: 'A rootless container engine, or one on macOS, cannot publish a port below 1024',
  sources: [
    'https://github.com/podman-container-tools/podman/issues/21679',
    'https://github.com/docker/desktop-feedback/issues/672',
    'https://github.com/moby/moby/pull/40860',
  ],
  prevention: "With such an engine, kind's ingress is mapped to ports 8080 and 8443, or to the next free ports.",
  logSignature: {
    patterns: [
      { pattern: /cannot expose privileged port \d/, confidence: 'certain' },
      /went wrong with the request: .{0,3}listen (tcp|udp)\d? \S{1,50}: bind: permission denied/,
      /exposing port (TCP|UDP) \S{1,50} -> .{1,200}(com\.docker\.vmnetd|bind: permission denied)/,
    ],
    cause: 'The container engine is not allowed to listen on a port below 1024.',
    why: 'The part of the engine that publishes ports runs as an ordinary user. macOS lets such a user bind a low port on all addresses, but not on a single address such as 127.0.0.1.',
    fix: joinAdvice(
      "Publish a port from 1024 up. In kind's config, set hostPort under extraPortMappings. In a folder that kubeusher generated, the ingress moves to such ports when you recreate the cluster:",
      '$ kubeusher destroy && kubeusher apply',
    ),
  },
};
