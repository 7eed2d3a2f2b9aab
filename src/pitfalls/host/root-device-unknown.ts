import { joinAdvice } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const rootDeviceUnknown: Pitfall = {
  id: 'root-device-unknown',
  title: 'The kubelet in a container cannot find the device of its own file system, as on Btrfs',
  sources: [
    'https://github.com/kubernetes-sigs/kind/blob/main/site/content/docs/user/known-issues.md',
    'https://github.com/kubernetes/kubernetes/issues/80633',
  ],
  logSignature: {
    patterns: [/Failed to start ContainerManager.{0,30}failed to get rootfs info/],
    cause: 'The kubelet cannot find the device that holds /var/lib/kubelet.',
    why: 'The kubelet measures free space through the device file, which a container does not have. Btrfs and encrypted disks hide which device it is.',
    fix: ({ distro }) =>
      joinAdvice(
        distro === 'kind' || distro === null
          ? "For kind, add the device to each node's extraMounts, at the same path. For a link under /dev/mapper, add what it points to."
          : 'Pass the device into the container, or keep /var/lib/kubelet on ext4 or XFS.',
        '$ findmnt --target /var/lib -o SOURCE,FSTYPE',
      ),
  },
};
