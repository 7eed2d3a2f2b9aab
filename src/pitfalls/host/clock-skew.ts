import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const CLOCK_SYNC_FIX =
  "Synchronise every node's clock over the network: sudo timedatectl set-ntp true, or install chrony.";

/** The facts do not include the time, so this has no prediction. src/check reads the clocks. */
export const clockSkew: Pitfall = {
  id: 'clock-skew',
  title: "The nodes' clocks differ; `check` compares them",
  sources: [
    'https://github.com/k3s-io/k3s/issues/5163',
    'https://github.com/etcd-io/etcd/issues/7051',
    'https://github.com/rancher-archives/rke/issues/1123',
    'https://github.com/kubernetes/kubernetes/issues/124022',
  ],
  logSignature: {
    patterns: [
      { pattern: /not yet valid: current time \S{1,40} is before/, confidence: 'certain' },
      /current time \d[\d\-:TZ+. ]{18,36} is before|\d is before \d{4}-|Z is before \d{4}-/,
      // Before Go 1.14, the message did not say whether the certificate had expired or was not yet valid.
      { pattern: /certificate has expired or is not yet valid/, unless: /yet valid: |is after/, within: 0 },
      /certificate is not yet valid/,
      /prober found high clock drift|the clock difference against peer \w{1,16} is too high/,
      /token (is not valid yet|not valid yet|used before issued|(is )?issued in the future)/i,
      /Release file for \S{1,200} is not valid yet/,
    ],
    cause: "A machine's clock is wrong, or was wrong when a certificate or token was issued.",
    why: 'Certificates and tokens are valid from the moment they are issued, so a machine whose clock is behind rejects them. Boards without a clock battery and virtual machines that were suspended start with such a clock.',
    fix: (context) =>
      joinAdvice(
        'On every node, synchronise the clock over the network, then compare the times:',
        context.family === 'alpine' ? '$ sudo setup-ntp chrony' : '$ sudo timedatectl set-ntp true',
        '$ date -u',
        context.distro === 'kind' &&
          "kind's nodes use the container engine's clock. If the engine runs in a virtual machine, restart that machine.",
        'If the clocks are already correct, wait until the time in the log line, or regenerate the certificates. If the line gives no time, the certificate may have expired instead.',
      ),
  },
};
