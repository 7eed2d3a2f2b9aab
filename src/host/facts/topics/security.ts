import type { Facts } from '../../../model/facts.ts';
import { exists, file, folder } from '../../probe.ts';
import { type Answers, linesOf, type Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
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

function isActive(answers: Answers, module: string): boolean {
  return answers.peek(ACTIVE_MODULES)?.split(',').includes(module) ?? false;
}

function readSelinuxMode(answers: Answers): Mode {
  const enforce = answers.text(ENFORCE);
  if (enforce === undefined) {
    if (!isMac(answers)) answers.needCopied(SYS);
    return 'disabled';
  }
  // Until a policy is loaded, every process is labelled `kernel` and nothing is enforced.
  if (answers.peek(PROCESS_LABEL)?.replaceAll('\0', '') === 'kernel') return 'disabled';
  if (enforce === '1') return 'enforcing';
  return enforce === '0' ? 'permissive' : unknown(`${ENFORCE.path} holds neither 0 nor 1.`);
}

function readConfiguredMode(answers: Answers): Mode {
  const config = answers.text(SELINUX_CONFIG);
  if (config === undefined && !answers.live && !isMac(answers) && readSelinuxMode(answers) !== 'disabled') {
    answers.lacks(SELINUX_CONFIG);
  }
  const mode = parseAssignments(config ?? '')
    .get('SELINUX')
    ?.toLowerCase();
  return mode === 'enforcing' || mode === 'permissive' ? mode : 'disabled';
}

/** Detects each package by the policy module that it ships, because rpm is slow and cannot run in a copied tree. */
function listPolicyPackages(answers: Answers): string[] {
  if (!isMac(answers)) answers.needCopied(USR_SHARE);
  const modules = POLICY_DIRECTORIES.flatMap((source) => linesOf(answers.text(source) ?? ''));
  return ['container', 'k3s', 'rancher', 'rke2']
    .filter((name) => modules.some((module) => module.startsWith(`${name}.pp`)))
    .map((name) => `${name}-selinux`);
}

function isAppArmorEnabled(answers: Answers): boolean {
  if (isActive(answers, 'apparmor') && answers.peek(APPARMOR_ENABLED) === undefined) return true;
  if (!isMac(answers)) answers.needCopied(SYS);
  return answers.text(APPARMOR_ENABLED)?.startsWith('Y') ?? false;
}

function hasParser(answers: Answers): boolean {
  if (!isMac(answers)) answers.needCopied(...SBIN, SYS);
  return answers.hasAny(PARSERS);
}

export const security: Topic<'selinux' | 'apparmor' | 'seccomp'> = {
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
      mode: attempt(() => readSelinuxMode(answers)),
      configured: attempt(() => readConfiguredMode(answers)),
      policyPackages: attempt(() => listPolicyPackages(answers)),
    },
    apparmor: { enabled: attempt(() => isAppArmorEnabled(answers)), parser: attempt(() => hasParser(answers)) },
    seccomp: attempt(() => !isMac(answers) && /^Seccomp:/m.test(answers.need(PROCESS_STATUS))),
  }),
};
