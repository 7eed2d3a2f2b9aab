import { CNI_BREAKERS } from '../helpers/cni-breakers.ts';
import type { Pitfall } from '../pitfall.ts';

export const webhookUnreachable: Pitfall = {
  id: 'webhook-unreachable',
  title: 'An admission webhook does not answer, so the objects that it checks are refused',
  sources: [
    'https://github.com/kubernetes/ingress-nginx/issues/5401',
    'https://github.com/rancher/rke2/issues/3958',
    'https://github.com/rancher/rancher/issues/33067',
  ],
  prevention: "apply tries again while a webhook's pod is still starting.",
  signs: {
    patterns: [
      // Controllers log it, and try again, whenever a webhook starts.
      {
        pattern: /failed calling (admission )?webhook "/,
        with: /Error from server|\b[Ee]rror: |FailedCreate |lacks pods/,
        unless: /x509: /,
        within: 0,
      },
    ],
    cause: 'The API server cannot reach the admission webhook that the line names.',
    why: 'With "no endpoints" or "not found", its pod is down or was uninstalled without its registration. A timeout means that the pod network does not pass between the nodes.',
    fix: "Get its pod running, or open the pod network's ports between the nodes. Delete its registration only if its program is gone for good.\n$ kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations\n$ kubeusher check",
    follows: ['cni-not-ready', 'cni-agent-down', 'calico-bgp-down', 'port-blocked', ...CNI_BREAKERS],
  },
};
