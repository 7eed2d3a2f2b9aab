import type { Pitfall } from '../pitfall.ts';

const NO_SESSION = /BIRD is not ready: BGP not established with/;

export const calicoBgpDown: Pitfall = {
  id: 'calico-bgp-down',
  title: "Calico's nodes cannot open BGP sessions with each other",
  sources: [
    'https://github.com/projectcalico/calico/blob/master/node/pkg/health/health.go',
    'https://github.com/rancher/rke2-docs/blob/main/docs/install/requirements.md',
  ],
  prevention: "kubeusher's own Calico values use VXLAN and switch BGP off.",
  logSignature: {
    // The first probes of a starting node fail like this.
    patterns: [
      { pattern: NO_SESSION, with: /\(x\d\d|combined from similar events/, within: 0 },
      { pattern: NO_SESSION, repeats: 6 },
    ],
    cause: 'Calico cannot reach the nodes named in the log line over BGP.',
    why: 'TCP port 179 is closed between the nodes, a node is down, or Calico picked the address of the wrong interface.',
    fix: "Open TCP port 179 between the nodes. If Calico's addresses are not on the nodes' shared network, set nodeAddressAutodetectionV4 to { kubernetes: NodeInternalIP } in the operator's Installation. Without the operator, set IP_AUTODETECTION_METHOD to kubernetes-internal-ip. Show the addresses that Calico picked:\n$ kubectl get nodes -o yaml | grep projectcalico.org/IPv4Address",
    follows: ['firewall-blocks-api', 'duplicate-address', 'cni-interface-missing', 'nm-cloud-setup'],
  },
};
