import type { Facts, OsFamily } from '../../../model/facts.ts';
import { exists, file, program } from '../../probe.ts';
import { type Answers, type Topic, wordsOf } from '../answers.ts';
import { attempt, keyed, printable, unknown } from '../draft.ts';
import { parseAssignments } from './assignments.ts';
import { MAC_VERSION } from './platform.ts';
import { containerManager, isRaspberryPi, isWsl, SPECIAL_HOST_PROBES } from './special-hosts.ts';

type PackageManager = NonNullable<Facts['os']['packageManager']>;

const OS_RELEASE = file('/etc/os-release');
const VENDOR_OS_RELEASE = file('/usr/lib/os-release');
const OSTREE_BOOTED = exists('/run/ostree-booted');
const TRANSACTIONAL_UPDATE = exists('/usr/sbin/transactional-update');
const MANAGER_NAMES = ['apt', 'dnf', 'yum', 'zypper', 'pacman', 'apk'] as const;
const MANAGERS = keyed(MANAGER_NAMES, (name) => program(name === 'apt' ? 'apt-get' : name));

/** These patterns are matched against `ID`, and then against each word of `ID_LIKE`. */
const FAMILIES: [OsFamily, RegExp][] = [
  ['debian', /^(debian|ubuntu|raspbian)$/],
  ['redhat', /^(rhel|fedora|centos|rocky|almalinux|ol|amzn|rhcos)$/],
  ['suse', /^(suse|opensuse|sles|sled|sle-|sl-micro)/],
  ['arch', /^(arch|archarm|archlinux|manjaro|cachyos)$/],
  ['alpine', /^alpine$/],
  ['flatcar', /^(flatcar|coreos)$/],
  ['macos', /^macos$/],
];

const FAMILY_MANAGERS: Partial<Record<OsFamily, keyof typeof MANAGERS>> = {
  debian: 'apt',
  redhat: 'dnf',
  suse: 'zypper',
  arch: 'pacman',
  alpine: 'apk',
};

const TRANSACTIONAL_IDS = /^(sle?-micro|(open)?suse-microos|opensuse-(leap-micro|aeon|kalpa))/;
const NO_PACKAGE_MANAGER_IDS = /^(flatcar|coreos|cos|bottlerocket|talos|steamos|nixos|macos)$/;

type OsRelease = ReadonlyMap<string, string>;

function readOsRelease(answers: Answers): OsRelease {
  const plist = answers.peek(MAC_VERSION);
  if (plist !== undefined) {
    const version = /<key>ProductVersion<\/key>\s*<string>([^<]*)/.exec(plist)?.[1] ?? '';
    return new Map(Object.entries({ ID: 'macos', VERSION_ID: version, PRETTY_NAME: `macOS ${version}` }));
  }
  return parseAssignments(answers.peek(OS_RELEASE) || answers.peek(VENDOR_OS_RELEASE) || answers.need(OS_RELEASE));
}

function requireField(release: OsRelease, key: string): string {
  return printable(release.get(key) ?? '') || unknown(`The host's os-release has no ${key}.`);
}

/** Converts a known id to lower case, because pitfalls compare those. Any other id, such as `XCP-ng`, is unchanged. */
export function usualId(id: string): string {
  return FAMILIES.some(([, pattern]) => pattern.test(id.toLowerCase())) ? id.toLowerCase() : id;
}

function detectFamily(release: OsRelease): OsFamily {
  const names = wordsOf(`${requireField(release, 'ID')} ${release.get('ID_LIKE') ?? ''}`.toLowerCase());
  return names.map((name) => FAMILIES.find(([, pattern]) => pattern.test(name))?.[0]).find(Boolean) ?? 'other';
}

/** Detects how a system with a read-only `/usr` installs packages. Returns `undefined` for a mutable system. */
function detectImmutableManager(answers: Answers): PackageManager | undefined {
  const release = readOsRelease(answers);
  const id = requireField(release, 'ID').toLowerCase();
  const variant = release.get('VARIANT_ID')?.toLowerCase();
  if (NO_PACKAGE_MANAGER_IDS.test(id)) return 'none';
  if (release.get('OSTREE_VERSION') || variant === 'coreos' || answers.has(OSTREE_BOOTED)) return 'rpm-ostree';
  const isTransactional =
    TRANSACTIONAL_IDS.test(id) || variant === 'transactional' || answers.has(TRANSACTIONAL_UPDATE);
  return isTransactional ? 'transactional-update' : undefined;
}

function getDefaultManager(release: OsRelease): keyof typeof MANAGERS | undefined {
  const manager = FAMILY_MANAGERS[detectFamily(release)];
  const major = Number.parseInt(release.get('VERSION_ID') ?? '', 10);
  return manager === 'dnf' && major < (release.get('ID')?.toLowerCase() === 'amzn' ? 2022 : 8) ? 'yum' : manager;
}

function detectPackageManager(answers: Answers): PackageManager {
  const defaultManager = getDefaultManager(readOsRelease(answers));
  const installed = MANAGER_NAMES.filter((name) => answers.peek(MANAGERS[name]) !== undefined);
  // The family's default is preferred, because Debian also ships other families' package managers for building images.
  const manager =
    installed.find((name) => name === defaultManager) ?? installed[0] ?? (answers.live ? undefined : defaultManager);
  return manager ?? MANAGER_NAMES.find((name) => answers.has(MANAGERS[name])) ?? 'none';
}

export const os: Topic<'os'> = {
  probes: [
    OS_RELEASE,
    VENDOR_OS_RELEASE,
    OSTREE_BOOTED,
    TRANSACTIONAL_UPDATE,
    ...Object.values(MANAGERS),
    ...SPECIAL_HOST_PROBES,
  ],
  interpret: (answers) => ({
    os: {
      id: attempt(() => usualId(requireField(readOsRelease(answers), 'ID'))),
      versionId: attempt(() => requireField(readOsRelease(answers), 'VERSION_ID')),
      name: attempt(() => readOsRelease(answers).get('PRETTY_NAME') || requireField(readOsRelease(answers), 'NAME')),
      family: attempt(() => detectFamily(readOsRelease(answers))),
      variant: attempt(() => requireField(readOsRelease(answers), 'VARIANT_ID').toLowerCase()),
      immutable: attempt(() => detectImmutableManager(answers) !== undefined),
      packageManager: attempt(() => detectImmutableManager(answers) ?? detectPackageManager(answers)),
      raspberryPi: attempt(() => isRaspberryPi(answers)),
      wsl: attempt(() => isWsl(answers)),
      container: attempt(() => containerManager(answers)),
    },
  }),
};
