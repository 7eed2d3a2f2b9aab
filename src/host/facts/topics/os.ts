import type { Facts, OsFamily } from '../../../model/facts.ts';
import { binary, exists, file } from '../../probe.ts';
import { buildRecord, catchUnknown, throwUnknown, toPrintableLine } from '../draft.ts';
import { type ProbeAnswers, splitWords, type Topic } from '../probe-answers.ts';
import { parseAssignments } from './assignments.ts';
import { MAC_VERSION } from './platform.ts';
import { detectContainerManager, isRaspberryPi, isWsl, SPECIAL_HOST_PROBES } from './special-hosts.ts';

type PackageManager = NonNullable<Facts['os']['packageManager']>;

const OS_RELEASE = file('/etc/os-release');
const VENDOR_OS_RELEASE = file('/usr/lib/os-release');
const OSTREE_BOOTED = exists('/run/ostree-booted');
const TRANSACTIONAL_UPDATE = exists('/usr/sbin/transactional-update');
const MANAGER_NAMES = ['apt', 'dnf', 'yum', 'zypper', 'pacman', 'apk'] as const;
const MANAGERS = buildRecord(MANAGER_NAMES, (name) => binary(name === 'apt' ? 'apt-get' : name));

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

function readOsRelease(answers: ProbeAnswers): OsRelease {
  const plist = answers.getOptionalText(MAC_VERSION);
  if (plist !== undefined) {
    const version = /<key>ProductVersion<\/key>\s*<string>([^<]*)/.exec(plist)?.[1] ?? '';
    return new Map(Object.entries({ ID: 'macos', VERSION_ID: version, PRETTY_NAME: `macOS ${version}` }));
  }
  return parseAssignments(
    answers.getOptionalText(OS_RELEASE) ||
      answers.getOptionalText(VENDOR_OS_RELEASE) ||
      answers.requireText(OS_RELEASE),
  );
}

function requireField(release: OsRelease, key: string): string {
  return toPrintableLine(release.get(key) ?? '') || throwUnknown(`The host's os-release has no ${key}.`);
}

/** Converts a known id to lower case, because pitfalls compare those. Any other id, such as `XCP-ng`, is unchanged. */
export function normalizeOsId(id: string): string {
  return FAMILIES.some(([, pattern]) => pattern.test(id.toLowerCase())) ? id.toLowerCase() : id;
}

function detectFamily(release: OsRelease): OsFamily {
  const names = splitWords(`${requireField(release, 'ID')} ${release.get('ID_LIKE') ?? ''}`.toLowerCase());
  return names.map((name) => FAMILIES.find(([, pattern]) => pattern.test(name))?.[0]).find(Boolean) ?? 'other';
}

/** Detects how a system with a read-only `/usr` installs packages. Returns `undefined` for a mutable system. */
function detectImmutableManager(answers: ProbeAnswers): PackageManager | undefined {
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

function detectPackageManager(answers: ProbeAnswers): PackageManager {
  const defaultManager = getDefaultManager(readOsRelease(answers));
  const installed = MANAGER_NAMES.filter((name) => answers.getOptionalText(MANAGERS[name]) !== undefined);
  // The family's default is preferred, because Debian also ships other families' package managers for building images.
  const manager =
    installed.find((name) => name === defaultManager) ?? installed[0] ?? (answers.isLive ? undefined : defaultManager);
  return manager ?? MANAGER_NAMES.find((name) => answers.has(MANAGERS[name])) ?? 'none';
}

export const osTopic: Topic<'os'> = {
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
      id: catchUnknown(() => normalizeOsId(requireField(readOsRelease(answers), 'ID'))),
      versionId: catchUnknown(() => requireField(readOsRelease(answers), 'VERSION_ID')),
      name: catchUnknown(
        () => readOsRelease(answers).get('PRETTY_NAME') || requireField(readOsRelease(answers), 'NAME'),
      ),
      family: catchUnknown(() => detectFamily(readOsRelease(answers))),
      variant: catchUnknown(() => requireField(readOsRelease(answers), 'VARIANT_ID').toLowerCase()),
      immutable: catchUnknown(() => detectImmutableManager(answers) !== undefined),
      packageManager: catchUnknown(() => detectImmutableManager(answers) ?? detectPackageManager(answers)),
      raspberryPi: catchUnknown(() => isRaspberryPi(answers)),
      wsl: catchUnknown(() => isWsl(answers)),
      container: catchUnknown(() => detectContainerManager(answers)),
    },
  }),
};
