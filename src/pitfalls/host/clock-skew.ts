import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const SET_THE_CLOCKS =
  'Have every clock set from the network: sudo timedatectl set-ntp true, or install chrony.';

/** No fact shows it: src/check reads the clocks. */
export const clockSkew: Pitfall = {
  id: 'clock-skew',
  title: "The nodes' clocks differ; `check` compares them",
  sources: [
    'https://github.com/k3s-io/k3s/issues/5163',
    'https://github.com/etcd-io/etcd/issues/7051',
    'https://github.com/rancher-archives/rke/issues/1123',
    'https://github.com/kubernetes/kubernetes/issues/124022',
  ],
  signs: {
    patterns: [
      { pattern: /not yet valid: current time \S{1,40} is before/, telling: 'certain' },
      /current time \d[\d\-:TZ+. ]{18,36} is before|\d is before \d{4}-|Z is before \d{4}-/,
      // Before Go 1.14 the message did not say which.
      { pattern: /certificate has expired or is not yet valid/, unless: /yet valid: |is after/, within: 0 },
      /certificate is not yet valid/,
      /prober found high clock drift|the clock difference against peer \w{1,16} is too high/,
      /token (is not valid yet|not valid yet|used before issued|(is )?issued in the future)/i,
      /Release file for \S{1,200} is not valid yet/,
    ],
    cause: "A machine's clock is wrong, or was when a certificate or token was made.",
    why: 'Certificates and tokens count from the moment they were made, so to a clock that is behind they lie in the future. Boards without a battery and virtual machines that were suspended start that way.',
    fix: (scene) =>
      advice(
        'On every node, have the clock set from the network, and compare:',
        scene.family === 'alpine' ? '$ sudo setup-ntp chrony' : '$ sudo timedatectl set-ntp true',
        '$ date -u',
        scene.distro === 'kind' && "kind's nodes have the engine's clock: restart its virtual machine, if it has one.",
        'If the clocks are right now, wait until the time that the line names, or make the certificates anew. A line that names no time may also be of one that has expired.',
      ),
  },
};
