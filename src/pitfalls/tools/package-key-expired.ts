import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { formatMinor } from '../../model/cluster.ts';
import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

const NEWEST = `https://pkgs.k8s.io/core:/stable:/v${formatMinor(Math.max(...KUBERNETES.map(({ minor }) => minor)))}`;

export const packageKeyExpired: Pitfall = {
  id: 'package-key-expired',
  title: "The host's copy of the key of pkgs.k8s.io has expired",
  sources: ['https://github.com/kubernetes/release/issues/3818', 'https://github.com/kubernetes/release/issues/3840'],
  logSignature: {
    patterns: [
      /EXPKEYSIG \w{16} isv:kubernetes/,
      // These are the messages of apt from Debian 13 and rpm from Fedora 38. Both name the key only by its ID.
      { pattern: /The primary key is not live|certificate is not alive/, with: /234654DA9A296436/, within: 2 },
    ],
    cause: "This host's copy of the key that signs the packages of pkgs.k8s.io has expired.",
    why: 'One key signs every minor version, and its expiry date is extended from time to time. A host keeps the copy that it downloaded, and the repository of a minor that is no longer published keeps serving the expired copy.',
    fix: ({ family }) =>
      joinAdvice(
        'Download the key again from the repository of the newest minor version, which may be later than the one below. kubeusher apply keeps a key that works.',
        family !== 'redhat' &&
          family !== 'suse' && [
            "With apt, FILE is the path in the repository's signed-by, or /etc/apt/keyrings/kubeusher-kubernetes.asc if the repository is not listed:",
            '$ grep -rn pkgs.k8s.io /etc/apt',
            `$ curl -fsSL ${NEWEST}/deb/Release.key | sudo tee FILE  # for a .gpg file: | sudo gpg --dearmor --yes -o FILE`,
          ],
        family !== 'debian' && [
          'With rpm, remove the KEY that the first command prints, because rpm does not update it:',
          "$ rpm -q gpg-pubkey --qf '%{NAME}-%{VERSION}-%{RELEASE} %{SUMMARY}\\n' | grep isv:kubernetes",
          `$ sudo rpm --erase KEY && sudo rpm --import ${NEWEST}/rpm/repodata/repomd.xml.key`,
        ],
      ),
    follows: ['clock-skew'],
  },
};
