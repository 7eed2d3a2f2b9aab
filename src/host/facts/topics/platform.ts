import { exists, file, type Probe, system } from '../../probe.ts';
import { catchUnknown, throwUnknown, UnknownFact } from '../draft.ts';
import type { ProbeAnswers } from '../probe-answers.ts';

// This file has the probes and helpers that several topics share.

export const MAC_VERSION = file('/System/Library/CoreServices/SystemVersion.plist');
export const ONLY_ON_MAC = { onlyWith: MAC_VERSION.path };
export const SYS = exists('/sys');
export const PROC = exists('/proc');
export const CPU_INFO = file('/proc/cpuinfo', '^processor|Raspberry Pi');

const UNAME_SOURCES = {
  hostname: [system('hostname'), file('/proc/sys/kernel/hostname'), file('/etc/hostname')],
  kernel: [system('kernel'), file('/proc/sys/kernel/osrelease')],
  machine: [system('machine'), file('/proc/sys/kernel/arch')],
} satisfies Record<string, [Probe, Probe, ...Probe[]]>;

export const PLATFORM_PROBES = [MAC_VERSION, SYS, PROC, CPU_INFO, ...Object.values(UNAME_SOURCES).flat()];

export function isMac(answers: ProbeAnswers): boolean {
  return answers.getOptionalText(MAC_VERSION) !== undefined;
}

/** Returns a value that `uname` prints. For a copied tree, the value comes from the copied files. */
export function readUname(answers: ProbeAnswers, name: keyof typeof UNAME_SOURCES): string {
  const sources = UNAME_SOURCES[name];
  const text =
    sources.map((source) => answers.getOptionalText(source)).find(Boolean) ?? answers.requireText(sources[1]);
  return text.split('\n')[0] || throwUnknown(`The host's ${name} is empty.`);
}

export function readUnameIfKnown(answers: ProbeAnswers, name: keyof typeof UNAME_SOURCES): string | undefined {
  const value = catchUnknown(() => readUname(answers, name));
  return value instanceof UnknownFact ? undefined : value;
}

export function requireLinux(answers: ProbeAnswers): void {
  if (isMac(answers))
    throwUnknown("macOS has no such thing; containers use the kernel of the engine's virtual machine.");
}
