import type { Pitfall } from '../pitfall.ts';

export const dataFolderNoexec: Pitfall = {
  id: 'data-folder-noexec',
  title: 'k3s or RKE2 cannot execute the binaries that it unpacks under /var',
  sources: ['https://github.com/k3s-io/k3s/issues/6474', 'https://github.com/k3s-io/k3s/issues/7501'],
  logSignature: {
    patterns: [
      /exec \/var\/lib\/rancher\/\w{3,4}\/(data\/[\w.-]{1,100}\/)?bin\/[\w-]{1,30}( failed)?: permission denied/,
    ],
    cause: 'The binaries under /var/lib/rancher cannot be executed.',
    why: 'Hardening guides mount /var with noexec, and k3s and RKE2 unpack their binaries there.',
    fix: 'If findmnt shows noexec, give /var/lib/rancher its own mount, and add that mount to /etc/fstab. The rest of /var stays as it is.\n$ findmnt --target /var/lib/rancher\n$ sudo mount --bind /var/lib/rancher /var/lib/rancher\n$ sudo mount -o remount,bind,exec /var/lib/rancher',
    follows: ['selinux-policy-rpm-missing'],
  },
};
