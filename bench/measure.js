import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// NODE_EXTRA_CA_CERTS can triple Node's start-up time, and CI keeps Ink from drawing.
const { NODE_EXTRA_CA_CERTS: _, CI: __, ...inherited } = process.env;
const env = { ...inherited, TERM: 'xterm-256color' };

export function timeUntilExit(cwd, [program, ...args]) {
  const start = performance.now();
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd, env, stdio: 'ignore' })
      .once('error', reject)
      .once('exit', (code) =>
        code === 0 ? resolve(performance.now() - start) : reject(new Error(`${args.join(' ')} exited with ${code}`)),
      );
  });
}

/** Starts a program in a pseudo-terminal, which util-linux's `script` provides. `args` must need no quoting. */
export function startInTerminal(cwd, file, { args = [], PATH = env.PATH, columns = 80, rows = 24 } = {}) {
  const command = `stty cols ${columns} rows ${rows}; exec "$BENCH_NODE" "$BENCH_FILE" ${args.join(' ')}`;
  const variables = { PATH, SHELL: '/bin/sh', BENCH_NODE: process.execPath, BENCH_FILE: file, XDG_STATE_HOME: cwd };
  const child = spawn('script', ['--quiet', '--command', command, '/dev/null'], { cwd, env: { ...env, ...variables } });
  child.stdin.on('error', () => {});
  return child;
}

export function timeUntilFirstFrame(cwd, file, PATH = env.PATH) {
  const start = performance.now();
  const child = startInTerminal(cwd, file, { PATH });
  let elapsed;
  child.stdout.on('data', (chunk) => {
    if (elapsed !== undefined || !chunk.includes('kubeusher')) return;
    elapsed = performance.now() - start;
    child.stdin.write('\x03');
  });
  return new Promise((resolve, reject) => {
    child
      .once('error', reject)
      .once('close', () => (elapsed ? resolve(elapsed) : reject(new Error(`${file} drew nothing`))));
  });
}

export async function measurePeakMegabytes(cwd, [node, ...args]) {
  const [probe, result] = [join(cwd, 'peak.cjs'), join(cwd, 'peak')];
  const report = `require('fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on('exit', () => ${report});`);
  await timeUntilExit(cwd, [node, '--require', probe, ...args]);
  return (Number(readFileSync(result, 'utf8')) * 1024) / 1e6;
}

function printRow(name, figures, value, target, unit) {
  if (value > target) process.exitCode = 1;
  const verdict = target === undefined ? '' : `target ${target}${unit}: ${value > target ? 'MISSED' : 'met'}`;
  console.log(`${name.padEnd(36)}${figures.padEnd(20)}${verdict}`.trimEnd());
}

/** Prints each case's median time, and its ratio to the case that its `base` names. */
export async function compare(rounds, cases) {
  const samples = new Map(cases.map(({ name }) => [name, []]));
  // The cases take turns, so that a spike in load affects all of them equally.
  for (let round = 0; round < rounds; round++) for (const { name, run } of cases) samples.get(name).push(await run());
  const median = (name) => samples.get(name).toSorted((a, b) => a - b)[Math.floor(rounds / 2)];
  for (const { name, base, target } of cases) {
    const ratio = median(name) / median(base ?? name);
    printRow(
      name,
      `${median(name).toFixed(0).padStart(5)} ms  ${base ? `${ratio.toFixed(2)}×` : 'baseline'}`,
      ratio,
      target,
      '×',
    );
  }
}

export function printMedianTime(name, samples, target) {
  const sorted = samples.toSorted((a, b) => a - b);
  const median = sorted[Math.floor(sorted.length / 2)];
  printRow(name, `${median.toFixed(0).padStart(5)} ms  max ${sorted.at(-1).toFixed(0)}`, median, target, ' ms');
}

export function printMemory(name, megabytes, target) {
  printRow(
    name,
    `${megabytes.toFixed(0).padStart(5)} MB${target === undefined ? '  baseline' : ''}`,
    megabytes,
    target,
    ' MB',
  );
}
