import { advice } from '../helpers/advice.ts';
import { restartRuntime } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const cniVersionIncompatible: Pitfall = {
  id: 'cni-version-incompatible',
  title: 'The CNI plugins are older than the config that calls them',
  sources: ['https://github.com/containernetworking/cni/blob/main/pkg/version/reconcile.go'],
  signs: {
    patterns: [/incompatible CNI versions/],
    cause: "A CNI plugin does not know the cniVersion of the node's network config.",
    why: 'Plugins from before their release 1.0.0 do not know version 1.0.0, which newer configs and containerd ask for.',
    fix: (scene) =>
      advice(
        'Update the programs in /opt/cni/bin from https://github.com/containernetworking/plugins/releases, or lower cniVersion to one that the line lists:',
        '$ sudo grep -r cniVersion /etc/cni/net.d',
        restartRuntime(scene),
      ),
  },
};
