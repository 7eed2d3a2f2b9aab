import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { build } from 'esbuild';
import { buildOptions } from '../scripts/build.js';
import { compare, measurePeakMegabytes, printMemory, timeUntilExit, timeUntilFirstFrame } from './measure.js';

const EMPTY = 'empty Node process';
const INK = 'one line of Ink, bundled';

/** Returns a PATH on which the commands that detection runs all hang. */
function createHangingPath(work) {
  const folder = join(work, 'hanging');
  mkdirSync(folder);
  for (const name of ['docker', 'podman', 'systemctl'])
    writeFileSync(join(folder, name), '#!/bin/sh\nexec sleep 5\n', { mode: 0o755 });
  return folder + delimiter + process.env.PATH;
}

export async function measureFirstFrame(work, bin) {
  await build({ ...buildOptions, entryPoints: ['bench/one-line.jsx'], outdir: work, outExtension: { '.js': '.mjs' } });
  const hanging = createHangingPath(work);
  await compare(21, [
    { name: INK, run: () => timeUntilFirstFrame(work, join(work, 'one-line.mjs')) },
    { name: "the wizard's first frame", run: () => timeUntilFirstFrame(work, bin), base: INK, target: 1.3 },
    {
      name: 'the same, while detection hangs',
      run: () => timeUntilFirstFrame(work, bin, hanging),
      base: INK,
      target: 1.3,
    },
  ]);
}

/** Removes the previous run's output folder, and returns the command for the next run. */
function prepareCommand(work, args) {
  rmSync(join(work, 'out'), { recursive: true, force: true });
  return [process.execPath, ...args];
}

const createTimer = (work, args) => () => timeUntilExit(work, prepareCommand(work, args));

export async function measureStartUp(work, bin) {
  writeFileSync(join(work, 'empty.js'), '');
  const generate = [bin, 'generate', '--preset', 'kind-ci', '--cni', 'flannel', '--ingress', 'traefik', '-o', 'out'];
  await compare(31, [
    { name: EMPTY, run: createTimer(work, ['empty.js']) },
    { name: '--help', run: createTimer(work, [bin, '--help']), base: EMPTY },
    { name: 'generate --os rocky-9', run: createTimer(work, [...generate, '--os', 'rocky-9']), base: EMPTY },
    { name: 'generate, probing this machine', run: createTimer(work, generate), base: EMPTY },
  ]);
  printMemory(`${EMPTY}, peak memory`, await measurePeakMegabytes(work, prepareCommand(work, ['empty.js'])));
  printMemory('generate, peak memory', await measurePeakMegabytes(work, prepareCommand(work, generate)), 100);
}

export async function measureNodeScaling(work, bin) {
  for (const distro of ['rke2', 'kubeadm']) {
    const generate = [bin, 'generate', '--distro', distro, '--os', 'rocky-9', '-o', 'out'];
    const defineCase = (count) => ({
      name: `generate, ${count} ${distro} nodes`,
      run: createTimer(work, [...generate, '--workers', String(count - 1)]),
    });
    await compare(5, [defineCase(25), { ...defineCase(250), base: defineCase(25).name, target: 11 }]);
  }
}
