import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { CONTAINERD_ARCHIVE } from '../../src/catalog/containerd.ts';
import { makeTempDir } from './folders.ts';
import { buildValidPlan, FIRST_NODE_DIR, type TestSpec } from './plans.ts';

const SHELL_TOOLS =
  'sh awk cat chmod cp cut env grep gzip install ls mkdir mv rm rmdir sed sha256sum tac tar tee touch';
// The tools after gpgv are for apt-key, through which apt calls gpgv.
const APT_TOOLS =
  'apt-get apt-mark apt-config dpkg dpkg-deb dpkg-query dpkg-split gpgv base64 cmp comm diff dirname find head id mktemp readlink sort tr wc xargs';
const NOBODY = 65534;

export function findSystemBinary(name: string) {
  const path = ['/usr/bin', '/bin'].map((folder) => join(folder, name)).find(existsSync);
  if (path === undefined) throw new Error(`${name} is not installed`);
  return path;
}

export const buildVersionScript = (version: string) =>
  `#!/bin/sh\necho containerd example.com/containerd ${version} 0abc\n`;

/**
 * Creates a folder that acts as a host's root. The generated install script runs with its paths moved there, and never
 * as root, so that it cannot change this machine. curl and the package manager download from its subfolder `web`.
 */
export function makePackageHost(osRelease: string, manager: 'apt' | 'dnf') {
  const root = makeTempDir({});
  const at = (path: string) => join(root, path);
  const write = (path: string, text: string) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text, { mode: 0o755 });
  };
  const fake = (name: string, body: string) =>
    write(`tools/${name}`, `#!/bin/sh\ncd ${root}\necho "${name} $*" >>calls\n${body}\n`);
  write('etc/os-release', `${osRelease}\n`);
  for (const folder of ['tmp', 'usr/bin', 'etc/yum.repos.d']) mkdirSync(at(folder), { recursive: true });
  fake('uname', 'echo x86_64');
  fake('systemctl', '[ "$1" != cat ] || [ -e etc/systemd/system/$2.service ] || [ -e lib/$2.service ]');
  fake('curl', `while [ "$1" != --output ]; do shift; done; cp "\${3#file:}" "$2"`);
  for (const name of `${SHELL_TOOLS}${manager === 'apt' ? ` ${APT_TOOLS}` : ''}`.split(' '))
    symlinkSync(findSystemBinary(name), at(`tools/${name}`));
  if (manager === 'apt') {
    const folders = ['etc/apt/sources.list.d', 'etc/apt/preferences.d', 'etc/apt/apt.conf.d', 'var/log/apt'];
    for (const folder of [
      ...folders,
      'var/lib/apt/lists/partial',
      'var/cache/apt/archives/partial',
      'var/lib/dpkg/info',
      'var/lib/dpkg/updates',
    ])
      mkdirSync(at(folder), { recursive: true });
    write('var/lib/dpkg/status', '');
    write(
      'apt.conf',
      `Dir "${root}/";\nDir::State::status "${at('var/lib/dpkg/status')}";\nDPkg::Path "${at('tools')}";\nDPkg::Options { "--log=${at('dpkg.log')}"; };\n`,
    );
  }

  const env = {
    PATH: `${at('tools')}:${at('usr/bin')}`,
    TMPDIR: at('tmp'),
    APT_CONFIG: at('apt.conf'),
    DPKG_ROOT: root,
    DPKG_FORCE: 'not-root,bad-path',
  };
  const run = (input: string, ...args: string[]) => {
    const isRoot = process.geteuid?.() === 0;
    if (isRoot) execaSync('chown', ['-R', '-h', `${NOBODY}:${NOBODY}`, root]);
    const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
    return execaSync(at('tools/sh'), ['-s', ...args], {
      input,
      env,
      extendEnv: false,
      cwd: root,
      reject: false,
      all: true,
      ...user,
    });
  };

  const movePaths = (script: string) =>
    script
      .replace(/(?<![\w}/$])\/(etc|var|usr|opt|sys|run|sbin)\b/g, `${root}/$1`)
      .replaceAll('https://', `file:${root}/web/`);

  let checksum = '';
  const publishContainerd = () => {
    const { version } = CONTAINERD_ARCHIVE;
    const path = `web/github.com/containerd/containerd/releases/download/v${version}/containerd-static-${version}-linux-amd64.tar.gz`;
    for (const name of ['containerd', 'ctr', 'containerd-shim-runc-v2'])
      write(`archive/bin/${name}`, name === 'containerd' ? buildVersionScript(`v${version}`) : '#!/bin/sh\n');
    write(path, '');
    execaSync('tar', ['-czf', at(path), '-C', at('archive'), 'bin']);
    checksum = createHash('sha256')
      .update(readFileSync(at(path)))
      .digest('hex');
    return at(path);
  };

  return {
    at,
    write,
    fake,
    run,
    movePaths,
    publishContainerd,
    read: (path: string) => (existsSync(at(path)) ? readFileSync(at(path), 'utf8') : undefined),
    /** Runs the install script as the install step does. `args` replaces the arguments that follow the release. */
    install(
      kubernetes: string,
      args = ['kubeadm', 'kubelet', 'kubectl'],
      settings: Partial<TestSpec> = {},
      artifactFiles?: string[],
    ) {
      const plan = buildValidPlan({ distro: 'kubeadm', kubernetes, ...settings }, undefined, { artifactFiles });
      const script = movePaths(plan.text(`${FIRST_NODE_DIR}/install-kubeadm.sh`)).replace(
        CONTAINERD_ARCHIVE.amd64,
        checksum,
      );
      return run(script, kubernetes, ...args);
    },
    /** Runs the recorded undo commands in reverse order, as `destroy` does. */
    undo: () => run('sh -ec "$(tac var/lib/kubeusher/install-kubeadm.undo)"'),
  };
}
