import { exists, file, type Probe, system } from '../../probe.ts';
import type { Answers } from '../answers.ts';
import { attempt, Unknown, unknown } from '../draft.ts';

// This file has the probes and helpers that several topics share.

export const MAC_VERSION = file('/System/Library/CoreServices/SystemVersion.plist');
export const ON_A_MAC = { onlyWith: MAC_VERSION.path };
export const SYS = exists('/sys');
export const PROC = exists('/proc');
export const CPU_INFO = file('/proc/cpuinfo', '^processor|Raspberry Pi');

const UNAME_SOURCES = {
  hostname: [system('hostname'), file('/proc/sys/kernel/hostname'), file('/etc/hostname')],
  kernel: [system('kernel'), file('/proc/sys/kernel/osrelease')],
  machine: [system('machine'), file('/proc/sys/kernel/arch')],
} satisfies Record<string, [Probe, Probe, ...Probe[]]>;

export const PLATFORM_PROBES = [MAC_VERSION, SYS, PROC, CPU_INFO, ...Object.values(UNAME_SOURCES).flat()];

export function isMac(answers: Answers): boolean {
  return answers.peek(MAC_VERSION) !== undefined;
}

/** Returns a value that `uname` prints. For a copied tree, the value comes from the copied files. */
export function uname(answers: Answers, name: keyof typeof UNAME_SOURCES): string {
  const sources = UNAME_SOURCES[name];
  const text = sources.map((source) => answers.peek(source)).find(Boolean) ?? answers.need(sources[1]);
  return text.split('\n')[0] || unknown(`The host's ${name} is empty.`);
}

export function unameIfKnown(answers: Answers, name: keyof typeof UNAME_SOURCES): string | undefined {
  const value = attempt(() => uname(answers, name));
  return value instanceof Unknown ? undefined : value;
}

export function needLinux(answers: Answers): void {
  if (isMac(answers)) unknown("macOS has no such thing; containers use the kernel of the engine's virtual machine.");
}
