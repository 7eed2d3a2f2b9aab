import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { getErrorCode } from '../../model/errors.ts';

const HELPER_LIMIT_MS = 1000;
const MAX_WALKS = 5;

type ProcessEntry = [pid: number, parent: number];

function readProcEntry(name: string): ProcessEntry[] {
  try {
    const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
    // The name in parentheses may contain spaces. The state and the parent's pid follow it.
    return [[Number(name), Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1])]];
  } catch {
    return [];
  }
}

function listProcesses(): ProcessEntry[] {
  try {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap(readProcEntry);
  } catch {
    const ps = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8', timeout: HELPER_LIMIT_MS });
    return [...(ps.stdout ?? '').matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
  }
}

/**
 * Lists a process and its descendants. A process group would be simpler, but Node.js creates one only with a new
 * session, which loses the terminal that sudo ties its cached password to.
 */
function listProcessTree(root: number): number[] {
  const processes = listProcesses();
  const tree = new Set([root]);
  for (const member of tree) {
    for (const [pid, parent] of processes) if (parent === member) tree.add(pid);
  }
  return [...tree];
}

/** Signals each process. If `sudoEnv` is set, root's processes are signalled through sudo. */
export function signalAll(
  pids: readonly number[],
  signal: 'STOP' | 'CONT' | 'TERM' | 'KILL',
  sudoEnv?: NodeJS.ProcessEnv,
): void {
  const deniedPids = pids.filter((pid) => {
    try {
      process.kill(pid, `SIG${signal}`);
      return false;
    } catch (error) {
      return getErrorCode(error) === 'EPERM';
    }
  });
  if (deniedPids.length === 0 || sudoEnv === undefined) return;
  const kill = ['sh', '-c', `kill -${signal} "$@"`, 'sh', ...deniedPids.map(String)];
  spawnSync('sudo', ['-n', ...kill], { env: sudoEnv, stdio: 'ignore', timeout: HELPER_LIMIT_MS });
}

/**
 * Signals a process and its descendants, and returns their pids. They are paused first, so that none can fork
 * unnoticed.
 */
export function signalTree(root: number, signal: 'TERM' | 'KILL', sudoEnv?: NodeJS.ProcessEnv): number[] {
  const tree: number[] = [];
  for (let walk = 0; walk < MAX_WALKS; walk++) {
    const newPids = listProcessTree(root).filter((pid) => !tree.includes(pid));
    if (newPids.length === 0) break;
    // Processes under sudo are not paused, because sudo treats that as job control.
    if (sudoEnv === undefined) signalAll(newPids, 'STOP');
    tree.push(...newPids);
  }
  signalAll(tree, signal, sudoEnv);
  signalAll(tree, 'CONT');
  return tree;
}
