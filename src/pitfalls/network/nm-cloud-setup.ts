import { buildShellCondition } from '../../distros/common/host-script.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import type { Node } from '../../model/cluster.ts';
import { asRoot, type Condition } from '../../model/step.ts';
import { joinAdvice } from '../helpers/advice.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const UNITS = ['nm-cloud-setup.timer', 'nm-cloud-setup.service'];
const reason = 'Disable nm-cloud-setup';

function isOff(unit: string): Condition {
  return buildShellCondition('[ "$(systemctl is-enabled "$1" 2>/dev/null)" != enabled ]', unit);
}

function buildDisableStep(node: Node): Change {
  return addStep({
    id: 'nm-cloud-setup',
    title: reason,
    phase: 'host',
    node: node.name,
    conditions: UNITS.map(isOff),
    actions: UNITS.map((unit) => ({
      kind: 'run',
      command: asRoot('systemctl', 'disable', unit),
      unless: isOff(unit),
      undo: { command: asRoot('systemctl', 'enable', unit) },
    })),
    // Only a reboot removes the routing rules that nm-cloud-setup has added.
    reboot: 'always',
  });
}

export const nmCloudSetup: Pitfall = {
  id: 'nm-cloud-setup',
  title: 'nm-cloud-setup breaks pod routing, and many k3s and RKE2 units refuse to start while it is enabled',
  sources: [
    'https://github.com/rancher/rke2/issues/1670',
    'https://github.com/k3s-io/k3s/pull/3465',
    'https://github.com/k3s-io/k3s/issues/5925',
  ],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ services }, node) =>
      distro.paths.service !== undefined && services?.includes('nm-cloud-setup')
        ? {
            kind: 'prevented',
            message: `nm-cloud-setup is enabled. It can break pod routing, and many ${distro.label} releases refuse to start while it is enabled.`,
            resolution: `Added a step that disables nm-cloud-setup, because it can break pod routing and keep ${distro.label} from starting.`,
            fix: 'The step asks for a reboot, which removes the routing rules of nm-cloud-setup.',
            remedy: { reason, changes: () => [buildDisableStep(node)] },
          }
        : undefined,
    ),
  logSignature: {
    patterns: [
      { pattern: /nm-cloud-setup\.service[^(]{0,40}\(code=exited, status=1\b/, confidence: 'certain' },
      // Every start logs this line. The check has failed only if the unit fails right after it.
      {
        pattern: /\+ \S{0,20}systemctl is-enabled --quiet nm-cloud-setup/,
        with: /control process exited, code=exited|\+ exit 1$/i,
        unless: /Failed to get unit file state for nm-cloud-setup/,
        within: 3,
      },
      // These are nm-cloud-setup's routing rules, as `ip rule` lists them.
      /30[24]\d\d: from [\d.]{7,15} lookup 30[24]\d\d/,
    ],
    cause: 'nm-cloud-setup is enabled.',
    why: "On cloud images of RHEL it adds routing rules that send the pods' packets out of the node. The units of many k3s and RKE2 releases check for it, and refuse to start.",
    fix: joinAdvice(
      'Disable it and reboot, because only a reboot removes its rules:',
      `$ sudo systemctl disable --now ${UNITS.join(' ')}`,
      '$ sudo reboot',
    ),
  },
};
