import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { build } from 'esbuild';
import { buildOptions } from '../scripts/build.js';
import { compare, peakMegabytes, printMemory, untilExit, untilFirstFrame } from './measure.js';

const EMPTY = 'empty Node process';
const INK = 'one line of Ink, bundled';

/** A PATH on which the programs that detection asks never answer. */
function hangingPath(work) {
  const folder = join(work, 'hanging');
  mkdirSync(folder);
  for (const name of ['docker', 'podman', 'systemctl'])
    writeFileSync(join(folder, name), '#!/bin/sh\nexec sleep 5\n', { mode: 0o755 });
  return folder + delimiter + process.env.PATH;
}

export async function firstFrame(work, bin) {
  await build({ ...buildOptions, entryPoints: ['bench/one-line.jsx'], outdir: work, outExtension: { '.js': '.mjs' } });
  const hanging = hangingPath(work);
  await compare(21, [
    { name: INK, run: () => untilFirstFrame(work, join(work, 'one-line.mjs')) },
    { name: "the wizard's first frame", run: () => untilFirstFrame(work, bin), base: INK, target: 1.3 },
    { name: 'the same, while detection hangs', run: () => untilFirstFrame(work, bin, hanging), base: INK, target: 1.3 },
  ]);
}

/** Each run starts without the folder of the one before. */
function fresh(work, args) {
  rmSync(join(work, 'out'), { recursive: true, force: true });
  return [process.execPath, ...args];
}

const timed = (work, args) => () => untilExit(work, fresh(work, args));

export async function startUp(work, bin) {
  writeFileSync(join(work, 'empty.js'), '');
  const generate = [bin, 'generate', '--preset', 'kind-ci', '--cni', 'flannel', '--ingress', 'traefik', '-o', 'out'];
  await compare(31, [
    { name: EMPTY, run: timed(work, ['empty.js']) },
    { name: '--help', run: timed(work, [bin, '--help']), base: EMPTY },
    { name: 'generate --os rocky-9', run: timed(work, [...generate, '--os', 'rocky-9']), base: EMPTY },
    { name: 'generate, probing this machine', run: timed(work, generate), base: EMPTY },
  ]);
  printMemory(`${EMPTY}, peak memory`, await peakMegabytes(work, fresh(work, ['empty.js'])));
  printMemory('generate, peak memory', await peakMegabytes(work, fresh(work, generate)), 100);
}

export async function nodes(work, bin) {
  for (const distro of ['rke2', 'kubeadm']) {
    const generate = [bin, 'generate', '--distro', distro, '--os', 'rocky-9', '-o', 'out'];
    const sized = (count) => ({
      name: `generate, ${count} ${distro} nodes`,
      run: timed(work, [...generate, '--workers', String(count - 1)]),
    });
    await compare(5, [sized(25), { ...sized(250), base: sized(25).name, target: 11 }]);
  }
}
