import { getOptionName, KERNEL_OPTIONS } from '../../../catalog/kernel-options.ts';
import { file, KERNEL_RELEASE, type KernelFileProbe } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import { NETWORK_MODULES } from '../kernel-names.ts';
import { type ProbeAnswers, type Topic, toSortedUnique } from '../probe-answers.ts';
import { requireLinux } from './platform.ts';

const OPTION_LINE = `^CONFIG_(${KERNEL_OPTIONS.join('|')})=[ym]`;
const MODULE_LINE = `^[-a-zA-Z0-9_/]*/(${NETWORK_MODULES.join('|')})\\.ko`;

// /usr/src/linux/.config is left out, because it may belong to another kernel.
const CONFIG: KernelFileProbe = {
  kind: 'kernel-file',
  paths: [
    `/boot/config-${KERNEL_RELEASE}`,
    `/usr/lib/modules/${KERNEL_RELEASE}/config`,
    '/proc/config.gz',
    `/usr/lib/ostree-boot/config-${KERNEL_RELEASE}`,
    `/usr/lib/kernel/config-${KERNEL_RELEASE}`,
    `/usr/src/linux-${KERNEL_RELEASE}/.config`,
    `/usr/src/linux-headers-${KERNEL_RELEASE}/.config`,
    `/lib/modules/${KERNEL_RELEASE}/build/.config`,
  ],
  lines: OPTION_LINE,
};
const MODULE_LISTS = ['dep', 'builtin'].map(
  (list): KernelFileProbe => ({
    kind: 'kernel-file',
    paths: [`/lib/modules/${KERNEL_RELEASE}/modules.${list}`],
    lines: MODULE_LINE,
  }),
);
const LOADED = file('/proc/modules', `^(${NETWORK_MODULES.join('|')}) `);

function matchNames(text: string, pattern: string): string[] {
  return [...text.matchAll(new RegExp(pattern, 'gm'))].map(([, name = '']) => name);
}

function listMissingOptions(answers: ProbeAnswers): string[] {
  requireLinux(answers);
  const config =
    answers.getText(CONFIG) ??
    throwUnknown("The kernel's config is in none of the usual places, or only root can read it.");
  const present = matchNames(config, OPTION_LINE);
  if (present.length === 0) throwUnknown("The kernel's config is empty or damaged.");
  return toSortedUnique(
    KERNEL_OPTIONS.filter((option) => !option.split('|').some((name) => present.includes(name))).map(getOptionName),
  );
}

function listMissingModules(answers: ProbeAnswers): string[] {
  requireLinux(answers);
  const present = [
    ...MODULE_LISTS.flatMap((list) => matchNames(answers.requireText(list), MODULE_LINE)),
    ...matchNames(answers.getOptionalText(LOADED) ?? '', '^(\\w+) '),
  ];
  return NETWORK_MODULES.filter((name) => !present.includes(name));
}

export const kernelBuildTopic: Topic<'missingKernelOptions' | 'missingModules'> = {
  probes: [CONFIG, ...MODULE_LISTS, LOADED],
  interpret: (answers) => ({
    missingModules: catchUnknown(() => listMissingModules(answers)),
    missingKernelOptions: catchUnknown(() => listMissingOptions(answers)),
  }),
};
