import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, DEBIAN, DEBIAN_PACKAGES, PACKAGES } from './programs.ts';

/** Installs these conda-forge packages into the folder unless it has them already. Returns whether it now has them. */
export function installPackages(folder: string, packages: string[]) {
  const marker = join(folder, '.complete');
  if (existsSync(marker)) return true;
  if (process.platform !== 'linux' || spawnSync('micromamba', ['--version']).status !== 0) return false;
  console.error(`Installing ${packages.join(', ')} from conda-forge into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  const create = ['create', '--quiet', '--yes', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  if (spawnSync('micromamba', [...create, ...packages], { stdio: ['ignore', 2, 2] }).status !== 0) return false;
  writeFileSync(marker, '');
  return true;
}

function unpackDebianPackages() {
  if (existsSync(join(DEBIAN, '.complete')) || spawnSync('apt-get', ['--version']).status !== 0) return;
  mkdirSync(DEBIAN, { recursive: true });
  const script =
    'apt-get -qq download "$@"; for file in *.deb; do dpkg-deb --extract "$file" .; done; rm ./*.deb; : >.complete';
  spawnSync('sh', ['-ec', script, 'sh', ...DEBIAN_PACKAGES], { cwd: DEBIAN, stdio: ['ignore', 2, 2] });
}

/** Runs once before all tests. A failure is left to the tests that need the program, which skip or fail with the reason. */
export function setup() {
  for (const [name, packages] of Object.entries(PACKAGES)) installPackages(join(CACHE, name), packages);
  unpackDebianPackages();
}
