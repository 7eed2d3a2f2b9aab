// npm run lab:charts -- DIR [WORD...]; docs/testing.md describes it.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findGitDir, REPOSITORIES, selectAddons } from './checkouts.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function requirePrograms(...names) {
  const lacking = names.filter((name) => spawnSync(name, ['--help']).error);
  if (lacking.length > 0) refuse(`This needs ${lacking.join(', ')} on PATH.`);
}

const [given, ...words] = process.argv.slice(2);
const needed = [...new Set(selectAddons(words).flatMap((addon) => REPOSITORIES[addon] ?? []))];
const usage = `Usage: npm run lab:charts -- DIR [WORD...]\nDIR holds git clones of ${needed.join(', ')}. See docs/testing.md.`;
if (given === undefined || given.startsWith('-')) refuse(usage);

// npm runs its scripts in the package's folder, not where it was called.
const dir = resolve(process.env.INIT_CWD ?? '', given);
if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) refuse(`${dir} is not a folder.\n${usage}`);
requirePrograms('git');
const missing = needed.filter((repository) => findGitDir(dir, repository) === undefined);
if (missing.length > 0)
  refuse(
    `${dir} has no git clone of ${missing.join(', ')}.\n` +
      'Clone each into it under its usual name, or name only the add-ons to test, as in: npm run lab:charts -- DIR traefik',
  );
if (process.platform !== 'linux' || process.geteuid() !== 0)
  refuse('The API servers run in network namespaces of their own, which needs root on Linux.');
requirePrograms('openssl', 'tar', 'unshare', 'nsenter', 'ip');

const vitest = [here('../../node_modules/vitest/vitest.mjs'), 'run', '--config', here('vitest.config.js')];
// An interrupted run leaves its servers' data behind, so all of that goes into one folder, which is removed here.
const TMPDIR = mkdtempSync(join(tmpdir(), 'kubeusher-charts-'));
process.on('SIGINT', () => {});
const env = { ...process.env, TMPDIR, KUBEUSHER_CHARTS: JSON.stringify({ dir, words }) };
process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: 'inherit' }).status ?? 1;
rmSync(TMPDIR, { recursive: true, force: true, maxRetries: 10 });
