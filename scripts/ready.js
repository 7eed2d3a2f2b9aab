// Makes a fresh or outdated checkout runnable: installs the dependencies if needed, then builds.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const getModifiedTime = (path) => statSync(`${cwd}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// The output goes to stderr, because stdout belongs to the command that runs next.
const run = (program, args) => execFileSync(program, args, { cwd, stdio: ['ignore', 2, 2] });

try {
  if (getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')) {
    console.error('Installing dependencies…');
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
  }
  run(process.execPath, ['scripts/build.js']);
} catch {
  console.error('kubeusher could not be built; the cause is above.');
  process.exitCode = 1;
}
