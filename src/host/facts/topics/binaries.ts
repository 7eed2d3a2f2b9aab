import { binary, describeProbe, output } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';
import { requireLinux } from './platform.ts';

const BINARIES = ['conntrack', 'cp', 'ip', 'iptables', 'losetup', 'mount', 'nsenter'].map(binary);
const CONTAINERD = binary('containerd');
const CONTAINERD_VERSION = output(['containerd', '--version']);

/** The output consists of `containerd`, the Go package's name, the version and the commit. */
function readContainerdVersion(answers: ProbeAnswers): string {
  if (!answers.has(CONTAINERD)) return 'none';
  const version = / v?(\d+\.\d+\.\d+)/.exec(answers.requireText(CONTAINERD_VERSION))?.[1];
  return version ?? throwUnknown(`${describeProbe(CONTAINERD_VERSION)} printed no version.`);
}

export const binariesTopic: Topic<'missingPrograms' | 'containerd'> = {
  probes: [...BINARIES, CONTAINERD, CONTAINERD_VERSION],
  interpret: (answers) => ({
    missingPrograms: catchUnknown(() => {
      requireLinux(answers);
      return BINARIES.filter((probe) => !answers.has(probe)).map(describeProbe);
    }),
    containerd: catchUnknown(() => readContainerdVersion(answers)),
  }),
};
