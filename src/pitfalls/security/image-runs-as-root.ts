import type { Pitfall } from '../pitfall.ts';

export const imageRunsAsRoot: Pitfall = {
  id: 'image-runs-as-root',
  title: 'A pod must not run as root, and its image does, or names its user only in words',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/pkg/kubelet/kuberuntime/security_context_others.go'],
  signs: {
    patterns: [
      /container has runAsNonRoot and image (will run as root|has non-numeric user)/,
      /container's runAsUser breaks non-root policy/,
    ],
    cause: 'The pod has runAsNonRoot, and the kubelet cannot tell that its user is not root.',
    why: 'The restricted level and some PodSecurityPolicies ask for that setting. Admission does not see the image, so the pod is accepted and then does not start.',
    fix: 'Set securityContext.runAsUser to the number of a user other than root that the image works with, or use an image that is made to run without root.',
    follows: ['psp-no-usable-policy', 'podsecurity-violation'],
  },
};
