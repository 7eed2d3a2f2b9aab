import { output, program, subject } from '../../probe.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { needLinux } from './platform.ts';

const BINARIES = ['conntrack', 'cp', 'ip', 'iptables', 'losetup', 'mount', 'nsenter'].map(program);
const CONTAINERD = program('containerd');
const CONTAINERD_VERSION = output(['containerd', '--version']);

/** The output consists of `containerd`, the Go package's name, the version and the commit. */
function readContainerdVersion(answers: Answers): string {
  if (!answers.has(CONTAINERD)) return 'none';
  const version = / v?(\d+\.\d+\.\d+)/.exec(answers.need(CONTAINERD_VERSION))?.[1];
  return version ?? unknown(`${subject(CONTAINERD_VERSION)} printed no version.`);
}

export const programs: Topic<'missingPrograms' | 'containerd'> = {
  probes: [...BINARIES, CONTAINERD, CONTAINERD_VERSION],
  interpret: (answers) => ({
    missingPrograms: attempt(() => {
      needLinux(answers);
      return BINARIES.filter((probe) => !answers.has(probe)).map(subject);
    }),
    containerd: attempt(() => readContainerdVersion(answers)),
  }),
};
