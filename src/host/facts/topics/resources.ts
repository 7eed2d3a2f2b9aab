import { file, output, system } from '../../probe.ts';
import { type Answers, linesOf, type Topic, wordsOf } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';
import { CPU_INFO, isMac, ON_A_MAC } from './platform.ts';

const MEMORY_INFO = file('/proc/meminfo');
const SWAPS = file('/proc/swaps');
const CPUS = system('cpus');
const MEMORY_BYTES = system('memoryBytes');
const FREE_KIB = system('freeKiB');
const MAC_SWAP = output(['sysctl', '-n', 'vm.swapusage'], ON_A_MAC);

function amount(text: string | undefined, what: string): number {
  return /^\d{1,15}(\.\d+)?$/.test(text ?? '') ? Number(text) : unknown(`The host gave no number for its ${what}.`);
}

function kibibytesOf(memoryInfo: string, key: string): string | undefined {
  return new RegExp(`^${key}:\\s*(\\d+) kB`, 'm').exec(memoryInfo)?.[1];
}

function memoryMiB(answers: Answers): number {
  if (isMac(answers)) return Math.floor(amount(answers.need(MEMORY_BYTES), 'memory') / 1024 ** 2);
  return Math.floor(amount(kibibytesOf(answers.need(MEMORY_INFO), 'MemTotal'), 'memory') / 1024);
}

/** Rounded up, so that any swap at all counts. */
function swapMiB(answers: Answers): number {
  if (isMac(answers)) return Math.ceil(amount(/total = ([\d.]+)M/.exec(answers.need(MAC_SWAP))?.[1], 'swap'));
  const total = Number(kibibytesOf(answers.peek(MEMORY_INFO) ?? '', 'SwapTotal') ?? Number.NaN);
  const table = Number.isSafeInteger(total) ? answers.peek(SWAPS) : answers.need(SWAPS);
  const areas = linesOf(table ?? '').slice(1);
  const listed = areas.reduce((sum, area) => sum + amount(wordsOf(area)[2], 'swap'), 0);
  return Math.ceil((listed || (Number.isSafeInteger(total) ? total : 0)) / 1024);
}

function cpus(answers: Answers): number {
  const counted = Number(answers.peek(CPUS));
  if (Number.isSafeInteger(counted) && counted > 0) return counted;
  return answers.need(CPU_INFO).match(/^processor\s/gm)?.length ?? unknown(`${CPU_INFO.path} lists no processor.`);
}

/** Rounded down, since every log line would otherwise change the facts. */
function diskFreeMiB(answers: Answers): number {
  const free = amount(answers.need(FREE_KIB), 'free disk space') / 1024;
  const step = free < 4096 ? 128 : 1024;
  return Math.floor(free / step) * step;
}

export const resources: Topic<'swapMiB' | 'cpus' | 'memoryMiB' | 'diskFreeMiB'> = {
  probes: [MEMORY_INFO, SWAPS, CPUS, MEMORY_BYTES, FREE_KIB, MAC_SWAP],
  interpret: (answers) => ({
    swapMiB: attempt(() => swapMiB(answers)),
    cpus: attempt(() => cpus(answers)),
    memoryMiB: attempt(() => memoryMiB(answers)),
    diskFreeMiB: attempt(() => diskFreeMiB(answers)),
  }),
};
