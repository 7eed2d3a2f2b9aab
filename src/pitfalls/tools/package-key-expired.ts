import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { minorName } from '../../model/cluster.ts';
import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

const NEWEST = `https://pkgs.k8s.io/core:/stable:/v${minorName(Math.max(...KUBERNETES.map(({ minor }) => minor)))}`;

export const packageKeyExpired: Pitfall = {
  id: 'package-key-expired',
  title: "The host's copy of the key of pkgs.k8s.io has expired",
  sources: ['https://github.com/kubernetes/release/issues/3818', 'https://github.com/kubernetes/release/issues/3840'],
  signs: {
    patterns: [
      /EXPKEYSIG \w{16} isv:kubernetes/,
      // As apt from Debian 13 and rpm from Fedora 38 say it. Both name the key only by its id.
      { pattern: /The primary key is not live|certificate is not alive/, with: /234654DA9A296436/, within: 2 },
    ],
    cause: 'The key that signs the packages of pkgs.k8s.io has expired, as this host knows it.',
    why: 'One key signs every minor, and its life is extended from time to time. A host keeps the copy that it was given, and a minor that is no longer published goes on serving the expired one.',
    fix: ({ family }) =>
      advice(
        'Fetch it again from the newest minor, which may be a later one than below. kubeusher apply keeps a key that works.',
        family !== 'redhat' &&
          family !== 'suse' && [
            "With apt, FILE is what the repository's signed-by names, or /etc/apt/keyrings/kubeusher-kubernetes.asc if it is not listed:",
            '$ grep -rn pkgs.k8s.io /etc/apt',
            `$ curl -fsSL ${NEWEST}/deb/Release.key | sudo tee FILE  # for a .gpg file: | sudo gpg --dearmor --yes -o FILE`,
          ],
        family !== 'debian' && [
          'With rpm, remove the KEY that the first command names, since rpm does not update it:',
          "$ rpm -q gpg-pubkey --qf '%{NAME}-%{VERSION}-%{RELEASE} %{SUMMARY}\\n' | grep isv:kubernetes",
          `$ sudo rpm --erase KEY && sudo rpm --import ${NEWEST}/rpm/repodata/repomd.xml.key`,
        ],
      ),
    follows: ['clock-skew'],
  },
};
