import { type Advice, advice, byDistro } from '../helpers/advice.ts';
import type { FixContext, Pitfall } from '../pitfall.ts';

const renewal = (scene: FixContext): Advice =>
  byDistro(scene, {
    kubeadm: [
      "On each control plane, renew them, then restart its static pods and copy admin.conf again. A kubelet's own certificate is not among them: join that node again.",
      '$ sudo kubeadm certs check-expiration',
      '$ sudo kubeadm certs renew all',
    ],
    rancher: ({ units }) => [
      `A restart renews them. Do the servers first, then ${units.worker} on the workers:`,
      `$ sudo systemctl restart ${units['control-plane']}`,
    ],
    kind: 'Delete the cluster and create it again.',
    rke: '$ rke cert rotate',
  });

export const certificateExpired: Pitfall = {
  id: 'certificate-expired',
  title: "The cluster's certificates have run out, as they do after a year",
  sources: [
    'https://github.com/kubernetes/kubernetes/issues/102556',
    'https://github.com/kubernetes/kubeadm/issues/2054',
    'https://github.com/rancher/rke2-docs/blob/main/docs/security/certificates.md',
  ],
  signs: {
    patterns: [
      {
        // Apart, since a wrapped line that begins with the time reads as an entry of its own.
        pattern: /T\d\d:\d\d:\d\d\S{1,6} is after/,
        with: /certificate has expired/,
        unless: /\/manifests\/|[Pp]ull|webhook/,
        within: 1,
      },
      /part of the existing bootstrap client certificate (in \S{1,200} )?is expired/i,
    ],
    cause: 'A certificate of the cluster has expired.',
    why: 'Those of kubeadm, k3s and RKE2 last a year, and those of RKE ten. kubeadm renews them only at an upgrade, and k3s and RKE2 only at a start.',
    fix: (scene) =>
      advice(
        'First see that the time in the line is right: a clock that is ahead gives the same line.',
        renewal(scene),
      ),
    follows: ['clock-skew'],
  },
};
