import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { CONNECTIVITY_TEST_IMAGE } from '../../src/catalog/connectivity-test-image.ts';
import { installPackages } from '../lab/install.ts';
import { CACHE } from '../lab/programs.ts';

export const RELEASE = '1.34.3';
const PACKAGES = [
  ...['server', 'client', 'node'].map((part) => `kubernetes-${part}=${RELEASE}`),
  'coredns=1.8.4',
  'cni-plugins',
];
const NEEDED = {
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
/** disk.raw, vmlinuz, initrd.img, key, host-key.pub, tools.tar and artifacts/. */
export const IMAGE = join(GUESTS, 'image');
export const ARTIFACTS = join(IMAGE, 'artifacts');

/** Changes with all that goes into the image, apart from Debian's updates. */
function recipe() {
  const scripts = readdirSync(SCRIPTS).map((name) => readFileSync(join(SCRIPTS, name), 'utf8'));
  return createHash('sha256')
    .update(JSON.stringify([scripts, PACKAGES, CONNECTIVITY_TEST_IMAGE]))
    .digest('hex');
}

function requireMachine() {
  if (process.platform !== 'linux' || process.arch !== 'x64' || process.geteuid?.() !== 0)
    throw new Error('The guest lab needs root on Debian or Ubuntu, on x86-64.');
  const folders = `${process.env.PATH}:/usr/sbin:/sbin`.split(':');
  const missing = Object.entries(NEEDED).filter(([name]) => !folders.some((folder) => existsSync(join(folder, name))));
  if (missing.length > 0)
    throw new Error(`The guest lab needs: apt-get install ${missing.map(([, packages]) => packages).join(' ')}`);
}

/** The one that this machine's apt uses. */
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
  // Whatever a script that is cut off has mounted or started goes with its namespaces.
  const script = (name: string, ...args: string[]) =>
    execa('unshare', ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc', join(SCRIPTS, name), ...args], {
      stdio: ['ignore', 2, 2],
      env: { PROOF_IMAGE: CONNECTIVITY_TEST_IMAGE, MIRROR },
    });
  await script('root.sh', root);
  await script('artifacts.sh', root, PROGRAMS, IMAGE);
  await script('kind-node.sh', root, PROGRAMS, IMAGE);
  await script('disk.sh', root, IMAGE);
  rmSync(root, { recursive: true });
}

/** Runs once before all proofs. */
export async function setup() {
  requireMachine();
  mkdirSync(GUESTS, { recursive: true });
  if (!installPackages(join(PROGRAMS, '..'), PACKAGES))
    throw new Error('The guest lab could not install Kubernetes from conda-forge. It needs micromamba on PATH.');
  const mark = join(IMAGE, 'recipe');
  if (existsSync(mark) && readFileSync(mark, 'utf8') === recipe()) return;
  console.error(`Building the guest's image in ${IMAGE}, which takes some minutes`);
  await build();
  writeFileSync(mark, recipe());
}
