// npm's `prepare`: builds the package for `npm install` in a clone, for `npm pack`, and for an install from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
// Output goes to stderr: `npm pack` prints the tarball's name on stdout.
const run = (program, args) => execFileSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });

/**
 * For `npm install --global <git URL>`, npm runs a second `npm install` in a temporary clone and lets it inherit
 * --global (https://github.com/npm/cli/issues/8440). The inner npm installs no dependencies, and makes the package's
 * folder a link to the clone. The outer npm then unpacks through the link and deletes the clone, and the package with
 * it.
 */
function undoLinkToTemporaryClone() {
  const { npm_package_resolved: packed, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  // Only the outer npm, which runs this script last, sets npm_package_resolved.
  if (!packed || !prefix || !/[\\/]_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(root)) return;
  const folder = join(prefix, 'lib/node_modules', name);
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== root) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

try {
  if (!existsSync(join(root, 'node_modules/esbuild'))) {
    const inThisFolder = ['--global=false', '--location=project', '--prefix', root, '--dry-run=false'];
    run('npm', ['ci', ...inThisFolder, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
  }
  // The package must not carry the chunks of earlier builds.
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  run(process.execPath, ['scripts/build.js']);
  run(process.execPath, ['scripts/notices.js']);
  undoLinkToTemporaryClone();
} catch (error) {
  console.error(`kubeusher could not be built: ${error.message}`);
  process.exitCode = 1;
}
