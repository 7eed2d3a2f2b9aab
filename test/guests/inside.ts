import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { shellLine } from '../../src/model/command.ts';
import { setup as installPrograms } from '../lab/install.ts';
import { CACHE, MINORS } from '../lab/programs.ts';
import { BOOTS, startGuest } from './guest.ts';
import { setup as buildImage } from './image.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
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

/** Lab hosts copy the guest's root, and must not find these there. */
const PREPARE = `dpkg --purge --force-depends containerd runc firewalld ufw auditd selinux-policy-default policycoreutils selinux-utils >/dev/null 2>&1
rm -rf /srv/packages /etc/selinux /etc/cni /var/lib/containerd /opt/containerd
mkdir /usr/src/lab; tar -xf /dev/vdb -C /usr/src/lab`;

const ENVIRONMENT = [
  'PATH=/usr/src/lab/bin:/usr/src/lab/checkout/node_modules/.bin:/usr/sbin:/usr/bin',
  'LANG=C.UTF-8',
  'KUBEUSHER_LAB=required',
  'KUBEUSHER_LAB_HOSTS=yes',
  'KUBEUSHER_LAB_CACHE=/usr/src/lab/cache',
  ...['KUBEUSHER_LAB_SHOW', 'NO_COLOR'].flatMap((name) => (process.env[name] ? [`${name}=${process.env[name]}`] : [])),
];

/** An archive of the checkout, Node and the lab's programs. The guest reads it as a disk, which is quicker than ssh. */
async function pack(dir: string) {
  const links = [
    ['checkout', CHECKOUT],
    ['bin/node', realpathSync(process.execPath)],
    ...Object.entries(PROGRAMS).flatMap(([folder, names]) =>
      names.map((name) => [`cache/${folder}/bin/${name}`, realpathSync(join(CACHE, folder, 'bin', name))]),
    ),
  ];
  for (const [name, target] of links) {
    mkdirSync(join(dir, name, '..'), { recursive: true });
    symlinkSync(target, join(dir, name));
  }
  await execa('tar', ['-cf', 'disk.tar', '--exclude=.git', 'checkout/.'], { cwd: dir });
  await execa('tar', ['-rf', 'disk.tar', '--dereference', 'bin', 'cache'], { cwd: dir });
  return join(dir, 'disk.tar');
}

/** Runs a command in a copy of the checkout in a guest, where lab hosts may start. Gives its exit code. */
export async function runInside(command: string[]) {
  await buildImage();
  installPrograms();
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-inside-'));
  const guest = await pack(dir)
    .then((disk) => startGuest(BOOTS.neither, disk))
    // QEMU has it open.
    .finally(() => rmSync(dir, { recursive: true }));
  try {
    await guest.run(PREPARE);
    const script = `cd /usr/src/lab/checkout && exec ${shellLine(['env', ...ENVIRONMENT, ...command])} 1>&2`;
    const { exitCode } = await guest.beside(['ssh', '-o', 'BatchMode=yes', 'root@node1', script], { isShown: true });
    return exitCode ?? 1;
  } finally {
    await guest.stop();
  }
}
