import { CNI_BREAKERS } from '../helpers/cni-breakers.ts';
import type { Pitfall } from '../pitfall.ts';

export const webhookUnreachable: Pitfall = {
  id: 'webhook-unreachable',
  title: 'An admission webhook does not respond, so the objects that it checks are refused',
  sources: [
    'https://github.com/kubernetes/ingress-nginx/issues/5401',
    'https://github.com/rancher/rke2/issues/3958',
    'https://github.com/rancher/rancher/issues/33067',
  ],
  prevention: "apply tries again while a webhook's pod is still starting.",
  logSignature: {
    patterns: [
      // Controllers log it, and try again, whenever a webhook starts.
      {
        pattern: /failed calling (admission )?webhook "/,
        with: /Error from server|\b[Ee]rror: |FailedCreate |lacks pods/,
        unless: /x509: /,
        within: 0,
      },
    ],
    cause: 'The API server cannot reach the admission webhook named in the log line.',
    why: 'With "no endpoints" or "not found", the webhook\'s pod is down, or was uninstalled while its configuration stayed. A timeout means that pod traffic does not pass between the nodes.',
    fix: "Get the webhook's pod running, or open the pod network's ports between the nodes. Delete the webhook configuration only if its application was uninstalled permanently.\n$ kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations\n$ kubeusher check",
    follows: ['cni-not-ready', 'cni-agent-down', 'calico-bgp-down', 'port-blocked', ...CNI_BREAKERS],
  },
};
