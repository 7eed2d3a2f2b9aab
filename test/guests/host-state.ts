import { readFileSync } from 'node:fs';
import { ADDRESS, type Guest, WORKSTATION } from './guest.ts';

const STATE = readFileSync(new URL('state.sh', import.meta.url));
const CONNECT = `const [host, port, localAddress] = process.argv.slice(1);
require('node:net').connect({ host, port, localAddress }, () => process.exit(0));`;

/** Returns a line for each thing on the guest that `apply` may change. */
export async function readHostState(guest: Guest) {
  return (await guest.run('sh', STATE)).split('\n').sort();
}

/** Returns the lines that the later state has lost and gained. */
export function compareStates(before: string[], now: string[]) {
  return { gone: before.filter((line) => !now.includes(line)), left: now.filter((line) => !before.includes(line)) };
}

/** Whether a connection from that address of the workstation gets through to the guest's port. */
export async function canReachPort(guest: Guest, port: number, from = WORKSTATION) {
  return !(await guest.runOnWorkstation(['timeout', '5', process.execPath, '-e', CONNECT, ADDRESS, String(port), from]))
    .failed;
}
