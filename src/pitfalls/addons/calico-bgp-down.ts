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
  signs: {
    // The first probes of a starting node fail like this.
    patterns: [
      { pattern: NO_SESSION, with: /\(x\d\d|combined from similar events/, within: 0 },
      { pattern: NO_SESSION, repeats: 6 },
    ],
    cause: 'Calico cannot reach the nodes that the line names over BGP.',
    why: 'TCP port 179 is closed between them, one is down, or Calico took the address of the wrong device.',
    fix: "Open TCP port 179 between the nodes. If these are not the nodes' shared addresses, set nodeAddressAutodetectionV4 to { kubernetes: NodeInternalIP } in the operator's Installation, or without the operator IP_AUTODETECTION_METHOD to kubernetes-internal-ip. Calico has taken:\n$ kubectl get nodes -o yaml | grep projectcalico.org/IPv4Address",
    follows: ['firewall-blocks-api', 'duplicate-address', 'cni-interface-missing', 'nm-cloud-setup'],
  },
};
