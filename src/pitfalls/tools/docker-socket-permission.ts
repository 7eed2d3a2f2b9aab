import { joinAdvice } from '../helpers/advice.ts';
import { findDistroEngine, predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const cause = "This user has no permission to use Docker's socket.";
const fix = 'Run sudo usermod -aG docker "$USER", and log in again.';

export const dockerSocketPermission: Pitfall = {
  id: 'docker-socket-permission',
  title: "The user has no permission to use Docker's socket",
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/860',
    'https://github.com/rancher/rke/blob/40c5dd465677305662bc0471bfb9cf6ccf966782/hosts/dialer.go',
  ],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, (facts) => {
      const engine = findDistroEngine(cluster, distro, facts);
      const isDenied = typeof engine === 'object' && engine.state === 'permission-denied';
      return isDenied ? { kind: 'fixable', message: cause, fix } : undefined;
    }),
  logSignature: {
    patterns: [
      { pattern: /permission denied while trying to connect to the docker/i, confidence: 'certain' },
      { pattern: /docker\.sock: connect: permission denied/, confidence: 'certain' },
      /Unable to access the (Docker socket|service on \S{0,60}docker\.sock)/,
      /fetching server API version.{0,60}Permission denied/,
    ],
    cause,
    why: 'The socket belongs to root and the group docker. A new member gets the group only after logging in again. Any member of that group can become root.',
    fix: ({ distro }) =>
      joinAdvice(
        distro === 'rke' ? 'On every node, as the user that cluster.yml names:' : 'Join the group docker:',
        '$ sudo usermod -aG docker "$USER"',
        'Log in again, and check that this works without sudo:',
        '$ docker ps',
      ),
  },
};
