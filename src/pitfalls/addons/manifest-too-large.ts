import type { Pitfall } from '../pitfall.ts';

export const manifestTooLarge: Pitfall = {
  id: 'manifest-too-large',
  title: "An object, such as one of Calico's CRDs, is too large for a plain kubectl apply",
  sources: ['https://github.com/projectcalico/calico/issues/7826', 'https://github.com/tigera/operator/issues/2295'],
  prevention: "Calico's CRDs come with its chart, or are installed with server-side apply.",
  logSignature: {
    patterns: [/metadata\.annotations: Too long: (must have at most|may not be more than) 262144/],
    cause: 'The object is too large for a client-side kubectl apply.',
    why: 'kubectl stores a copy of the whole object in an annotation, and annotations are limited to 256 KiB.',
    fix: 'Use server-side apply instead:\n$ kubectl apply --server-side -f FILE',
  },
};
