// npm run lab:charts -- DIR [WORD...]; docs/testing.md describes it.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findGitDir, REPOSITORIES, selectAddons } from './checkouts.js';

const resolveHere = (path) => fileURLToPath(new URL(path, import.meta.url));

function exitWithError(message) {
  console.error(message);
  process.exit(2);
}

function requireCommands(...names) {
  const missingCommands = names.filter((name) => spawnSync(name, ['--help']).error);
  if (missingCommands.length > 0) exitWithError(`The chart tests need ${missingCommands.join(', ')} on PATH.`);
}

const [dirArgument, ...words] = process.argv.slice(2);
const needed = [...new Set(selectAddons(words).flatMap((addon) => REPOSITORIES[addon] ?? []))];
const usage = `Usage: npm run lab:charts -- DIR [WORD...]\nDIR holds git clones of ${needed.join(', ')}. See docs/testing.md.`;
if (dirArgument === undefined || dirArgument.startsWith('-')) exitWithError(usage);

// npm runs its scripts in the package's folder, not where it was called.
const dir = resolve(process.env.INIT_CWD ?? '', dirArgument);
if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) exitWithError(`${dir} is not a folder.\n${usage}`);
requireCommands('git');
const missing = needed.filter((repository) => findGitDir(dir, repository) === undefined);
if (missing.length > 0)
  exitWithError(
    `${dir} has no git clone of ${missing.join(', ')}.\n` +
      'Clone each into it under its usual name, or name only the add-ons to test, as in: npm run lab:charts -- DIR traefik',
  );
if (process.platform !== 'linux' || process.geteuid() !== 0)
  exitWithError('The API servers run in network namespaces of their own, which needs root on Linux.');
requireCommands('openssl', 'tar', 'unshare', 'nsenter', 'ip');

const vitest = [
  resolveHere('../../node_modules/vitest/vitest.mjs'),
  'run',
  '--config',
  resolveHere('vitest.config.js'),
];
// An interrupted run leaves its servers' data behind, so all of that goes into one folder, which is removed here.
const TMPDIR = mkdtempSync(join(tmpdir(), 'kubeusher-charts-'));
process.on('SIGINT', () => {});
const env = { ...process.env, TMPDIR, KUBEUSHER_CHARTS: JSON.stringify({ dir, words }) };
process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: 'inherit' }).status ?? 1;
rmSync(TMPDIR, { recursive: true, force: true, maxRetries: 10 });
