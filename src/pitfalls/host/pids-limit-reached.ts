import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const pidsLimitReached: Pitfall = {
  id: 'pids-limit-reached',
  title: 'A container cannot start any more processes or threads',
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/3451',
    'https://github.com/kubernetes/ingress-nginx/issues/10765',
  ],
  logSignature: {
    patterns: [
      /(pthread_create|fork)\(\) failed.{0,80}\(11: Resource temporarily unavailable\)/,
      /cgroup: fork rejected by pids controller/,
    ],
    cause: 'A container has reached its limit of processes and threads.',
    why: 'ingress-nginx starts a worker for each core, and each worker starts its own threads, so on a large machine it is usually the first to reach the limit.',
    fix: ({ distro }) =>
      joinAdvice(
        "For ingress-nginx, set controller.config.worker-processes to a small number in the chart's values.",
        distro === 'kind'
          ? 'With Podman, you can also raise pids_limit in containers.conf and create the cluster again.'
          : "Otherwise raise the container runtime's pids limit, or the kubelet's podPidsLimit.",
      ),
  },
};
