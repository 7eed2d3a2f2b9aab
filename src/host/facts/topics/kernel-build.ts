import { getOptionName, KERNEL_OPTIONS } from '../../../catalog/kernel-options.ts';
import { file, type KernelFileProbe, RELEASE } from '../../probe.ts';
import { type Answers, sorted, type Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { NETWORK_MODULES } from '../kernel-names.ts';
import { needLinux } from './platform.ts';

const OPTION_LINE = `^CONFIG_(${KERNEL_OPTIONS.join('|')})=[ym]`;
const MODULE_LINE = `^[-a-zA-Z0-9_/]*/(${NETWORK_MODULES.join('|')})\\.ko`;

// /usr/src/linux/.config is left out, because it may belong to another kernel.
const CONFIG: KernelFileProbe = {
  kind: 'kernel-file',
  paths: [
    `/boot/config-${RELEASE}`,
    `/usr/lib/modules/${RELEASE}/config`,
    '/proc/config.gz',
    `/usr/lib/ostree-boot/config-${RELEASE}`,
    `/usr/lib/kernel/config-${RELEASE}`,
    `/usr/src/linux-${RELEASE}/.config`,
    `/usr/src/linux-headers-${RELEASE}/.config`,
    `/lib/modules/${RELEASE}/build/.config`,
  ],
  lines: OPTION_LINE,
};
const MODULE_LISTS = ['dep', 'builtin'].map(
  (list): KernelFileProbe => ({
    kind: 'kernel-file',
    paths: [`/lib/modules/${RELEASE}/modules.${list}`],
    lines: MODULE_LINE,
  }),
);
const LOADED = file('/proc/modules', `^(${NETWORK_MODULES.join('|')}) `);

function matchNames(text: string, pattern: string): string[] {
  return [...text.matchAll(new RegExp(pattern, 'gm'))].map(([, name = '']) => name);
}

function listMissingOptions(answers: Answers): string[] {
  needLinux(answers);
  const config =
    answers.text(CONFIG) ?? unknown("The kernel's config is in none of the usual places, or only root can read it.");
  const present = matchNames(config, OPTION_LINE);
  if (present.length === 0) unknown("The kernel's config is empty or damaged.");
  return sorted(
    KERNEL_OPTIONS.filter((option) => !option.split('|').some((name) => present.includes(name))).map(getOptionName),
  );
}

function listMissingModules(answers: Answers): string[] {
  needLinux(answers);
  const present = [
    ...MODULE_LISTS.flatMap((list) => matchNames(answers.need(list), MODULE_LINE)),
    ...matchNames(answers.peek(LOADED) ?? '', '^(\\w+) '),
  ];
  return NETWORK_MODULES.filter((name) => !present.includes(name));
}

export const kernelBuild: Topic<'missingKernelOptions' | 'missingModules'> = {
  probes: [CONFIG, ...MODULE_LISTS, LOADED],
  interpret: (answers) => ({
    missingModules: attempt(() => listMissingModules(answers)),
    missingKernelOptions: attempt(() => listMissingOptions(answers)),
  }),
};
