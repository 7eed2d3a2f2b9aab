import type { Pitfall } from '../pitfall.ts';

export const cniInterfaceMissing: Pitfall = {
  id: 'cni-interface-missing',
  title: 'flannel or Calico is told to use a network device that the node lacks',
  sources: [
    'https://github.com/flannel-io/flannel/blob/master/main.go',
    'https://github.com/projectcalico/calico/blob/master/node/pkg/lifecycle/startup/startup.go',
  ],
  signs: {
    patterns: [/Failed to find interface to use that matches the interfaces/, /Couldn't autodetect an IPv[46] address/],
    cause: 'The CNI finds no network device that fits its settings on this node.',
    why: 'One setting serves all nodes, and devices are named differently from host to host: eth1, ens4, enp0s8.',
    fix: "Name a device that every node has in flannel's --iface. For Calico, set nodeAddressAutodetectionV4 to { kubernetes: NodeInternalIP } in the operator's Installation, or without the operator IP_AUTODETECTION_METHOD to kubernetes-internal-ip. This node has:\n$ ip -brief address",
    follows: ['default-route-missing'],
  },
};
