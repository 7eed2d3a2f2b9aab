import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { LabNetwork, Link } from './hosts-machine.ts';
import { holdNamespaces } from './hosts-namespace.ts';
import { CACHE, MINORS } from './programs.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const BIN = here('../../bin/kubeusher.js');
const TOOLS = { kubectl: MINORS[34], helm: 'tools' };

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export async function startWorkstation(network: LabNetwork, home: string, { bridge, address }: Omit<Link, 'port'>) {
  const bin = join(network.dir, 'bin');
  mkdirSync(bin);
  for (const [name, folder] of Object.entries(TOOLS)) {
    const path = join(CACHE, folder, 'bin', name);
    if (existsSync(path)) symlinkSync(path, join(bin, name));
  }
  const others = readFileSync('/etc/passwd', 'utf8').replace(/^root:.*\n/m, '');
  writeFileSync(join(network.dir, 'passwd'), `root:x:0:0::${home}:/bin/sh\n${others}`);
  writeFileSync(join(network.dir, 'hosts'), network.hostsFile);
  const argv = [here('hosts-workstation.sh'), network.dir, network.switch, bridge, address];
  const holder = holdNamespaces(['net', 'mount', 'pid'], argv);
  const pid = await holder.up();

  // TMPDIR is in the lab's folder, so that the leftovers of a killed run are deleted with it.
  const env = { HOME: home, TMPDIR: network.dir, PATH: `${bin}:/usr/bin:/bin` };
  const enter = (cwd = home) => ['nsenter', '--target', String(pid), '--net', '--mount', '--pid', `--wdns=${cwd}`];
  const run = (command: string[], options: RunOptions = {}) =>
    execa('nsenter', [...enter(options.cwd).slice(1), ...command], {
      env: { ...env, ...options.env },
      extendEnv: false,
      reject: false,
      all: true,
      input: options.input ?? '',
      // Detached, so that ssh cannot prompt on the test's terminal.
      detached: true,
    });
  return {
    address,
    home,
    root: async () => `/proc/${pid}/root`,
    /** The first folder on PATH. */
    bin,
    env,
    /** The prefix that runs a command on the workstation, for a terminal or a benchmark. Use it with `env`. */
    enter,
    run,
    /** Runs the built kubeusher without a terminal. */
    kubeusher: (cwd: string, args: string[], extraEnv?: NodeJS.ProcessEnv) =>
      run([process.execPath, BIN, ...args], { cwd, env: extraEnv }),
    /** Signals the command that `run` or `kubeusher` started, and none of its children. */
    signal({ pid: outer }: { pid?: number }, signal: NodeJS.Signals) {
      const inner = Number.parseInt(readFileSync(`/proc/${outer}/task/${outer}/children`, 'utf8'), 10);
      process.kill(inner, signal);
    },
    stop: holder.stop,
  };
}

export type Workstation = Awaited<ReturnType<typeof startWorkstation>>;
