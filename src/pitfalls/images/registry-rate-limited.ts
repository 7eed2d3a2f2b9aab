import type { Pitfall } from '../pitfall.ts';

export const registryRateLimited: Pitfall = {
  id: 'registry-rate-limited',
  title: 'The registry allows no more pulls from this address for now',
  sources: [
    'https://github.com/kata-containers/kata-containers/issues/10109',
    'https://github.com/docker/docs/issues/21908',
  ],
  logSignature: {
    patterns: [
      /toomanyrequests: |reached your (unauthenticated )?pull rate limit/,
      /\/v2\/\S{1,300}: 429 Too Many Requests/,
    ],
    cause: "The registry's pull rate limit has been reached.",
    why: 'Docker Hub counts anonymous pulls by IP address, so all nodes behind one NAT share the limit.',
    fix: 'Wait, or pull with a login or through a mirror: set docker.io under mirrors in the spec, or give the pod an imagePullSecret.',
  },
};
