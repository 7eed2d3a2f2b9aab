import { system } from '../../probe.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { uname, unameIfKnown } from './platform.ts';

const UID = system('uid');
const USER = system('user');

const GO_ARCHITECTURES: [string, RegExp][] = [
  ['amd64', /^(x86_64|amd64)$/],
  ['arm64', /^(aarch64|arm64)$/],
  ['arm', /^arm/],
  ['386', /^i[3-6]86$/],
  ['loong64', /^loongarch64$/],
];

function readArchitecture(answers: Answers): string {
  // /proc/sys/kernel/arch exists only since Linux 6.1, but Red Hat and Debian end the kernel release with the
  // architecture.
  const suffix = /[.-](x86_64|amd64|aarch64|arm64|ppc64le|s390x)$/.exec(unameIfKnown(answers, 'kernel') ?? '')?.[1];
  const machine = unameIfKnown(answers, 'machine') ?? suffix ?? uname(answers, 'machine');
  return GO_ARCHITECTURES.find(([, pattern]) => pattern.test(machine))?.[0] ?? machine;
}

export const identity: Topic<'hostname' | 'arch' | 'kernel' | 'user'> = {
  probes: [UID, USER],
  interpret: (answers) => ({
    hostname: attempt(() => uname(answers, 'hostname')),
    arch: attempt(() => readArchitecture(answers)),
    kernel: attempt(() => uname(answers, 'kernel')),
    user: {
      name: attempt(() => answers.need(USER) || unknown('The user has no name.')),
      root: attempt(() => (answers.need(UID) || unknown('`id -u` gave nothing.')) === '0'),
    },
  }),
};
