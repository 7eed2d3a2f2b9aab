import type { Facts, OsFamily } from '../../model/facts.ts';

/** The settings of a fresh install. An omitted setting has no typical value, unless its comment gives a default. */
export interface SystemDefaults {
  id: string;
  family: OsFamily;
  packageManager: NonNullable<Facts['os']['packageManager']>;
  variant?: string;
  immutable?: true;
  raspberryPi?: true;
  /** Defaults to systemd. */
  init?: 'openrc' | 'launchd';
  selinux: NonNullable<Facts['selinux']['mode']>;
  apparmor: boolean;
  /** By default, `apparmor_parser` is installed if and only if AppArmor is enabled. */
  parser?: 'varies';
  cgroups?: 1 | 2;
  firewall?: NonNullable<Facts['firewall']>;
}

export interface TypicalSystem {
  label: string;
  aliases?: readonly string[];
  /** The oldest and the newest major version that the defaults apply to. */
  majors: readonly [oldest: number, newest: number];
  /** The version to assume if only the name is given. Systems with rolling or frequent releases have none. */
  newest?: string;
  getDefaults(major: number, minor: number): SystemDefaults;
}

const cgroupsV2If = (condition: boolean): 1 | 2 => (condition ? 2 : 1);
const DEBIAN = { family: 'debian', packageManager: 'apt', selinux: 'disabled', firewall: 'none' } as const;
const REDHAT = { family: 'redhat', packageManager: 'dnf', selinux: 'enforcing', apparmor: false } as const;
const NO_SECURITY_MODULE = { selinux: 'disabled', apparmor: false } as const;

function defineEnterpriseLinux(id: string, label: string, oldest: number, aliases: string[]): TypicalSystem {
  return {
    label,
    aliases,
    majors: [oldest, 10],
    newest: '10',
    getDefaults: (major) => ({
      ...REDHAT,
      id,
      packageManager: major < 8 ? 'yum' : 'dnf',
      cgroups: cgroupsV2If(major >= 9),
      firewall: 'firewalld',
    }),
  };
}

function defineSuse(id: string, label: string, oldest: number, aliases: string[]): TypicalSystem {
  return {
    label,
    aliases,
    majors: [oldest, 16],
    newest: '16.0',
    getDefaults: (major, minor) => ({
      id,
      family: 'suse',
      packageManager: 'zypper',
      selinux: major >= 16 ? 'enforcing' : 'disabled',
      apparmor: major < 16,
      // Minimal and cloud images boot with AppArmor on and lack its parser.
      ...(major < 16 && { parser: 'varies' }),
      cgroups: cgroupsV2If(major >= 16 || (major === 15 && minor >= 6)),
      ...(major >= 15 && { firewall: 'firewalld' }),
    }),
  };
}

function getMicroIdentity(major: number, minor: number): Pick<SystemDefaults, 'id' | 'variant'> {
  if (major === 5) return { id: minor <= 1 ? 'suse-microos' : 'sle-micro' };
  return minor <= 1 ? { id: 'sl-micro' } : { id: 'sles', variant: 'transactional' };
}

