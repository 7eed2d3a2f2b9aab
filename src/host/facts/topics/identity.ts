import { system } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';
import { readUname, readUnameIfKnown } from './platform.ts';

const UID = system('uid');
const USER = system('user');

const GO_ARCHITECTURES: [string, RegExp][] = [
  ['amd64', /^(x86_64|amd64)$/],
  ['arm64', /^(aarch64|arm64)$/],
  ['arm', /^arm/],
  ['386', /^i[3-6]86$/],
  ['loong64', /^loongarch64$/],
];

function readArchitecture(answers: ProbeAnswers): string {
  // /proc/sys/kernel/arch exists only since Linux 6.1, but Red Hat and Debian end the kernel release with the
  // architecture.
  const suffix = /[.-](x86_64|amd64|aarch64|arm64|ppc64le|s390x)$/.exec(readUnameIfKnown(answers, 'kernel') ?? '')?.[1];
  const machine = readUnameIfKnown(answers, 'machine') ?? suffix ?? readUname(answers, 'machine');
  return GO_ARCHITECTURES.find(([, pattern]) => pattern.test(machine))?.[0] ?? machine;
}

export const identityTopic: Topic<'hostname' | 'arch' | 'kernel' | 'user'> = {
  probes: [UID, USER],
  interpret: (answers) => ({
    hostname: catchUnknown(() => readUname(answers, 'hostname')),
    arch: catchUnknown(() => readArchitecture(answers)),
    kernel: catchUnknown(() => readUname(answers, 'kernel')),
    user: {
      name: catchUnknown(() => answers.requireText(USER) || throwUnknown('The user has no name.')),
      root: catchUnknown(() => (answers.requireText(UID) || throwUnknown('`id -u` gave nothing.')) === '0'),
    },
  }),
};
