import { NO_CGROUPS } from '../../../model/facts.ts';
import { exists, file, folder, type Probe } from '../../probe.ts';
import { type Answers, linesOf, sorted, type Topic, wordsOf } from '../answers.ts';
import { attempt, keyed, unknown } from '../draft.ts';
import { MODULES, SYSCTLS } from '../kernel-names.ts';
import { needLinux } from './platform.ts';

type Module = (typeof MODULES)[number];

const V2_CONTROLLERS = file('/sys/fs/cgroup/cgroup.controllers');
const CGROUP_ROOT = folder('/sys/fs/cgroup');
const V1_CONTROLLERS = file('/proc/cgroups');
const LOADED_MODULES = file('/proc/modules', `^(${MODULES.join('|')}) `);
const SYSCTL_FILES = keyed(SYSCTLS, (name) => file(`/proc/sys/${name.replaceAll('.', '/')}`));

/** A built-in module appears in /sys/module only if it has parameters, and these two have none. */
const EXTRA_MODULE_MARKERS: Partial<Record<Module, Probe[]>> = {
  br_netfilter: [exists('/proc/sys/net/bridge/bridge-nf-call-iptables')],
  ip_tables: [exists('/proc/net/ip_tables_names')],
};
const MODULE_MARKERS = keyed(MODULES, (name) => [exists(`/sys/module/${name}`), ...(EXTRA_MODULE_MARKERS[name] ?? [])]);

function parseV1Controllers(table: string): { name: string; mounted: boolean }[] {
  return linesOf(table)
    .map(wordsOf)
    .filter((columns) => columns[3] === '1')
    .map(([name = '', hierarchy]) => ({ name, mounted: hierarchy !== '0' }));
}

function readCgroupVersion(answers: Answers): 1 | 2 {
  needLinux(answers);
  if (answers.has(V2_CONTROLLERS)) return 2;
  const hasV1Directory = /^(memory|cpu|cpuset|cpu,cpuacct|pids|systemd|unified)$/m.test(
    answers.text(CGROUP_ROOT) ?? '',
  );
  if (hasV1Directory || parseV1Controllers(answers.peek(V1_CONTROLLERS) ?? '').some(({ mounted }) => mounted)) return 1;
  return answers.live ? unknown(NO_CGROUPS) : answers.lacks(V2_CONTROLLERS);
}

function listControllers(answers: Answers): string[] {
  if (readCgroupVersion(answers) === 2) return sorted(wordsOf(answers.need(V2_CONTROLLERS)));
  return sorted(parseV1Controllers(answers.need(V1_CONTROLLERS)).map(({ name }) => name));
}

function isLoaded(answers: Answers, name: Module): boolean {
  needLinux(answers);
  const isListed = linesOf(answers.peek(LOADED_MODULES) ?? '').some((line) => line.startsWith(`${name} `));
  if (isListed || answers.hasAny(MODULE_MARKERS[name])) return true;
  answers.needCopied(LOADED_MODULES);
  return false;
}

function readSysctl(answers: Answers, probe: Probe): string {
  needLinux(answers);
  const absentReason = answers.live
    ? 'The kernel has no such setting, or its module is not loaded.'
    : 'It is not in the tree.';
  return answers.text(probe) ?? unknown(absentReason);
}

export const kernel: Topic<'cgroups' | 'modules' | 'sysctls'> = {
  probes: [
    V2_CONTROLLERS,
    CGROUP_ROOT,
    V1_CONTROLLERS,
    LOADED_MODULES,
    ...Object.values(MODULE_MARKERS).flat(),
    ...Object.values(SYSCTL_FILES),
  ],
  interpret: (answers) => ({
    cgroups: {
      version: attempt(() => readCgroupVersion(answers)),
      controllers: attempt(() => listControllers(answers)),
    },
    modules: keyed(MODULES, (name) => attempt(() => isLoaded(answers, name))),
    sysctls: keyed(SYSCTLS, (name) => attempt(() => readSysctl(answers, SYSCTL_FILES[name]))),
  }),
};
