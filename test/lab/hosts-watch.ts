import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { formatShellLine } from '../../src/model/command.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { planRestartGuards } from '../../src/plan/stages/quorum.ts';
import { buildTestInput } from '../support/plans.ts';
import type { Lab, LabHost } from './hosts.ts';

const IGNORED_PATHS = /^\/(var\/log|var\/lib\/sudo|tmp\/kubectl-cache)(\/|$)/;

function describeFile(path: string) {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  // An overlay marks a removed file with a device.
  if (stats === undefined || stats.isCharacterDevice()) return 'absent';
  if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
  const content = stats.isFile()
    ? createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 12)
    : 'folder';
  return `${(stats.mode & 0o7777).toString(8)} ${stats.uid} ${content}`;
}

function* walk(base: string, folder: string): Generator<string> {
  for (const entry of readdirSync(join(base, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (IGNORED_PATHS.test(path)) continue;
    yield path;
    if (entry.isDirectory()) yield* walk(base, path);
  }
}

/** Each path in which a host's root differs from the one it was copied from, with its mode, owner and content. */
export async function readChangedFiles(host: LabHost, ignored = /^$/) {
  const root = await host.root();
  const paths = [
    ...walk(join(root, 'lab/changes'), '/'),
    ...['/root', '/home', '/tmp', '/etc/apt'].flatMap((mounted) => [...walk(root, mounted)]),
  ];
  const described = paths.filter((path) => !ignored.test(path)).map((path) => [path, describeFile(join(root, path))]);
  return Object.fromEntries(described.filter(([path, now]) => path.startsWith('/tmp/') || now !== describeFile(path)));
}

/** Collects the command lines and environments of the lab's processes while the work runs. */
export async function watchProcesses<T>({ hosts, workstation }: Lab, work: () => Promise<T>) {
  const procFolders = await Promise.all(
    [workstation, ...hosts].map(async (machine) => join(await machine.root(), 'proc')),
  );
  const seen = new Set<string>();
  const timer = setInterval(() => {
    for (const procFolder of procFolders) {
      for (const pid of readdirSync(procFolder).filter((name) => /^\d/.test(name))) {
        try {
          for (const part of ['cmdline', 'environ']) seen.add(readFileSync(join(procFolder, pid, part), 'utf8'));
        } catch {
          // The process has just exited.
        }
      }
    }
  }, 40);
  const result = await work().finally(() => clearInterval(timer));
  return { result, processes: [...seen].join('\n').replaceAll('\0', ' ') };
}

/** The calls of all hosts' stand-ins that match, in the order of time, as `host: call`. */
export async function readCallHistory({ hosts }: Lab, pattern: RegExp, since = 0) {
  const calls = await Promise.all(
    hosts.map(async (host) => (await host.calls()).map(({ at, call }) => ({ at, call, name: host.name }))),
  );
  return calls
    .flat()
    .filter(({ at, call }) => at >= since && pattern.test(call))
    .sort((a, b) => a.at - b.at)
    .map(({ name, call }) => `${name}: ${pattern.exec(call)?.[0]}`);
}

/** Runs the commands that guard a control plane's restart on that node, and returns their output. */
export async function runRestartGuards(lab: Lab, spec: Spec, name: string) {
  const { cluster } = plan(buildTestInput(spec)) as Plan;
  const { waitsFor, result = [] } = planRestartGuards(cluster, [], cluster.nodes).get(name) ?? {};
  const commands = [waitsFor, ...result].flatMap((condition) =>
    condition && 'command' in condition ? [condition.command] : [],
  );
  return Promise.all(commands.map(({ argv }) => lab.host(name).run(formatShellLine(argv))));
}
