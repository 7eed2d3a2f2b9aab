import type { Facts } from '../../../model/facts.ts';
import { exists, file, folder } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, type Topic } from '../probe-answers.ts';
import { parseAssignments } from './assignments.ts';
import { isMac, SYS } from './platform.ts';

type Mode = NonNullable<Facts['selinux']['mode']>;

const ENFORCE = file('/sys/fs/selinux/enforce');
const PROCESS_LABEL = file('/proc/self/attr/current');
const SELINUX_CONFIG = file('/etc/selinux/config');
const POLICY_DIRECTORIES = [folder('/usr/share/selinux/packages'), folder('/usr/share/selinux/packages/targeted')];
const USR_SHARE = exists('/usr/share');
const APPARMOR_ENABLED = file('/sys/module/apparmor/parameters/enabled');
const ACTIVE_MODULES = file('/sys/kernel/security/lsm');
const PARSERS = [exists('/sbin/apparmor_parser'), exists('/usr/sbin/apparmor_parser')];
const SBIN = [exists('/sbin'), exists('/usr/sbin')] as const;
const PROCESS_STATUS = file('/proc/self/status');

function isActive(answers: ProbeAnswers, module: string): boolean {
  return answers.getOptionalText(ACTIVE_MODULES)?.split(',').includes(module) ?? false;
}

function readSelinuxMode(answers: ProbeAnswers): Mode {
  const enforce = answers.getText(ENFORCE);
  if (enforce === undefined) {
    if (!isMac(answers)) answers.requireCopied(SYS);
    return 'disabled';
  }
  // Until a policy is loaded, every process is labelled `kernel` and nothing is enforced.
  if (answers.getOptionalText(PROCESS_LABEL)?.replaceAll('\0', '') === 'kernel') return 'disabled';
  if (enforce === '1') return 'enforcing';
  return enforce === '0' ? 'permissive' : throwUnknown(`${ENFORCE.path} holds neither 0 nor 1.`);
}

function readConfiguredMode(answers: ProbeAnswers): Mode {
  const config = answers.getText(SELINUX_CONFIG);
  if (config === undefined && !answers.isLive && !isMac(answers) && readSelinuxMode(answers) !== 'disabled') {
    answers.throwMissing(SELINUX_CONFIG);
  }
  const mode = parseAssignments(config ?? '')
    .get('SELINUX')
    ?.toLowerCase();
  return mode === 'enforcing' || mode === 'permissive' ? mode : 'disabled';
}

/** Detects each package by the policy module that it ships, because rpm is slow and cannot run in a copied tree. */
function listPolicyPackages(answers: ProbeAnswers): string[] {
  if (!isMac(answers)) answers.requireCopied(USR_SHARE);
  const modules = POLICY_DIRECTORIES.flatMap((source) => splitNonBlankLines(answers.getText(source) ?? ''));
  return ['container', 'k3s', 'rancher', 'rke2']
    .filter((name) => modules.some((module) => module.startsWith(`${name}.pp`)))
    .map((name) => `${name}-selinux`);
}

function isAppArmorEnabled(answers: ProbeAnswers): boolean {
  if (isActive(answers, 'apparmor') && answers.getOptionalText(APPARMOR_ENABLED) === undefined) return true;
  if (!isMac(answers)) answers.requireCopied(SYS);
  return answers.getText(APPARMOR_ENABLED)?.startsWith('Y') ?? false;
}

function hasParser(answers: ProbeAnswers): boolean {
  if (!isMac(answers)) answers.requireCopied(...SBIN, SYS);
  return answers.hasAny(PARSERS);
}

export const securityTopic: Topic<'selinux' | 'apparmor' | 'seccomp'> = {
  probes: [
    ENFORCE,
    PROCESS_LABEL,
    SELINUX_CONFIG,
    ...POLICY_DIRECTORIES,
    USR_SHARE,
    APPARMOR_ENABLED,
    ACTIVE_MODULES,
    ...PARSERS,
    ...SBIN,
    PROCESS_STATUS,
  ],
  interpret: (answers) => ({
    selinux: {
      mode: catchUnknown(() => readSelinuxMode(answers)),
      configured: catchUnknown(() => readConfiguredMode(answers)),
      policyPackages: catchUnknown(() => listPolicyPackages(answers)),
    },
    apparmor: {
      enabled: catchUnknown(() => isAppArmorEnabled(answers)),
      parser: catchUnknown(() => hasParser(answers)),
    },
    seccomp: catchUnknown(() => !isMac(answers) && /^Seccomp:/m.test(answers.requireText(PROCESS_STATUS))),
  }),
};
