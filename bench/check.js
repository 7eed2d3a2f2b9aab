import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compare } from './measure.js';

const HOSTS = 10;
const DELAY_SECONDS = 2;

async function startLab() {
  const { runnerImport } = await import('vite');
  const { module } = await runnerImport(fileURLToPath(new URL('../test/lab/hosts.ts', import.meta.url)));
  return module.startHosts({ hosts: HOSTS, delaySeconds: DELAY_SECONDS });
}

function checking({ hosts, workstation }, work, count) {
  const folder = join(work, `check-${count}`);
  const nodes = hosts
    .slice(0, count)
    .map(({ name }, index) => ({ name, host: name, role: index < 3 ? 'control-plane' : 'worker' }));
  mkdirSync(folder);
  writeFileSync(join(folder, 'kubeusher.yaml'), JSON.stringify({ distro: 'k3s', nodes }));
  return async () => {
    const start = performance.now();
    const { exitCode, stdout, all } = await workstation.kubeusher(folder, ['check', '--json']);
    const elapsed = performance.now() - start;
    const { hosts: rows, ports, findings } = JSON.parse(stdout || '{}');
    if (rows === undefined) throw new Error(`check failed:\n${all}`);
    // A run that gave up on a host or a port would be quick for the wrong reason.
    const isWhole = rows.every(({ checks }) => checks.size === 'ok' || checks.size === 'warning');
    if (exitCode !== 0 || !isWhole || ports.some(({ state }) => state !== 'passes')) {
      const faults = findings.filter(({ severity }) => severity !== 'info').map(({ message }) => message);
      throw new Error(['check left something out:', ...new Set(faults)].join('\n'));
    }
    return elapsed;
  };
}

export async function check(work) {
  const lab = await startLab().catch((error) =>
    console.log(`check: skipped, since the lab cannot start: ${error.message}`),
  );
  if (lab === undefined) return;
  try {
    const one = `check, 1 host, ${DELAY_SECONDS} s to connect`;
    await compare(5, [
      { name: one, run: checking(lab, work, 1) },
      { name: `check, ${HOSTS} such hosts`, run: checking(lab, work, HOSTS), base: one, target: 3 },
    ]);
  } finally {
    await lab.stop();
  }
}
