import type { Pitfall } from '../pitfall.ts';

export const nodeNameInvalid: Pitfall = {
  id: 'node-name-invalid',
  title: "The node's name is not a lower-case DNS name",
  sources: [
    'https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/preflight/checks.go',
    'https://github.com/kubernetes/apimachinery/blob/master/pkg/util/validation/validation.go',
  ],
  prevention: 'The spec accepts only valid names for nodes.',
  logSignature: {
    patterns: [
      /(nodeRegistration\.name|Node "[^"]{1,253}" is invalid: \[?metadata\.name): Invalid value: "[^"]{1,253}": a (lowercase RFC 1123|DNS-1123) subdomain/,
    ],
    cause: "Kubernetes does not accept the node's name.",
    why: 'The node is named after its host, and a host name may contain an underscore or other characters that a DNS name may not.',
    fix: 'Give the node, or the host, a name of lower-case letters, digits and hyphens:\n$ sudo hostnamectl set-hostname NAME',
  },
};
