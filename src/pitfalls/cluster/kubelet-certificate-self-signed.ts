import { joinAdvice } from '../helpers/advice.ts';
import { formatKubeletRestart } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const kubeletCertificateSelfSigned: Pitfall = {
  id: 'kubelet-certificate-self-signed',
  title: "metrics-server refuses the kubelets' self-signed certificates",
  sources: [
    'https://github.com/kubernetes-sigs/metrics-server/issues/196',
    'https://github.com/kubernetes-sigs/metrics-server/blob/master/README.md',
  ],
  logSignature: {
    // This is certain, so that it ranks above x509-san-missing, which matches the same words.
    patterns: [
      {
        pattern: /:10250\/(metrics\/resource|stats\/summary).{0,200}doesn't contain any IP SANs/,
        confidence: 'certain',
      },
    ],
    cause: "The kubelet's certificate does not name the node's address.",
    why: "On kubeadm and kind, a kubelet signs its own certificate, and metrics-server accepts only certificates from the cluster's CA.",
    fix: (context) =>
      joinAdvice(
        "With metrics-server under addons, kubeusher apply fixes this in a cluster that it has set up. Otherwise set serverTLSBootstrap: true in each node's /var/lib/kubelet/config.yaml and in the KubeletConfiguration. Then approve the nodes' requests, now and at each renewal:",
        formatKubeletRestart(context),
        '$ kubectl get csr',
        '$ kubectl certificate approve NAME',
      ),
  },
};
