import type { OsFamily } from '../model/facts.ts';
import type { FixContext } from './pitfall.ts';

/** Lines of a fix. What is `false` or `undefined` is left out. */
export type Advice = string | false | undefined | readonly Advice[];

export function advice(...parts: Advice[]): string {
  return parts
    .map((part) => (typeof part === 'object' ? advice(...part) : part))
    .filter(Boolean)
    .join('\n');
}

/** What k3s and RKE2 call the same things. */
export interface Rancher {
  name: 'k3s' | 'rke2';
  config: string;
  server: string;
  agent: string;
}

export const RANCHERS = {
  k3s: { name: 'k3s', config: '/etc/rancher/k3s/config.yaml', server: 'k3s', agent: 'k3s-agent' },
  rke2: { name: 'rke2', config: '/etc/rancher/rke2/config.yaml', server: 'rke2-server', agent: 'rke2-agent' },
} as const;

interface ByDistro {
  kubeadm?: Advice;
  rancher?: (names: Rancher) => Advice;
  kind?: Advice;
  rke?: Advice;
}

/** That of the scene's distribution. Where it is not known, all, each under its name. */
export function byDistro({ distro }: FixContext, { rancher, ...others }: ByDistro): Advice {
  if (distro === 'k3s' || distro === 'rke2') return rancher?.(RANCHERS[distro]);
  if (distro !== null && distro !== 'existing') return others[distro];
  return [
    others.kubeadm && ['With kubeadm:', others.kubeadm],
    rancher && [
      'With k3s (RKE2 has rke2 in its paths, and the units rke2-server and rke2-agent):',
      rancher(RANCHERS.k3s),
    ],
    others.kind && ['With kind:', others.kind],
    others.rke && ['With RKE:', others.rke],
  ];
}

const FAMILY_NAMES: Record<OsFamily, string> = {
  debian: 'Debian and Ubuntu',
  redhat: 'RHEL and Fedora',
  suse: 'SUSE',
  arch: 'Arch',
  alpine: 'Alpine',
  flatcar: 'Flatcar',
  macos: 'macOS',
  other: 'other systems',
};

/** That of the scene's system, or else `other`. Where it is not known, those of the three common ones. */
export function byFamily({ family }: FixContext, cases: Partial<Record<OsFamily, Advice>>): Advice {
  if (family !== null) return cases[family] ?? cases.other;
  return (['debian', 'redhat', 'suse'] as const).map((one) => cases[one] && [`On ${FAMILY_NAMES[one]}:`, cases[one]]);
}

export function restart({ server, agent }: Rancher): Advice {
  return [`Then restart the service (on a worker, ${agent}):`, `$ sudo systemctl restart ${server}`];
}

/** For now and for every boot. */
export function setSysctls(name: string, settings: Record<string, string>): Advice {
  const lines = Object.entries(settings).map(([key, value]) => `'${key} = ${value}'`);
  return [`$ printf '%s\\n' ${lines.join(' ')} | sudo tee /etc/sysctl.d/99-${name}.conf`, '$ sudo sysctl --system'];
}

export function bootWith(scene: FixContext, words: string): Advice {
  const edit = `Add ${words} to GRUB_CMDLINE_LINUX in /etc/default/grub, then:`;
  return byFamily(scene, {
    debian: [edit, '$ sudo update-grub && sudo reboot'],
    redhat: `$ sudo grubby --update-kernel=ALL --args='${words}' && sudo reboot`,
    suse: [edit, '$ sudo grub2-mkconfig -o /boot/grub2/grub.cfg && sudo reboot'],
    other: `Add ${words} to the kernel's command line, and reboot.`,
  });
}

/** So that the label also outlasts a relabelling of the disk. */
export function labelForContainers(folder: string): Advice {
  return [
    `$ sudo mkdir -p ${folder}`,
    `$ sudo semanage fcontext -a -t container_file_t '${folder}(/.*)?'`,
    `$ sudo restorecon -RF ${folder}`,
  ];
}
