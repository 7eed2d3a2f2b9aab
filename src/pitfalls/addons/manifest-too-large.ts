import type { Pitfall } from '../pitfall.ts';

export const manifestTooLarge: Pitfall = {
  id: 'manifest-too-large',
  title: "An object, such as one of Calico's definitions, is too large for a plain kubectl apply",
  sources: ['https://github.com/projectcalico/calico/issues/7826', 'https://github.com/tigera/operator/issues/2295'],
  prevention: "Calico's definitions come with its chart, or are applied on the server's side.",
  signs: {
    patterns: [/metadata\.annotations: Too long: (must have at most|may not be more than) 262144/],
    cause: 'The object is too large for kubectl apply to keep its copy.',
    why: 'kubectl stores the whole object in an annotation, and those may hold 256 KiB.',
    fix: 'Let the server keep track in its place:\n$ kubectl apply --server-side -f FILE',
  },
};
