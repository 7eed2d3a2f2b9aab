import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { getErrorCode } from '../../model/errors.ts';

const HELPER_LIMIT_MS = 1000;
const MAX_WALKS = 5;

type Parentage = [pid: number, parent: number];

function parentageFromProc(name: string): Parentage[] {
  try {
    const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
    // The name in brackets may hold spaces; the state and the parent follow it.
    return [[Number(name), Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1])]];
  } catch {
    return [];
  }
}

function allProcesses(): Parentage[] {
  try {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap(parentageFromProc);
  } catch {
    const ps = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8', timeout: HELPER_LIMIT_MS });
    return [...(ps.stdout ?? '').matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
  }
}

/**
 * A process and its descendants. A process group would be simpler, but Node only makes one with a new session,
 * and that loses the terminal to which sudo ties its cached password.
 */
function processTree(root: number): number[] {
  const processes = allProcesses();
  const tree = new Set([root]);
  for (const member of tree) {
    for (const [pid, parent] of processes) if (parent === member) tree.add(pid);
  }
  return [...tree];
}

/** Signals each process; with `sudoEnv`, those of root too. */
export function signalAll(
  pids: readonly number[],
  signal: 'STOP' | 'CONT' | 'TERM' | 'KILL',
  sudoEnv?: NodeJS.ProcessEnv,
): void {
  const refused = pids.filter((pid) => {
    try {
      process.kill(pid, `SIG${signal}`);
      return false;
    } catch (error) {
      return getErrorCode(error) === 'EPERM';
    }
  });
  if (refused.length === 0 || sudoEnv === undefined) return;
  const kill = ['sh', '-c', `kill -${signal} "$@"`, 'sh', ...refused.map(String)];
  spawnSync('sudo', ['-n', ...kill], { env: sudoEnv, stdio: 'ignore', timeout: HELPER_LIMIT_MS });
}

/** Signals a process and its descendants, and gives their ids. They are paused first, or one could fork unseen. */
export function signalTree(root: number, signal: 'TERM' | 'KILL', sudoEnv?: NodeJS.ProcessEnv): number[] {
  const tree: number[] = [];
  for (let walk = 0; walk < MAX_WALKS; walk++) {
    const fresh = processTree(root).filter((pid) => !tree.includes(pid));
    if (fresh.length === 0) break;
    // Not under sudo, which takes a pause for job control.
    if (sudoEnv === undefined) signalAll(fresh, 'STOP');
    tree.push(...fresh);
  }
  signalAll(tree, signal, sudoEnv);
  signalAll(tree, 'CONT');
  return tree;
}
