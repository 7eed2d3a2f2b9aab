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

function createCheckTimer({ hosts, workstation }, work, count) {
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
    // A run that skipped a host or a port would be fast for the wrong reason.
    const isComplete = rows.every(({ checks }) => checks.size === 'ok' || checks.size === 'warning');
    if (exitCode !== 0 || !isComplete || ports.some(({ state }) => state !== 'passes')) {
      const problems = findings.filter(({ severity }) => severity !== 'info').map(({ message }) => message);
      throw new Error(['check did not cover every host and port:', ...new Set(problems)].join('\n'));
    }
    return elapsed;
  };
}

export async function measureCheck(work) {
  const lab = await startLab().catch((error) =>
    console.log(`check: skipped, because the lab cannot start: ${error.message}`),
  );
  if (lab === undefined) return;
  try {
    const baseline = `check, 1 host, ${DELAY_SECONDS} s to connect`;
    await compare(5, [
      { name: baseline, run: createCheckTimer(lab, work, 1) },
      {
        name: `check, ${HOSTS} hosts, ${DELAY_SECONDS} s to connect`,
        run: createCheckTimer(lab, work, HOSTS),
        base: baseline,
        target: 3,
      },
    ]);
  } finally {
    await lab.stop();
  }
}
