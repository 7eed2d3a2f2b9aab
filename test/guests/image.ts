import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { CONNECTIVITY_TEST_IMAGE } from '../../src/catalog/connectivity-test-image.ts';
import { installPackages } from '../lab/install.ts';
import { CACHE, PACKAGES as LAB_PACKAGES } from '../lab/programs.ts';

export const RELEASE = '1.34.3';
const PACKAGES = [
  ...['server', 'client', 'node'].map((part) => `kubernetes-${part}=${RELEASE}`),
  'coredns=1.8.4',
  'cni-plugins',
];
export const TRAEFIK_RELEASE = '3.7.1';
const REQUIRED_COMMANDS = {
  'qemu-system-x86_64': 'qemu-system-x86',
  mmdebstrap: 'mmdebstrap debian-archive-keyring',
  'apt-ftparchive': 'apt-utils',
  mke2fs: 'e2fsprogs',
  ip: 'iproute2',
  ssh: 'openssh-client',
};

const SCRIPTS = fileURLToPath(new URL('image', import.meta.url));
const GUESTS = join(CACHE, 'guests');
export const LOCK = join(GUESTS, 'lock');
export const PROGRAMS = join(GUESTS, 'programs', 'bin');
const TRAEFIK = join(GUESTS, `traefik-${TRAEFIK_RELEASE}`);
/** disk.raw, vmlinuz, initrd.img, key, host-key.pub, tools.tar and artifacts/. */
export const IMAGE = join(GUESTS, 'image');
export const ARTIFACTS = join(IMAGE, 'artifacts');

/** The hash covers everything that goes into the image, apart from Debian's updates. */
function hashImageInputs() {
  const scripts = readdirSync(SCRIPTS).map((name) => readFileSync(join(SCRIPTS, name), 'utf8'));
  return createHash('sha256')
    .update(JSON.stringify([scripts, PACKAGES, TRAEFIK_RELEASE, CONNECTIVITY_TEST_IMAGE]))
    .digest('hex');
}

function requireMachine() {
  if (process.platform !== 'linux' || process.arch !== 'x64' || process.geteuid?.() !== 0)
    throw new Error('The guest lab needs root on Debian or Ubuntu, on x86-64.');
  const folders = `${process.env.PATH}:/usr/sbin:/sbin`.split(':');
  const missing = Object.entries(REQUIRED_COMMANDS).filter(
    ([name]) => !folders.some((folder) => existsSync(join(folder, name))),
  );
  if (missing.length > 0)
    throw new Error(`The guest lab needs: apt-get install ${missing.map(([, packages]) => packages).join(' ')}`);
}

/** Returns the Debian mirror that this machine's apt uses. */
async function findDebianMirror() {
  const filters = ['Origin: Debian', 'Label: Debian', 'Identifier: Packages'];
  const { stdout } = await execa('apt-get', ['indextargets', '--format', '$(REPO_URI)', ...filters], { lines: true });
  return stdout[0] ?? 'http://deb.debian.org/debian';
}

async function build() {
  const MIRROR = await findDebianMirror();
  const root = join(IMAGE, 'root');
  rmSync(IMAGE, { recursive: true, force: true });
  mkdirSync(IMAGE);
  // If a script is interrupted, its mounts and processes end with its namespaces.
  const runScript = (name: string, ...args: string[]) =>
    execa('unshare', ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc', join(SCRIPTS, name), ...args], {
      stdio: ['ignore', 2, 2],
      env: {
        PROOF_IMAGE: CONNECTIVITY_TEST_IMAGE,
        MIRROR,
        TRAEFIK_PROGRAM: join(TRAEFIK, 'bin/traefik'),
        TRAEFIK_TAG: `v${TRAEFIK_RELEASE}`,
      },
    });
  await runScript('root.sh', root);
  await runScript('artifacts.sh', root, PROGRAMS, IMAGE);
  await runScript('kind-node.sh', root, PROGRAMS, IMAGE);
  await runScript('disk.sh', root, IMAGE);
  rmSync(root, { recursive: true });
}

/** Runs once before all guest tests. */
export async function setup() {
  requireMachine();
  mkdirSync(GUESTS, { recursive: true });
  const isInstalled =
    installPackages(join(PROGRAMS, '..'), PACKAGES) &&
    installPackages(TRAEFIK, [`traefik=${TRAEFIK_RELEASE}`]) &&
    installPackages(join(CACHE, 'tools'), LAB_PACKAGES.tools);
  if (!isInstalled)
    throw new Error('The guest lab could not install its programs from conda-forge. It needs micromamba on PATH.');
  const hashFile = join(IMAGE, 'recipe');
  if (existsSync(hashFile) && readFileSync(hashFile, 'utf8') === hashImageInputs()) return;
  console.error(`Building the guest's image in ${IMAGE}, which takes a few minutes`);
  await build();
  writeFileSync(hashFile, hashImageInputs());
}
