import { advice, findService } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

const RECOVERED = /published local member|ready to serve client requests|elected leader|is up and running/;

export const etcdNoQuorum: Pitfall = {
  id: 'etcd-no-quorum',
  title: "Half or more of etcd's members are down, so it serves nothing",
  sources: [
    'https://github.com/etcd-io/etcd/blob/main/server/etcdserver/server.go',
    'https://github.com/rancher/rke2-docs/blob/main/docs/datastore/backup_restore.md',
  ],
  prevention: 'The plan warns of an even number of control planes.',
  signs: {
    // An election, or members that start one after the other, give a few of these.
    patterns: [
      {
        pattern: /failed to publish local member to cluster through raft|publish error: etcdserver: request timed out/,
        repeats: 5,
        until: RECOVERED,
      },
      { pattern: /etcdserver: no leader/, repeats: 20, telling: 'weak', until: RECOVERED },
    ],
    cause: 'etcd has no majority of its members.',
    why: 'It needs more than half of them: both of two, or two of three. A member that is gone counts until it is removed.',
    fix: (scene) => {
      const service = findService(scene);
      return advice(
        'Start the other control planes, and open ports 2379 and 2380 between them.',
        service === undefined
          ? 'If they are lost for good, restore a snapshot.'
          : `Only if they are lost for good, stop the service and make this server the sole member:\n$ sudo ${service.program} server --cluster-reset`,
      );
    },
    follows: [
      'port-blocked',
      'firewall-blocks-api',
      'etcd-cluster-mismatch',
      'etcd-member-stale',
      'etcd-address-changed',
      'etcd-disk-slow',
      'certificate-expired',
      'clock-skew',
      'x509-san-missing',
    ],
  },
};
