import template from '../../../templates/install-apparmor-parser.sh?raw';
import { hostScript, scriptChanges, shellTest } from '../../distros/common/host-script.ts';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { advice, byFamily } from '../helpers/advice.ts';
import { onEachMachine } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const title = 'Install apparmor_parser';

function install(cluster: Cluster, node: Node): Change[] {
  return scriptChanges(node, hostScript(cluster, node, 'install-apparmor-parser', template), {
    title,
    holds: [shellTest('! grep -qs Y /sys/module/apparmor/parameters/enabled || test -x /sbin/apparmor_parser')],
    ...(node.facts?.os.immutable !== false && { reboot: 'if-needed' }),
  });
}

export const apparmorParserMissing: Pitfall = {
  id: 'apparmor-parser-missing',
  title: 'AppArmor is on without its parser, and no container starts',
  sources: ['https://github.com/rancher/rke2/issues/1773', 'https://github.com/rancher/k3os/issues/702'],
  providers: ['machines'],
  predict: (cluster, distro) =>
    onEachMachine(cluster, distro, (facts, node) => {
      if (facts?.apparmor.enabled === false || facts?.apparmor.parser) return undefined;
      const isMissing = facts?.apparmor.parser === false;
      const isAirGapped = cluster.artifacts !== undefined;
      const source = isAirGapped ? ", from the host's repositories and not from the artifacts" : '';
      return {
        outlook: isMissing && isAirGapped ? 'risk' : 'prevented',
        message: 'Where AppArmor is on, no container starts without apparmor_parser.',
        fix: `A step installs it first${isMissing ? '' : ', if it is missing'}${source}. AppArmor stays on.`,
        remedy: { reason: title, changes: () => install(cluster, node) },
      };
    }),
  signs: {
    patterns: [
      {
        pattern: /apparmor_parser.{0,20}(executable file not found|no such file|command not found|: not found)/i,
        telling: 'certain',
      },
      /but apparmor_parser missing|get apparmor_parser version: exec/,
      /apparmor_parser --version` failed with output: ?$/,
      // The runtime and the kubelet take a host without the parser for one without AppArmor.
      /failed to generate apparmor spec opts: apparmor is not supported/,
      { pattern: /Cannot enforce AppArmor: AppArmor is not enabled on the host/, telling: 'weak' },
    ],
    cause: 'AppArmor is on and its parser is not installed, so the runtime cannot load a profile.',
    why: 'The runtime loads its default profile with apparmor_parser before it starts a container. Minimal images have AppArmor on in the kernel, and leave that program out.',
    fix: (scene) =>
      advice(
        "Install it on every node, then restart the runtime or the distribution's service.",
        byFamily(scene, {
          debian: '$ sudo apt-get install apparmor',
          suse: [
            '$ sudo zypper install apparmor-parser',
            'On SLE Micro and MicroOS: transactional-update pkg install, and a reboot.',
          ],
          arch: '$ sudo pacman -S apparmor',
          alpine: '$ sudo apk add apparmor',
          other: 'The package is named apparmor or apparmor-parser.',
        }),
      ),
  },
};
