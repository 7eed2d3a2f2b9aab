import { addStep } from '../../manifests/draft/change.ts';
import { asRoot, type Step, succeeds } from '../../model/step.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const dockerNotEnabled: Pitfall = {
  id: 'docker-not-enabled',
  title: 'CoreOS and Flatcar start Docker only on demand, so an RKE node stays down after a reboot',
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ os }, node) => {
      if (distro.requirements.engine !== 'docker' || (os.variant !== 'coreos' && os.family !== 'flatcar'))
        return undefined;
      const step: Step = {
        id: 'enable-docker',
        title: 'Start Docker at every boot',
        phase: 'host',
        node: node.name,
        conditions: [succeeds(['systemctl', 'is-enabled', 'docker.service'], { prints: 'enabled' })],
        actions: [
          {
            kind: 'run',
            command: asRoot('systemctl', 'enable', 'docker.service'),
            undo: { command: asRoot('systemctl', 'disable', 'docker.service') },
          },
        ],
      };
      return {
        kind: 'prevented',
        message: 'This system starts Docker only on demand, so the node would stay down after a reboot.',
        resolution: 'Added a step that enables docker.service, so that the node comes back after a reboot.',
        fix: 'By default, this OS starts Docker only on demand.',
        remedy: { reason: step.title, changes: () => [addStep(step)] },
      };
    }),
};
