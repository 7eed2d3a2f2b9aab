import { flannelPod, hasOwnFlannel } from '../../addons/flannel.ts';
import { type Change, set } from '../../manifests/draft/change.ts';
import type { Draft } from '../../manifests/draft/draft.ts';
import { advice, labelForContainers } from '../helpers/advice.ts';
import { podsMayMeetSelinux } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

function labelInitContainers(draft: Draft): Change[] {
  const containers = draft.read(flannelPod('initContainers')) as unknown[];
  return containers.map((_, index) =>
    set(flannelPod('initContainers', index, 'securityContext', 'seLinuxOptions'), { type: 'spc_t' }),
  );
}

export const selinuxCniDirs: Pitfall = {
  id: 'selinux-cni-dirs',
  title: "SELinux keeps a CNI's init containers from writing its plugin and config",
  sources: [
    'https://github.com/SUSE/elemental/issues/529',
    'https://github.com/flatcar/Flatcar/issues/476',
    'https://github.com/antrea-io/antrea/issues/4604',
    'https://github.com/flannel-io/flannel/issues/1202',
  ],
  predict: (cluster, distro) =>
    hasOwnFlannel(cluster) && podsMayMeetSelinux(cluster, distro)
      ? [
          {
            outlook: 'prevented',
            message: "Under SELinux, flannel's init containers cannot write to /opt/cni/bin and /etc/cni/net.d.",
            fix: 'They run as spc_t too.',
            remedy: {
              reason: "As container_t, SELinux denies it the host's CNI folders.",
              changes: labelInitContainers,
            },
          },
        ]
      : [],
  signs: {
    patterns: [
      {
        pattern:
          /denied \{ (read )?(write|add_name|create|remove_name|unlink)[^=]{1,60}=\d+ comm=\S{1,40} name="?(bin|net\.d|cni|flannel|portmap|loopback|\S{1,40}\.conflist)"? /,
        with: /scontext=\S{0,40}:(container_t|svirt_lxc_net_t)/,
        within: 0,
      },
      /(can't|cannot|failed to) (create|remove|move|copy|touch).{0,160}(\/opt\/cni\/bin|\/etc\/cni\/net\.d)\S{0,80} permission denied/i,
      /\/host\/(opt\/cni\/bin|etc\/cni\/net\.d)\S{0,80} permission denied/i,
      /\/host\/opt\/cni\/bin is (non-|not )writeable/,
      /open \/run\/flannel\/\.?subnet\.env: permission denied/,
    ],
    cause: "SELinux does not let an ordinary container write to the host's CNI folders.",
    why: "A CNI's init containers copy its plugin and config onto the node. Unless privileged they run as container_t, and /opt/cni and /etc/cni have the labels of system files. Without SELinux, the same line means that root does not own the folder.",
    fix: advice(
      "Give the CNI's containers that write there securityContext.seLinuxOptions.type: spc_t. Or, on every node, label the folders for containers:",
      labelForContainers('/opt/cni'),
      labelForContainers('/etc/cni'),
    ),
    follows: ['selinux-policy-rpm-missing'],
  },
};
