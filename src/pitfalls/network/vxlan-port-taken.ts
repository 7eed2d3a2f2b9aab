import { advice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const vxlanPortTaken: Pitfall = {
  id: 'vxlan-port-taken',
  title: "Another CNI's VXLAN device holds the port of this one's",
  sources: [
    'https://github.com/cilium/cilium/issues/8990',
    'https://github.com/flannel-io/flannel/blob/master/pkg/backend/vxlan/device.go',
  ],
  signs: {
    // The words are also those of a port in use.
    patterns: [
      {
        pattern: /failed to set interface flannel[\w.-]{1,10} to UP state: address already in use/,
        telling: 'certain',
      },
      { pattern: /cilium_vxlan.{0,80}address already in use/i, telling: 'certain' },
      {
        pattern: /RTNETLINK answers: Address already in use/,
        telling: 'certain',
        with: /ip link set cilium_vxlan up/,
        within: 2,
      },
    ],
    cause: 'Another VXLAN device already has the UDP port of the pod network.',
    why: 'flannel and Cilium both use port 8472, and the device of either stays after it is uninstalled.',
    fix: (scene) =>
      advice(
        'Run one CNI only, and delete the device of the other:',
        '$ ip -details link show type vxlan',
        '$ sudo ip link delete DEVICE',
        scene.distro === 'k3s' &&
          'For another CNI on k3s, set flannel-backend: none and disable-network-policy: true on every server.',
      ),
  },
};
