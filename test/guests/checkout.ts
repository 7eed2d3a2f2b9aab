import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { startGuest } from './guest.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
/** The folder in the guest that contains `checkout`, `bin/node` and the other binaries. */
export const LAB = '/usr/src/lab';

/** The guest reads the archive as a disk, which is quicker than ssh. */
async function pack(dir: string, programs: Record<string, string>) {
  const files = Object.entries({ 'bin/node': process.execPath, ...programs });
  for (const [name, target] of [['checkout', CHECKOUT], ...files]) {
    mkdirSync(join(dir, name, '..'), { recursive: true });
    symlinkSync(realpathSync(target), join(dir, name));
  }
  await execa('tar', ['-cf', 'disk.tar', '--exclude=.git', 'checkout/.'], { cwd: dir });
  await execa('tar', ['-rf', 'disk.tar', '--dereference', ...files.map(([name]) => name)], { cwd: dir });
  return join(dir, 'disk.tar');
}

/** Starts a guest with a copy of this checkout, of Node, and of these binaries, each at its path under `LAB`. */
export async function startGuestWithCheckout(kernel: string, programs: Record<string, string>) {
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-inside-'));
  const guest = await pack(dir, programs)
    .then((disk) => startGuest(kernel, disk))
    // QEMU has the archive open, so it can be deleted.
    .finally(() => rmSync(dir, { recursive: true }));
  await guest.run(`mkdir ${LAB}; tar -xf /dev/vdb -C ${LAB}`).catch(async (error) => {
    await guest.stop();
    throw error;
  });
  return guest;
}