export const TYPICAL_SYSTEMS: Readonly<Record<string, TypicalSystem>> = {
  ubuntu: {
    label: 'Ubuntu',
    majors: [16, 26],
    newest: '26.04',
    getDefaults: (year, month) => ({
      ...DEBIAN,
      id: 'ubuntu',
      apparmor: true,
      cgroups: cgroupsV2If(year * 100 + month >= 2110),
    }),
  },
  debian: {
    label: 'Debian',
    majors: [9, 13],
    newest: '13',
    getDefaults: (major) => ({ ...DEBIAN, id: 'debian', apparmor: major >= 10, cgroups: cgroupsV2If(major >= 11) }),
  },
  rocky: defineEnterpriseLinux('rocky', 'Rocky Linux', 8, ['rocky-linux', 'rockylinux']),
  rhel: defineEnterpriseLinux('rhel', 'Red Hat Enterprise Linux', 7, ['redhat', 'red-hat']),
  almalinux: defineEnterpriseLinux('almalinux', 'AlmaLinux', 8, ['alma', 'alma-linux']),
  centos: defineEnterpriseLinux('centos', 'CentOS', 7, ['centos-stream']),
  'oracle-linux': defineEnterpriseLinux('ol', 'Oracle Linux', 7, ['oracle', 'ol']),
  fedora: {
    label: 'Fedora',
    majors: [28, Infinity],
    getDefaults: (major) => ({ ...REDHAT, id: 'fedora', cgroups: cgroupsV2If(major >= 31), firewall: 'firewalld' }),
  },
  'fedora-coreos': {
    label: 'Fedora CoreOS',
    aliases: ['fcos', 'coreos'],
    majors: [31, Infinity],
    getDefaults: (major) => ({
      ...REDHAT,
      id: 'fedora',
      variant: 'coreos',
      immutable: true,
      packageManager: 'rpm-ostree',
      cgroups: cgroupsV2If(major >= 34),
      firewall: 'none',
    }),
  },
  flatcar: {
    label: 'Flatcar Container Linux',
    majors: [1000, Infinity],
    getDefaults: (major) => ({
      id: 'flatcar',
      family: 'flatcar',
      immutable: true,
      packageManager: 'none',
      selinux: 'permissive',
      apparmor: false,
      cgroups: cgroupsV2If(major >= 2969),
      firewall: 'none',
    }),
  },
  sles: defineSuse('sles', 'SUSE Linux Enterprise Server', 12, ['suse']),
  'opensuse-leap': defineSuse('opensuse-leap', 'openSUSE Leap', 15, ['opensuse', 'leap']),
  'sle-micro': {
    label: 'SUSE Linux Micro',
    aliases: ['sl-micro', 'suse-microos'],
    majors: [5, 6],
    newest: '6.2',
    getDefaults: (major, minor) => ({
      ...getMicroIdentity(major, minor),
      family: 'suse',
      immutable: true,
      packageManager: 'transactional-update',
      selinux: 'enforcing',
      apparmor: false,
      cgroups: cgroupsV2If(major >= 6),
    }),
  },
  'amazon-linux': {
    label: 'Amazon Linux',
    aliases: ['amazon', 'amazonlinux', 'amzn', 'al'],
    majors: [2, 2023],
    newest: '2023',
    getDefaults: (major) => ({
      ...REDHAT,
      id: 'amzn',
      ...(major < 2022 ? { packageManager: 'yum', selinux: 'disabled' } : { selinux: 'permissive' }),
      cgroups: cgroupsV2If(major >= 2022),
      firewall: 'none',
    }),
  },
  alpine: {
    label: 'Alpine Linux',
    aliases: ['alpine-linux'],
    majors: [3, 3],
    getDefaults: (_, minor) => ({
      ...NO_SECURITY_MODULE,
      id: 'alpine',
      family: 'alpine',
      packageManager: 'apk',
      init: 'openrc',
      cgroups: cgroupsV2If(minor >= 19),
      firewall: 'none',
    }),
  },
  arch: {
    label: 'Arch Linux',
    aliases: ['arch-linux', 'archlinux'],
    majors: [Infinity, Infinity],
    getDefaults: () => ({
      ...NO_SECURITY_MODULE,
      id: 'arch',
      family: 'arch',
      packageManager: 'pacman',
      cgroups: 2,
      firewall: 'none',
    }),
  },
  'raspberry-pi-os': {
    label: 'Raspberry Pi OS',
    aliases: ['raspberry-pi', 'raspbian', 'raspios'],
    majors: [10, 13],
    newest: '13',
    getDefaults: (major) => ({
      ...DEBIAN,
      id: 'debian',
      raspberryPi: true,
      apparmor: false,
      parser: 'varies',
      cgroups: cgroupsV2If(major >= 11),
    }),
  },
  macos: {
    label: 'macOS',
    aliases: ['mac', 'mac-os', 'darwin', 'osx'],
    majors: [10, Infinity],
    getDefaults: () => ({
      ...NO_SECURITY_MODULE,
      id: 'macos',
      family: 'macos',
      immutable: true,
      packageManager: 'none',
      init: 'launchd',
    }),
  },
};
