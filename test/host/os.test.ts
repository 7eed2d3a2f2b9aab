import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { detectFactsFromFiles, type TreeFiles } from './fixtures.ts';

const ROCKY = '# A comment\nNAME=\'Rocky Linux\'\nID="rocky" # why not\n#ID=debian\nVERSION_ID="9.10"\n';

describe('os-release', () => {
  test.for<[string, TreeFiles]>([
    ['quotes and comments', { 'etc/os-release': ROCKY }],
    ['CRLF', { 'etc/os-release': ROCKY.replaceAll('\n', '\r\n') }],
    ['a byte order mark', { 'etc/os-release': '\uFEFFID=rocky\nVERSION_ID=9.10\nNAME=Rocky Linux' }],
    ['UTF-16', { 'etc/os-release': Buffer.from(`\uFEFF${ROCKY}`, 'utf16le') }],
    ['big-endian UTF-16', { 'etc/os-release': Buffer.from(`\uFEFF${ROCKY}`, 'utf16le').swap16() }],
    ['only the copy in /usr/lib', { 'usr/lib/os-release': ROCKY }],
    ['both copies', { 'etc/os-release': ROCKY, 'usr/lib/os-release': 'ID=fedora' }],
  ])('is read with %s', async ([, files]) => {
    expect((await detectFactsFromFiles(files)).os).toMatchObject({
      id: 'rocky',
      versionId: '9.10',
      name: 'Rocky Linux',
      family: 'redhat',
    });
  });

  test('is never expanded', async () => {
    const { os } = await detectFactsFromFiles({ 'etc/os-release': 'ID=x\nPRETTY_NAME="$(id) \\"$HOME\\""' });
    expect(os).toMatchObject({ name: '$(id) "$HOME"', family: 'other', packageManager: null });
  });

  test('without an ID gives no family', async () => {
    const facts = await detectFactsFromFiles({ 'etc/os-release': 'nonsense' });
    expect(facts.os.family).toBeNull();
    expect(facts.unknown['os.family']).toContain('no ID');
  });

  test('and other files bring no control character into the facts', async () => {
    const controlText = fc.string({
      unit: fc.oneof(
        fc.constantFrom('\x1b[31m', '\x07', '\x9b', '\u202e', '\0', '\t', '"'),
        fc.string({ unit: 'binary', maxLength: 1 }),
      ),
    });
    const paths = [
      'proc/sys/kernel/hostname',
      'proc/sys/kernel/arch',
      'proc/sys/kernel/panic',
      'proc/meminfo',
      'proc/swaps',
      'proc/net/route',
      'proc/net/tcp',
      'run/systemd/container',
      'sys/fs/cgroup/cgroup.controllers',
    ];
    const property = fc.asyncProperty(controlText, async (text) => {
      const files = Object.fromEntries(paths.map((path) => [path, text]));
      const facts = await detectFactsFromFiles({ ...files, 'etc/os-release': `ID=a${text}\nNAME=${text}` });
      JSON.stringify(facts, (_, value) => {
        if (typeof value === 'string') expect(value).not.toMatch(/[\p{Cc}\p{Cf}]/u);
        return value;
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

const release = (text: string): TreeFiles => ({ 'etc/os-release': text.replaceAll(' ', '\n') });
const DEBIAN = release('ID=debian');
const TRANSACTIONAL = { family: 'suse', immutable: true, packageManager: 'transactional-update' };

test.for<[string, TreeFiles, object]>([
  ['Flatcar', release('ID=flatcar ID_LIKE=coreos'), { family: 'flatcar', immutable: true, packageManager: 'none' }],
  [
    'Silverblue',
    { ...release('ID=fedora'), 'run/ostree-booted': '' },
    { immutable: true, packageManager: 'rpm-ostree' },
  ],
  ['SLE Micro 5', release('ID=sle-micro'), TRANSACTIONAL],
  ['SL Micro 6.2', release('ID=sles VARIANT_ID=transactional'), TRANSACTIONAL],
  ['a transactional Leap', { ...release('ID=opensuse-leap'), 'usr/sbin/transactional-update': '' }, TRANSACTIONAL],
  ['SLES 16', release('ID=sles VERSION_ID=16.0'), { immutable: false, packageManager: 'zypper' }],
  ['CentOS 7', release('ID=centos VERSION_ID=7'), { packageManager: 'yum' }],
  ['Amazon Linux 2023', release('ID=amzn VERSION_ID=2023'), { packageManager: 'dnf' }],
  ['Debian with dnf beside apt', { ...DEBIAN, 'usr/bin/dnf': '', 'usr/bin/apt-get': '' }, { packageManager: 'apt' }],
  ['a Raspberry Pi', { ...DEBIAN, 'proc/device-tree/model': 'Raspberry Pi 4 Model B\0' }, { raspberryPi: true }],
  ['a Pi by its CPU', { ...DEBIAN, 'proc/cpuinfo': 'Model\t: Raspberry Pi 5\n' }, { raspberryPi: true }],
  ['another board', { ...DEBIAN, 'proc/device-tree/model': 'Pine64\0' }, { raspberryPi: false }],
  [
    'WSL 2',
    { 'proc/sys/kernel/osrelease': '5.15.153.1-microsoft-standard-WSL2', 'run/systemd/container': 'wsl' },
    { wsl: true, container: 'none' },
  ],
  ['WSL 1', { 'proc/sys/kernel/osrelease': '4.4.0-19041-Microsoft' }, { wsl: true }],
  ['LXC', { 'run/systemd/container': 'lxc\n' }, { container: 'lxc' }],
  ['a Docker container', { '.dockerenv': '' }, { container: 'docker' }],
  ['a Podman container', { 'run/.containerenv': '' }, { container: 'podman' }],
  ['an OpenVZ container', { 'proc/vz/': '' }, { container: 'openvz' }],
  ['an OpenVZ host', { 'proc/vz/': '', 'proc/bc/': '' }, { container: 'none' }],
])('recognises %s', async ([, files, expected]) => {
  expect((await detectFactsFromFiles(files)).os).toMatchObject(expected);
});

test.for<[TreeFiles, string | null]>([
  [{ 'proc/sys/kernel/arch': 'aarch64\n' }, 'arm64'],
  [{ 'proc/sys/kernel/arch': 'armv7l\n' }, 'arm'],
  [{ 'proc/sys/kernel/arch': 'riscv64\n' }, 'riscv64'],
  [{ 'proc/sys/kernel/osrelease': '4.18.0-553.el8_10.x86_64\n' }, 'amd64'],
  [{ 'proc/sys/kernel/osrelease': '5.15.0-91-generic\n' }, null],
])('%j is the architecture %s', async ([files, arch]) => {
  expect((await detectFactsFromFiles(files)).arch).toBe(arch);
});
