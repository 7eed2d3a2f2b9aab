import { listChosenAddons } from '../../addons/chosen.ts';
import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { getNodeFilePath, type Node } from '../../model/cluster.ts';
import { asRoot, planFileInstall } from '../../model/step.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const reason = "Keep NetworkManager off the pod network's interfaces";

function buildUnmanagedChanges(node: Node, interfaces: readonly string[]): Change[] {
  const file = getNodeFilePath(node, 'network-manager.conf');
  const { conditions, actions } = planFileInstall({ file, to: '/etc/NetworkManager/conf.d/zz-kubeusher.conf' });
  const devices = interfaces.map((name) => `interface-name:${name}`).join(';');
  const reload = {
    command: asRoot('sh', '-c', '! systemctl is-active --quiet NetworkManager || systemctl reload NetworkManager'),
  };
  return [
    // A plain = would replace the host's own list, and so would one in a file that is read later.
    textFile(file, `# ${reason}\n[keyfile]\nunmanaged-devices+=${devices}\n`),
    addStep({
      id: 'network-manager',
      title: reason,
      phase: 'host',
      node: node.name,
      conditions,
      inputs: [file],
      actions: [...actions, { kind: 'run', command: asRoot('systemctl', 'reload', 'NetworkManager'), undo: reload }],
    }),
  ];
}

export const networkManagerInterferes: Pitfall = {
  id: 'network-manager-interferes',
  title: "NetworkManager takes over the pod network's interfaces",
  providers: ['machines'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ services }, node) => {
      const interfaces = listChosenAddons(cluster).flatMap(({ hosts }) => hosts?.interfaces ?? []);
      if (interfaces.length === 0 || !services?.includes('NetworkManager')) return undefined;
      return {
        kind: 'prevented',
        message: "NetworkManager is running, and may take over the pod network's interfaces and remove their routes.",
        resolution:
          "Added a step that makes NetworkManager ignore the pod network's interfaces, so that it does not remove their routes.",
        fix: "NetworkManager keeps managing the host's other interfaces.",
        remedy: { reason, changes: () => buildUnmanagedChanges(node, interfaces) },
      };
    }),
};
