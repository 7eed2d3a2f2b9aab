import type { Pitfall } from '../pitfall.ts';

/** The facts do not show this, so it has no prediction. src/check looks the name up on each node. */
export const endpointUnresolved: Pitfall = {
  id: 'endpoint-unresolved',
  title: 'The name in api.endpoint does not resolve on a node; `check` looks it up',
  sources: ['https://github.com/rancher/rke2-docs/blob/main/docs/install/ha.md'],
  logSignature: {
    patterns: [/:(6443|9345)\b.{0,400}dial tcp: lookup (?<name>[\w.-]{1,200})( on \S{1,60})?: no such host/],
    cause: "The API server's host name does not resolve.",
    why: "Nodes look the name up through the host's resolver, before the cluster has any DNS.",
    fix: ({ captured: { name = 'NAME' } }) =>
      `Add the name to DNS, or to /etc/hosts on every node. This command must print its address:\n$ getent hosts ${name}`,
  },
};
