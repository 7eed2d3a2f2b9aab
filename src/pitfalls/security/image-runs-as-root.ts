import type { Pitfall } from '../pitfall.ts';

export const imageRunsAsRoot: Pitfall = {
  id: 'image-runs-as-root',
  title: 'A pod must not run as root, but its image runs as root or has a non-numeric user',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/pkg/kubelet/kuberuntime/security_context_others.go'],
  logSignature: {
    patterns: [
      /container has runAsNonRoot and image (will run as root|has non-numeric user)/,
      /container's runAsUser breaks non-root policy/,
    ],
    cause: 'The pod has runAsNonRoot, and the kubelet cannot verify that its user is not root.',
    why: 'The restricted Pod Security level and some PodSecurityPolicies require that setting. Admission does not inspect the image, so the pod is accepted and then does not start.',
    fix: 'Set securityContext.runAsUser to a non-root user ID that the image works with, or use an image that is built to run without root.',
    follows: ['psp-no-usable-policy', 'podsecurity-violation'],
  },
};
