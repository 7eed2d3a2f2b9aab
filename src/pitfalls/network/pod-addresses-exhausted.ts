import type { Pitfall } from '../pitfall.ts';

export const podAddressesExhausted: Pitfall = {
  id: 'pod-addresses-exhausted',
  title: 'A node has allocated every address of its pod range',
  sources: [
    'https://github.com/rancher/rke2-docs/blob/main/docs/known_issues.md',
    'https://github.com/containernetworking/plugins/blob/main/plugins/ipam/host-local/backend/allocator/allocator.go',
  ],
  logSignature: {
    patterns: [/no IP addresses available in (range set|network)/],
    cause: 'The node has no pod address left.',
    why: 'Each address in use is a file in /var/lib/cni/networks. Addresses leak when pods keep failing to start, or when the runtime loses track of them.',
    fix: "First fix whatever makes the pods fail. Then compare the files with the node's pods, and delete the files of addresses that no pod has:\n$ sudo ls -R /var/lib/cni/networks\n$ kubectl get pods --all-namespaces -o wide --field-selector spec.nodeName=NODE",
    follows: [
      'program-missing',
      'cni-binary-missing',
      'cni-bridge-stale',
      'cni-version-incompatible',
      'iptables-legacy-on-nft-host',
      'selinux-xtables-lock',
    ],
  },
};
