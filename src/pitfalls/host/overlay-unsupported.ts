import { findService } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const overlayUnsupported: Pitfall = {
  id: 'overlay-unsupported',
  title: "The file system of the runtime's data directory does not support overlayfs",
  sources: [
    'https://github.com/k3s-io/k3s/issues/3266',
    'https://github.com/k3s-io/k3s/issues/2755',
    'https://github.com/containerd/containerd/blob/main/plugins/snapshots/overlay/overlay.go',
  ],
  logSignature: {
    patterns: [
      /"overlayfs" snapshotter cannot be enabled for/,
      /overlayfs does not support d_type/,
      /failed to mount rootfs component.{0,20}overlay.{0,1500}: invalid argument/,
    ],
    cause: 'containerd cannot use overlayfs on the file system that holds its data.',
    why: 'overlayfs does not work on NFS, on another overlay, on older ZFS, or on XFS that was made with ftype=0.',
    fix: (context) => {
      const service = findService(context);
      const folder = service
        ? '/var/lib/rancher'
        : context.distro === 'kind'
          ? '/var/lib/docker'
          : '/var/lib/containerd';
      const slower = service
        ? `set snapshotter: native in ${service.configFile}`
        : context.distro === 'kind'
          ? 'set KIND_EXPERIMENTAL_CONTAINERD_SNAPSHOTTER=native'
          : "use containerd's native snapshotter";
      return `Mount ext4 or XFS at ${folder}. Or ${slower}, which takes far more space. Show the current file system:\n$ findmnt --target ${folder}`;
    },
    follows: ['kernel-modules-missing'],
  },
};
