// Prints each measurement beside its baseline from the same run, and exits with 1 if a target is missed. The arguments
// select which parts to run.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measureCheck } from './check.js';
import { measureDoctor } from './doctor.js';
import { measureKeys } from './keys.js';
import { measureSearch } from './search.js';
import { measureFirstFrame, measureNodeScaling, measureStartUp } from './start-up.js';
import { measureUpgrade } from './upgrade.js';

const bin = fileURLToPath(new URL('../bin/kubeusher.js', import.meta.url));
const PARTS = {
  'start-up': measureStartUp,
  'first-frame': measureFirstFrame,
  keys: measureKeys,
  nodes: measureNodeScaling,
  upgrade: measureUpgrade,
  search: measureSearch,
  doctor: measureDoctor,
  check: measureCheck,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!chosen.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Unknown part. The benchmark's parts are ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

console.log(
  `Medians; Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
for (const name of chosen) {
  const work = mkdtempSync(join(tmpdir(), 'kubeusher-bench-'));
  console.log();
  try {
    await PARTS[name](work, bin);
  } catch (error) {
    console.error(`${name}: not measured: ${error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
