import { findService } from '../helpers/advice.ts';
import type { Pitfall } from '../pitfall.ts';

export const overlayUnsupported: Pitfall = {
  id: 'overlay-unsupported',
  title: "The file system under the runtime's folder cannot carry overlayfs",
  sources: [
    'https://github.com/k3s-io/k3s/issues/3266',
    'https://github.com/k3s-io/k3s/issues/2755',
    'https://github.com/containerd/containerd/blob/main/plugins/snapshots/overlay/overlay.go',
  ],
  signs: {
    patterns: [
      /"overlayfs" snapshotter cannot be enabled for/,
      /overlayfs does not support d_type/,
      /failed to mount rootfs component.{0,20}overlay.{0,1500}: invalid argument/,
    ],
    cause: 'containerd cannot stack images on the file system that holds its data.',
    why: 'overlayfs does not work on NFS, on another overlay, on older ZFS, or on XFS that was made with ftype=0.',
    fix: (scene) => {
      const service = findService(scene);
      const folder = service ? '/var/lib/rancher' : scene.distro === 'kind' ? '/var/lib/docker' : '/var/lib/containerd';
      const slower = service
        ? `set snapshotter: native in ${service.configFile}`
        : scene.distro === 'kind'
          ? 'set KIND_EXPERIMENTAL_CONTAINERD_SNAPSHOTTER=native'
          : "use containerd's snapshotter native";
      return `Mount ext4 or XFS at ${folder}. Or ${slower}, which takes far more space. Now it is on:\n$ findmnt --target ${folder}`;
    },
    follows: ['kernel-modules-missing'],
  },
};
