/** What the installers of k3s and RKE2 can detect about an operating system. */
export interface System {
  /** The text of /etc/os-release. */
  osRelease: string;
  /** `redhat` stands for /etc/redhat-release. */
  releaseFiles: string[];
  /** Any of yum, dnf, zypper, rpm, rpm-ostree and transactional-update. A system without rpm has apt-get. */
  packageTools: string[];
  selinux: 'enforcing' | 'permissive' | 'absent';
  readOnly: string[];
  /** Folders that are writable mounts of their own. */
  mountPoints: string[];
  /** /usr/local is a link into /var, so it is writable and yet no mount point. */
  hasLocalInVar?: boolean;
  /** Shell commands that finish the set-up. They run while everything is still writable. */
  setUp: string;
}

function describeSystem(
  id: string,
  version: string,
  extraFields: Record<string, string>,
  traits: Partial<System>,
): System {
  const fields = { ID: id, VERSION_ID: version, NAME: id, PRETTY_NAME: `${id} ${version}`, ...extraFields };
  const osRelease = Object.entries(fields).reduce((text, [name, value]) => `${text}${name}="${value}"\n`, '');
  const defaults = { releaseFiles: [], packageTools: [], readOnly: [], mountPoints: [], setUp: '' };
  return { osRelease, selinux: 'absent', ...defaults, ...traits };
}

const RED_HAT: Partial<System> = {
  releaseFiles: ['redhat', 'system'],
  packageTools: ['rpm', 'yum', 'dnf'],
  selinux: 'enforcing',
};
const SUSE = { packageTools: ['rpm', 'zypper'] };
const describeRocky = (version: string) => describeSystem('rocky', version, { ID_LIKE: 'rhel centos fedora' }, RED_HAT);

export const SYSTEMS = {
  'debian-12': describeSystem('debian', '12', {}, {}),
  'ubuntu-24.04': describeSystem('ubuntu', '24.04', { ID_LIKE: 'debian' }, {}),
  'centos-7': describeSystem('centos', '7', { ID_LIKE: 'rhel fedora' }, { ...RED_HAT, packageTools: ['rpm', 'yum'] }),
  'rocky-8': describeRocky('8.10'),
  'rocky-9': describeRocky('9.6'),
  'rocky-10': describeRocky('10.0'),
  'fedora-42': describeSystem('fedora', '42', {}, { ...RED_HAT, releaseFiles: ['redhat', 'fedora', 'system'] }),
  'amazon-2023': describeSystem(
    'amzn',
    '2023',
    { ID_LIKE: 'fedora' },
    { ...RED_HAT, releaseFiles: ['system'], selinux: 'permissive' },
  ),
  'fedora-coreos': describeSystem(
    'fedora',
    '42',
    { VARIANT_ID: 'coreos', OSTREE_VERSION: '42.20250901.3.0' },
    {
      releaseFiles: ['redhat', 'fedora', 'system'],
      packageTools: ['rpm', 'yum', 'dnf', 'rpm-ostree'],
      selinux: 'enforcing',
      readOnly: ['/usr'],
      hasLocalInVar: true,
    },
  ),
  flatcar: describeSystem(
    'flatcar',
    '4230.2.0',
    { ID_LIKE: 'coreos' },
    { selinux: 'permissive', readOnly: ['/usr'], setUp: 'rm /usr/bin/apt-*' },
  ),
  'sles-15': describeSystem('sles', '15.7', { ID_LIKE: 'suse' }, SUSE),
  'sles-16': describeSystem(
    'sles',
    '16.0',
    { ID_LIKE: 'suse', VARIANT_ID: 'server' },
    { ...SUSE, selinux: 'enforcing' },
  ),
  'sle-micro': describeSystem(
    'sl-micro',
    '6.1',
    { ID_LIKE: 'suse' },
    {
      packageTools: ['rpm', 'zypper', 'transactional-update'],
      selinux: 'enforcing',
      readOnly: ['/usr'],
      mountPoints: ['/usr/local'],
    },
  ),
} satisfies Record<string, System>;

/** The script that turns the test machine's own Debian into the system. */
export function writeSystemScript({ releaseFiles, packageTools, selinux, setUp }: System): string {
  const link = (source: string, names: string[], folder: string) =>
    names.map((name) => `ln -sf /lab/stand-ins/rancher/${source} ${folder}/${name}`);
  const selinuxTools = ['getenforce', 'selinuxenabled', 'semodule', 'semanage', 'restorecon'];
  return [
    'mkdir -p /lab/rpm /lab/selinux/modules; touch /lab/staged',
    ...releaseFiles.map((name) => `echo ${name} >/etc/${name}-release`),
    ...packageTools.flatMap((name) =>
      link('rpm-tools', [name], name === 'transactional-update' ? '/usr/sbin' : '/usr/bin'),
    ),
    ...(packageTools.includes('rpm') ? ['rm -f /usr/bin/apt-* /usr/bin/dpkg* /etc/debian_version'] : []),
    ...(packageTools.includes('zypper') ? ['mkdir -p /etc/zypp/repos.d'] : []),
    ...(packageTools.includes('yum') ? ['mkdir -p /etc/yum.repos.d'] : []),
    ...(selinux === 'absent'
      ? []
      : [
          'mkdir -p /usr/share/selinux /etc/selinux; touch /lab/rpm/container-selinux /lab/selinux/modules/container',
          `echo SELINUX=${selinux} >/etc/selinux/config`,
          ...link('selinux-tools', selinuxTools, '/usr/sbin'),
          ...link('selinux-tools', ['chcon'], '/usr/bin'),
        ]),
    setUp,
  ].join('\n');
}
