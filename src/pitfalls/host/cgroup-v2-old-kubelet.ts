import { since } from '../../distros/common/releases.ts';
import { releaseName } from '../../model/cluster.ts';
import { advice, bootWith } from '../helpers/advice.ts';
import { onKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const cgroupV2OldKubelet: Pitfall = {
  id: 'cgroup-v2-old-kubelet',
  title: 'Before 1.19 the kubelet cannot run on cgroup v2',
  sources: [
    'https://github.com/kubernetes/kubernetes/issues/88211',
    'https://github.com/kubernetes/kubernetes/issues/90710',
    'https://github.com/kubernetes/website/pull/19632',
    'https://github.com/kubernetes-sigs/kind/issues/2082',
    'https://github.com/k3d-io/k3d/issues/890',
  ],
  predict: (cluster, distro) =>
    onKnownMachines(cluster, distro, ({ cgroups }) => {
      const { release } = cluster;
      // Before it starts the kubelet, k3s makes a test of its own, which learned cgroup v2 later.
      const [name, first, minor] = distro.id === 'k3s' ? ['k3s', 'v1.20.4', '1.20'] : ['Kubernetes', 'v1.19.0', '1.19'];
      if (cgroups.version !== 2 || since(release, first)) return undefined;
      return {
        outlook: 'mendable',
        message: `This host uses cgroup v2, on which ${name} ${releaseName(release)} does not start.`,
        fix: `Choose ${name} ${minor} or later, or boot with systemd.unified_cgroup_hierarchy=0.`,
      };
    }),
  signs: {
    patterns: [
      /mountpoint for (cpu|cpuacct|cpuset|devices) not found/,
      // All at once: a single one that is missing has been switched off.
      { pattern: /Cgroup subsystem not mounted: \[\w{3,7} \w{3,7} \w{3,7} \w{3,7}\]/, telling: 'certain' },
      /Failed to start ContainerManager.{0,10}failed to get rootfs info: unable to find data in memory cache/,
      /cgroup mountpoint does not exist|cannot find cgroup mount destination|Devices cgroup isn't mounted/,
      /runc doesn't work on cgroups v2/,
      {
        pattern: /Failed to find cpuset cgroup, you may need/,
        with: /failed to find memory cgroup, you may need/i,
        within: 3,
        telling: 'weak',
      },
      { pattern: /Failed to mount cgroup at \/sys\/fs\/cgroup\/systemd/, telling: 'weak' },
    ],
    cause: 'This kubelet or its runtime is too old for cgroup v2.',
    why: 'It looks for a mount of each controller, as cgroup v1 has them. Fedora 31, Debian 11, Ubuntu 21.10, RHEL 9 and later ones boot with cgroup v2, which has one mount for all.',
    fix: (scene) =>
      advice(
        'Choose Kubernetes 1.19 or later (k3s 1.20.4, Docker 20.10). If you must keep this one, boot with cgroup v1.',
        bootWith(scene, 'systemd.unified_cgroup_hierarchy=0'),
      ),
  },
};
