import { joinAdvice } from '../helpers/advice.ts';
import { formatKindImageLoad } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const imageNotFound: Pitfall = {
  id: 'image-not-found',
  title: 'The image is not in the registry, or not on a node that is not allowed to pull it',
  sources: [
    'https://github.com/containerd/containerd/blob/main/client/pull.go',
    'https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/quick-start.md',
  ],
  logSignature: {
    patterns: [
      /failed to resolve (reference|image) "[^"]{1,300}": \S{1,300}: not found/,
      /manifest for \S{1,300} not found|reading manifest \S{1,130} in \S{1,300}: manifest unknown/,
      /is not present with pull policy of Never/,
    ],
    cause: 'There is no image of that name and tag where the node looks.',
    why: 'The tag is mistyped, was never pushed or has been deleted, or the image is only on the machine that built it.',
    fix: (context) =>
      joinAdvice(
        'Correct the name and tag, or push the image.',
        context.distro === 'kind' && ['For a locally built image:', formatKindImageLoad(context)],
        context.distro === 'k3s' &&
          'For a locally built image, run on each node:\n$ docker save IMAGE | sudo k3s ctr images import -',
      ),
    follows: ['registry-ca-untrusted', 'registry-unreachable'],
  },
};
