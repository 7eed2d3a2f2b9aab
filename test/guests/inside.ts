import { join } from 'node:path';
import { formatShellLine } from '../../src/model/command.ts';
import { setup as installPrograms } from '../lab/install.ts';
import { CACHE, MINORS } from '../lab/programs.ts';
import { LAB, startGuestWithCheckout } from './checkout.ts';
import { KERNEL_ARGS } from './guest.ts';
import { setup as buildImage } from './image.ts';

const PROGRAMS = {
  [MINORS[34]]: [
    'etcd',
    'etcdctl',
    'kubectl',
    'kubeadm',
    'kube-apiserver',
    'kube-controller-manager',
    'kube-scheduler',
  ],
  tools: ['helm'],
};

/** Lab hosts copy the guest's root, and must not inherit these packages and folders. */
const PREPARE = `dpkg --purge --force-depends containerd runc firewalld ufw auditd selinux-policy-default policycoreutils selinux-utils >/dev/null 2>&1
rm -rf /srv/packages /srv/kind /etc/selinux /etc/cni /var/lib/containerd /opt/containerd`;

const ENVIRONMENT = [
  `PATH=${LAB}/bin:${LAB}/checkout/node_modules/.bin:/usr/sbin:/usr/bin`,
  'LANG=C.UTF-8',
  'KUBEUSHER_LAB=required',
  'KUBEUSHER_LAB_HOSTS=yes',
  `KUBEUSHER_LAB_CACHE=${LAB}/cache`,
  ...['KUBEUSHER_LAB_SHOW', 'NO_COLOR'].flatMap((name) => (process.env[name] ? [`${name}=${process.env[name]}`] : [])),
];

/** Runs a command in a copy of the checkout in a guest, where lab hosts may start. Returns its exit code. */
export async function runInside(command: string[]) {
  await buildImage();
  installPrograms();
  const paths = Object.entries(PROGRAMS).flatMap(([folder, names]) => names.map((name) => `${folder}/bin/${name}`));
  const programs = Object.fromEntries(paths.map((path) => [`cache/${path}`, join(CACHE, path)]));
  const guest = await startGuestWithCheckout(KERNEL_ARGS.neither, programs);
  try {
    await guest.run(PREPARE);
    const script = `cd ${LAB}/checkout && exec ${formatShellLine(['env', ...ENVIRONMENT, ...command])} 1>&2`;
    const { exitCode } = await guest.runOnWorkstation(['ssh', '-o', 'BatchMode=yes', 'root@node1', script], {
      isShown: true,
    });
    return exitCode ?? 1;
  } finally {
    await guest.stop();
  }
}
