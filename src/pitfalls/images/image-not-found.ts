import { advice } from '../helpers/advice.ts';
import { loadingIntoKind } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const imageNotFound: Pitfall = {
  id: 'image-not-found',
  title: 'The registry, or a node that may not pull, does not have the image',
  sources: [
    'https://github.com/containerd/containerd/blob/main/client/pull.go',
    'https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/quick-start.md',
  ],
  signs: {
    patterns: [
      /failed to resolve (reference|image) "[^"]{1,300}": \S{1,300}: not found/,
      /manifest for \S{1,300} not found|reading manifest \S{1,130} in \S{1,300}: manifest unknown/,
      /is not present with pull policy of Never/,
    ],
    cause: 'There is no image of that name and tag where the node looks.',
    why: 'The tag is mistyped, was never pushed or has been deleted, or the image is only on the machine that built it.',
    fix: (scene) =>
      advice(
        'Correct the name and tag, or push the image.',
        scene.distro === 'kind' && ['For one that you built here:', loadingIntoKind(scene)],
        scene.distro === 'k3s' &&
          'For one that you built here, on each node:\n$ docker save IMAGE | sudo k3s ctr images import -',
      ),
    follows: ['registry-ca-untrusted', 'registry-unreachable'],
  },
};
