import { sysctlChanges } from '../../distros/common/sysctl.ts';
import { profileOf, profilesOf } from '../../distros/rke2/profile.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Node, releaseName } from '../../model/cluster.ts';
import { asRoot, succeeds } from '../../model/step.ts';
import { listed } from '../../util/text.ts';
import { advice, setSysctls } from '../helpers/advice.ts';
import { onEachMachine } from '../helpers/hosts.ts';
import { restartKubelet } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

const KERNEL_DEFAULTS = {
  'vm.panic_on_oom': '0',
  'vm.overcommit_memory': '1',
  'kernel.panic': '10',
  'kernel.panic_on_oops': '1',
};

/** userdel takes a group of the same name along, also one that was there before. */
const REMOVE_USER =
  '! id etcd >/dev/null 2>&1 || { userdel etcd && { getent group etcd || groupadd -r -g "$1" etcd; }; }';

function etcdUser(node: Node): Change {
  const [hasUser, hasGroup] = [succeeds(['id', 'etcd']), succeeds(['getent', 'group', 'etcd'])];
  return addStep({
    id: 'etcd-user',
    title: 'Add the user etcd',
    phase: 'host',
    node: node.name,
    holds: [hasUser, hasGroup],
    actions: [
      {
        kind: 'run',
        command: asRoot('groupadd', '-r', 'etcd'),
        unless: hasGroup,
        undo: { command: asRoot('sh', '-c', '! getent group etcd >/dev/null || groupdel etcd') },
      },
      {
        kind: 'run',
        command: asRoot('useradd', '-r', '-s', '/sbin/nologin', '-M', '-g', 'etcd', 'etcd'),
        unless: hasUser,
        undo: {
          command: asRoot('sh', '-c', REMOVE_USER, 'sh'),
          remembering: asRoot('sh', '-c', 'getent group etcd | cut -d: -f3'),
        },
      },
    ],
  });
}

export const cisHostUnprepared: Pitfall = {
  id: 'cis-host-unprepared',
  title: 'A CIS profile is fatal at start without its kernel settings and etcd user, or under another name',
  sources: [
    'https://github.com/rancher/rke2/blob/master/pkg/cli/cmds/profile_linux.go',
    'https://github.com/rancher/rke2-docs/blob/main/docs/security/hardening_guide.md',
  ],
  predict: (cluster, distro) =>
    onEachMachine(cluster, distro, (_, node) => {
      const profile = profileOf(cluster, node);
      const accepted = profilesOf(cluster.release);
      if (profile !== undefined && !accepted.includes(profile)) {
        const message = `${distro.label} ${releaseName(cluster.release)} does not start with profile: ${profile}.`;
        return { outlook: 'impossible', message, fix: `It accepts ${listed(accepted, 'or')}.` };
      }
      const isProtected =
        (node.config?.['protect-kernel-defaults'] ?? cluster.config['protect-kernel-defaults']) === true;
      const reason = 'Set the kernel defaults that CIS asks for';
      const changes = [
        ...(isProtected || profile?.startsWith('cis') ? sysctlChanges(node, 'cis', reason, KERNEL_DEFAULTS) : []),
        ...(profile !== undefined && node.role === 'control-plane' ? [etcdUser(node)] : []),
      ];
      if (changes.length === 0) return undefined;
      return {
        outlook: 'prevented',
        message: `Hardened, ${distro.label} refuses to start on a host that is not prepared for it.`,
        fix: 'Steps set the kernel defaults and, for etcd, add its user.',
        remedy: { reason, changes: () => changes },
      };
    }),
  signs: {
    patterns: [
      /invalid kernel (parameter value|flag:) (vm|kernel)[./]/i,
      /missing required: (user: unknown user|group: unknown group) etcd/,
    ],
    cause: 'The CIS profile finds a kernel setting or the user etcd missing.',
    why: 'With a CIS profile or protect-kernel-defaults, the node checks these and refuses to change them itself.',
    fix: (scene) =>
      advice(
        'Set the profile under config in the spec, so that kubeusher prepares the host. By hand:',
        setSysctls('cis', KERNEL_DEFAULTS),
        (scene.distro === 'rke2' || scene.distro === null) &&
          '$ sudo useradd -r -s /sbin/nologin -M -U etcd  # on an RKE2 server',
        restartKubelet(scene),
      ),
  },
};
