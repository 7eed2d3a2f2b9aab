import { advice, byDistro } from '../helpers/advice.ts';
import { kindLine } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

/** A new token is signed a moment after it is made, so a join that works may first be refused. */
const ACCEPTED = /Cluster info signature and contents are valid|This node has joined the cluster/;
const OF_RANCHER = /k3s|rke2|starting kubernetes|preparing server|level=(fatal|error)|FATA\[|ERRO\[/;

export const joinTokenInvalid: Pitfall = {
  id: 'join-token-invalid',
  title: 'A node joins with a token that is wrong, cut short or expired',
  sources: [
    'https://github.com/k3s-io/k3s/issues/2310',
    'https://github.com/k3s-io/k3s/issues/2470',
    'https://github.com/k3s-io/k3s/blob/0566d4571ef8e44fdc87aee1ddf42667256f5e84/pkg/clientaccess/token.go',
    'https://github.com/kubernetes/kubeadm/issues/668',
    'https://github.com/kubernetes/kubernetes/pull/57941',
  ],
  prevention: '`apply` gets the token from the first control plane when a node joins, so none is copied by hand.',
  signs: {
    patterns: [
      { pattern: /Failed to authenticate request from \S+ .{0,60}invalid username\/password/, telling: 'certain' },
      { pattern: /invalid username\/password combination/, with: OF_RANCHER, within: 0 },
      /token is not valid: https:/,
      // Before 1.20 the server answered a wrong token so.
      /\/v1-(k3s|rke2)\/server-bootstrap: 500 Internal Server Error/,
      /\/v1-(k3s|rke2)\/[\w./-]{1,40}"?: 401 Unauthorized/,
      // The CA is asked for without a token, so a refusal of that comes from another server.
      {
        unless: /\/cacerts/,
        within: 0,
        pattern:
          /(configuration from server|validate (server configuration|token)|bootstrap (cluster )?data|preparing server|server is not ready|agent config).{0,200}(: not authorized|401 Unauthorized)/,
      },
      /invalid token CA hash length|failed to normalize (server |agent )?token|token must not be empty/,
      { pattern: /invalid token format|--token is required|token is required to join/, with: OF_RANCHER, within: 0 },
      { pattern: /bootstrap data already found and encrypted with different token/, telling: 'certain' },
      /(preparing server|bootstrap data).{0,100}cipher: message authentication failed/,
      { pattern: /could not find a JWS signature in the cluster-info|there is no JWS signed token/, until: ACCEPTED },
      { pattern: /token id \S{1,12} is invalid for this cluster/, until: ACCEPTED },
      /failed to verify JWS signature of received cluster info/,
      /the bootstrap token (\S{1,100} was not of the form|is invalid)/,
      /cannot create certificate signing request: Unauthorized/,
    ],
    cause: "The token is not one that the cluster accepts: it is mistyped, cut short, expired or another cluster's.",
    why: "A node proves with the token that it may join. kubeadm's lasts 24 hours. That of k3s and RKE2 also encrypts the datastore's keys, so every server needs the one that the cluster began with.",
    fix: (scene) =>
      advice(
        byDistro(scene, {
          kubeadm: [
            'On a control plane, make a new join command, and run that on the node:',
            '$ sudo kubeadm token create --print-join-command --kubeconfig /etc/kubernetes/admin.conf',
          ],
          rancher: ({ configFile, dataFolder }) => [
            `Print the token on the first server. Set all of it as token in this node's ${configFile}, and restart its service:`,
            `$ sudo cat ${dataFolder}/server/token`,
            'For a worker, take agent-token from the same folder, if it is there.',
          ],
          kind: [
            'Delete the cluster and create it again, which makes a new token:',
            kindLine(scene, 'delete', 'cluster'),
          ],
          rke: ['RKE uses no token, but the keys in cluster.rkestate. With that file beside cluster.yml:', '$ rke up'],
        }),
      ),
    follows: ['clock-skew', 'token-ca-mismatch'],
  },
};
