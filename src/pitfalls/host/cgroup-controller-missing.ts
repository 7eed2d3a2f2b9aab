import { NO_CGROUPS } from '../../model/facts.ts';
import { listed } from '../../util/text.ts';
import { onKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

/** Beside memory, which has a pitfall of its own. */
const NEEDED = ['cpu', 'cpuset', 'pids'];
const KUBEADM_ON_V1 = ['cpuacct', 'devices', 'freezer'];

const fix =
  "Remove cgroup_disable from the kernel's command line and reboot. In a container, have its manager delegate them.";

export const cgroupControllerMissing: Pitfall = {
  id: 'cgroup-controller-missing',
  title: 'No cgroups are mounted, or a controller that the kubelet needs is off',
  sources: ['https://github.com/kubernetes/system-validators/blob/main/validators/cgroup_validator_linux.go'],
  providers: ['machines'],
  predict: (cluster, distro) =>
    onKnownMachines(cluster, distro, ({ cgroups: { version, controllers }, unknown }) => {
      // Only a risk: under OpenRC, the cluster's service starts the one that mounts them.
      if (unknown['cgroups.version'] === NO_CGROUPS) {
        return {
          outlook: 'risk',
          message: NO_CGROUPS,
          fix: 'Mount them at boot. With OpenRC: sudo rc-update add cgroups',
        };
      }
      if (version === null || controllers === null) return undefined;
      const needed = distro.id === 'kubeadm' && version === 1 ? [...NEEDED, ...KUBEADM_ON_V1] : NEEDED;
      const missing = needed.filter((name) => !controllers.includes(name));
      if (missing.length === 0) return undefined;
      return {
        outlook: 'mendable',
        message: `The kubelet needs cgroup controllers that are off: ${listed(missing)}.`,
        fix,
      };
    }),
  signs: {
    patterns: [/missing required cgroups: (?!memory( |$))\w/, /failed to find (cpu|cpuset|pids) cgroup \(v2\)/],
    cause: 'A cgroup controller that the kubelet needs is off.',
    why: 'The kubelet limits pods through cgroups. A kernel can be built or booted without a controller, and a container or a user session gets only those that are delegated to it.',
    fix: `${fix} This lists those that are on:\n$ cat /sys/fs/cgroup/cgroup.controllers`,
    follows: ['memory-cgroup-missing', 'cgroup-v2-old-kubelet', 'kind-rootless-delegation'],
  },
};
