import type { Distro, DistroService } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import { RANCHER_PATHS } from '../../distros/rancher/paths.ts';
import type { OsFamily } from '../../model/facts.ts';
import type { FixContext } from '../pitfall.ts';

/** The lines of a fix. Items that are `false` or `undefined` are left out. */
export type Advice = string | false | undefined | readonly Advice[];

export function joinAdvice(...parts: Advice[]): string {
  return parts
    .map((part) => (typeof part === 'object' ? joinAdvice(...part) : part))
    .filter(Boolean)
    .join('\n');
}

/** Returns `undefined` if the log does not show the distribution. The fix must then be right for all of them. */
export function findDistro({ distro }: FixContext): Distro | undefined {
  return distro === null ? undefined : DISTROS[distro];
}

/** Returns the units and paths of k3s or RKE2. */
export function findService(context: FixContext): DistroService | undefined {
  return findDistro(context)?.paths.service;
}

function referToExplain(difference: string, command: string): Advice {
  return [`The commands differ by ${difference}. To see them:`, `$ ${command}`];
}

interface ByDistro {
  kubeadm?: Advice;
  rancher?: (service: DistroService) => Advice;
  kind?: Advice;
  rke?: Advice;
}

/** Picks the advice for the distribution. If that is not known, it returns the advice for each one under its name. */
export function pickByDistro(context: FixContext, { rancher, ...others }: ByDistro): Advice {
  const { distro } = context;
  const service = findService(context);
  if (service) return rancher?.(service);
  if (distro !== null && distro !== 'existing') return new Map(Object.entries(others)).get(distro);
  if (context.explainCommand !== undefined) return referToExplain('distribution', context.explainCommand);
  return [
    others.kubeadm && ['With kubeadm:', others.kubeadm],
    rancher && [
      'With k3s (RKE2 has rke2 in its paths, and the units rke2-server and rke2-agent):',
      rancher(RANCHER_PATHS.k3s.service),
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

/** Picks the advice for the OS family, or else `other`. If the family is not known, it returns the three common ones. */
export function pickByFamily({ family, explainCommand }: FixContext, cases: Partial<Record<OsFamily, Advice>>): Advice {
  if (family !== null) return cases[family] ?? cases.other;
  if (explainCommand !== undefined) return referToExplain('OS', explainCommand);
  return (['debian', 'redhat', 'suse'] as const).map(
    (name) => cases[name] && [`On ${FAMILY_NAMES[name]}:`, cases[name]],
  );
}

export function formatServiceRestart({ role }: FixContext, { units }: DistroService): Advice {
  return [
    `Then restart the service${role === undefined ? ` (on a worker, ${units.worker})` : ''}:`,
    `$ sudo systemctl restart ${units[role ?? 'control-plane']}`,
  ];
}

/** Returns the commands that set these sysctls now and at every boot. */
export function formatSysctlCommands(name: string, settings: Record<string, string>): Advice {
  const lines = Object.entries(settings).map(([key, value]) => `'${key} = ${value}'`);
  return [`$ printf '%s\\n' ${lines.join(' ')} | sudo tee /etc/sysctl.d/99-${name}.conf`, '$ sudo sysctl --system'];
}

export function formatKernelArgsAdvice(context: FixContext, kernelArgs: string): Advice {
  const edit = `Add ${kernelArgs} to GRUB_CMDLINE_LINUX in /etc/default/grub, then:`;
  return pickByFamily(context, {
    debian: [edit, '$ sudo update-grub && sudo reboot'],
    redhat: `$ sudo grubby --update-kernel=ALL --args='${kernelArgs}' && sudo reboot`,
    suse: [edit, '$ sudo grub2-mkconfig -o /boot/grub2/grub.cfg && sudo reboot'],
    other: `Add ${kernelArgs} to the kernel's command line, and reboot.`,
  });
}

/** Uses semanage instead of chcon, so that the label survives a relabelling of the disk. */
export function formatRelabelCommands(folder: string): Advice {
  return [
    `$ sudo mkdir -p ${folder}`,
    `$ sudo semanage fcontext -a -t container_file_t '${folder}(/.*)?'`,
    `$ sudo restorecon -RF ${folder}`,
  ];
}
