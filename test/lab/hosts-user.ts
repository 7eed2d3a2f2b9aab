import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { edit } from '../support/folders.ts';
import { startInTerminal } from '../support/terminal.ts';
import { useComponent } from './component.ts';
import { type Lab, type LabOptions, startHosts } from './hosts.ts';
import { getLabBinary, MINORS } from './programs.ts';

/** Starts lab hosts for the enclosing suite. A call that no stand-in recognises fails the test that made it. */
export function useHosts(options: LabOptions) {
  const lab = useComponent('the lab hosts', () => {
    getLabBinary(MINORS[34], 'kube-apiserver');
    return startHosts(options);
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'skip') return;
    const calls = await Promise.all(lab().hosts.map((host) => host.run('cat /lab/log/unknown; : >/lab/log/unknown')));
    expect(calls.join('')).toBe('');
  });
  return lab;
}

/** Builds nodes that have the same names as their hosts. */
export const nodes = (role: string, ...names: string[]) => names.map((name) => ({ name, role, host: name }));

/**
 * Creates a user at the workstation, with their own folder and kubeconfig. KUBEUSHER_LAB_SHOW=1 prints their output.
 */
export function createLabUser(lab: Lab, spec?: object) {
  const { workstation } = lab;
  const home = mkdtempSync(join(workstation.home, 'user-'));
  const folder = join(home, 'cluster');
  const env = { ...workstation.env, HOME: home };
  const specFile = join(folder, 'kubeusher.yaml');
  mkdirSync(folder);
  if (spec !== undefined) writeFileSync(specFile, stringify(spec));
  const start = (...args: string[]) => {
    const run = workstation.kubeusher(folder, args, env);
    if (process.env.KUBEUSHER_LAB_SHOW)
      void run.then(({ all }) => console.log(`$ kubeusher ${args.join(' ')}\n${all}`));
    return run;
  };
  const expectExitCode = async (exitCode: number, args: string[]) => {
    const result = await start(...args);
    expect(result.exitCode, result.all).toBe(exitCode);
    return result.all;
  };
  const kubectl = async (...args: string[]) => {
    const result = await workstation.run(['kubectl', ...args], { env });
    expect(result.exitCode, result.all).toBe(0);
    return result.stdout;
  };
  return {
    home,
    folder,
    env,
    start,
    kubectl,
    changeSpec: (keys: object) => edit(specFile, (text) => stringify({ ...parse(text), ...keys })),
    /** `succeeds` and `fails` return everything that kubeusher printed. */
    succeeds: (...args: string[]) => expectExitCode(0, args),
    fails: (...args: string[]) => expectExitCode(1, args),
    inTerminal: (...args: string[]) => startInTerminal(folder, args, env, workstation.enter(folder)),
    /** Creates another user, who has only the files that would be in version control. */
    colleague() {
      const other = createLabUser(lab);
      cpSync(folder, other.folder, { recursive: true, filter: (path) => !path.endsWith('.kubeusher/local') });
      return other;
    },
  };
}

export type User = ReturnType<typeof createLabUser>;

/** Returns the rows that `kubectl get nodes` printed, without the age. */
export function parseNodeRows(table: string) {
  return table
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(/ +/).toSpliced(3, 1).join(' '));
}

/** Waits for `reached`, and fails with the run's output if the run ends first. */
export function waitDuringRun(run: ReturnType<User['start']>, reached: Promise<unknown>) {
  return Promise.race([reached, run.then(({ all }) => Promise.reject(new Error(all)))]);
}
