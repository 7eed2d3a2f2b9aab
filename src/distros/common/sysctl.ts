import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { getNodeFilePath, type Node } from '../../model/cluster.ts';
import { type Action, asRoot, type Condition, planFileInstall, succeeds } from '../../model/step.ts';

/** A setting disappears when its module is unloaded, and then there is nothing to restore. */
const RESTORE_VALUE = '! sysctl -n "$1" >/dev/null 2>&1 || sysctl -w "$1=$2"';

function isSet([key, value]: [string, string]): Condition {
  return succeeds(['sysctl', '-n', key], { prints: value });
}

function buildSetAction([key, value]: [string, string]): Action {
  return {
    kind: 'run',
    command: asRoot('sysctl', '-w', `${key}=${value}`),
    unless: isSet([key, value]),
    undo: { command: asRoot('sh', '-c', RESTORE_VALUE, 'sh', key), remembering: asRoot('sysctl', '-n', key) },
  };
}

/** Sets kernel settings now and at every boot. */
export function buildSysctlChanges(node: Node, name: string, title: string, values: Record<string, string>): Change[] {
  const file = getNodeFilePath(node, `sysctl-${name}.conf`);
  // The last file in name order wins, and hardened hosts disable forwarding as late as 99-sysctl.conf.
  const to = `/etc/sysctl.d/99-zz-kubeusher-${name}.conf`;
  const { conditions, actions } = planFileInstall({ file, to });
  const settings = Object.entries(values);
  return [
    textFile(file, `# ${title}\n${settings.map(([key, value]) => `${key} = ${value}\n`).join('')}`),
    addStep({
      id: `sysctl-${name}`,
      title,
      phase: 'host',
      node: node.name,
      conditions: [...conditions, ...settings.map(isSet)],
      actions: [...actions, ...settings.map(buildSetAction)],
    }),
  ];
}
