import { NO_CGROUPS } from '../../../model/facts.ts';
import { exists, file, folder, type Probe } from '../../probe.ts';
import { buildRecord, catchUnknown, throwUnknown } from '../draft.ts';
import { MODULES, SYSCTLS } from '../kernel-names.ts';
import { type ProbeAnswers, splitNonBlankLines, splitWords, type Topic, toSortedUnique } from '../probe-answers.ts';
import { requireLinux } from './platform.ts';

type Module = (typeof MODULES)[number];

const V2_CONTROLLERS = file('/sys/fs/cgroup/cgroup.controllers');
const CGROUP_ROOT = folder('/sys/fs/cgroup');
const V1_CONTROLLERS = file('/proc/cgroups');
const LOADED_MODULES = file('/proc/modules', `^(${MODULES.join('|')}) `);
const SYSCTL_FILES = buildRecord(SYSCTLS, (name) => file(`/proc/sys/${name.replaceAll('.', '/')}`));

/** A built-in module appears in /sys/module only if it has parameters, and these two have none. */
const EXTRA_MODULE_MARKERS: Partial<Record<Module, Probe[]>> = {
  br_netfilter: [exists('/proc/sys/net/bridge/bridge-nf-call-iptables')],
  ip_tables: [exists('/proc/net/ip_tables_names')],
};
const MODULE_MARKERS = buildRecord(MODULES, (name) => [
  exists(`/sys/module/${name}`),
  ...(EXTRA_MODULE_MARKERS[name] ?? []),
]);

function parseV1Controllers(table: string): { name: string; mounted: boolean }[] {
  return splitNonBlankLines(table)
    .map(splitWords)
    .filter((columns) => columns[3] === '1')
    .map(([name = '', hierarchy]) => ({ name, mounted: hierarchy !== '0' }));
}

function readCgroupVersion(answers: ProbeAnswers): 1 | 2 {
  requireLinux(answers);
  if (answers.has(V2_CONTROLLERS)) return 2;
  const hasV1Directory = /^(memory|cpu|cpuset|cpu,cpuacct|pids|systemd|unified)$/m.test(
    answers.getText(CGROUP_ROOT) ?? '',
  );
  if (
    hasV1Directory ||
    parseV1Controllers(answers.getOptionalText(V1_CONTROLLERS) ?? '').some(({ mounted }) => mounted)
  )
    return 1;
  return answers.isLive ? throwUnknown(NO_CGROUPS) : answers.throwMissing(V2_CONTROLLERS);
}

function listControllers(answers: ProbeAnswers): string[] {
  if (readCgroupVersion(answers) === 2) return toSortedUnique(splitWords(answers.requireText(V2_CONTROLLERS)));
  return toSortedUnique(parseV1Controllers(answers.requireText(V1_CONTROLLERS)).map(({ name }) => name));
}

function isLoaded(answers: ProbeAnswers, name: Module): boolean {
  requireLinux(answers);
  const isListed = splitNonBlankLines(answers.getOptionalText(LOADED_MODULES) ?? '').some((line) =>
    line.startsWith(`${name} `),
  );
  if (isListed || answers.hasAny(MODULE_MARKERS[name])) return true;
  answers.requireCopied(LOADED_MODULES);
  return false;
}

function readSysctl(answers: ProbeAnswers, probe: Probe): string {
  requireLinux(answers);
  const absentReason = answers.isLive
    ? 'The kernel has no such setting, or its module is not loaded.'
    : 'It is not in the tree.';
  return answers.getText(probe) ?? throwUnknown(absentReason);
}

export const kernelTopic: Topic<'cgroups' | 'modules' | 'sysctls'> = {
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
      version: catchUnknown(() => readCgroupVersion(answers)),
      controllers: catchUnknown(() => listControllers(answers)),
    },
    modules: buildRecord(MODULES, (name) => catchUnknown(() => isLoaded(answers, name))),
    sysctls: buildRecord(SYSCTLS, (name) => catchUnknown(() => readSysctl(answers, SYSCTL_FILES[name]))),
  }),
};
