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

function parseAmount(text: string | undefined, label: string): number {
  return /^\d{1,15}(\.\d+)?$/.test(text ?? '') ? Number(text) : unknown(`The host gave no number for its ${label}.`);
}

function findKibibytes(memoryInfo: string, key: string): string | undefined {
  return new RegExp(`^${key}:\\s*(\\d+) kB`, 'm').exec(memoryInfo)?.[1];
}

function readMemoryMiB(answers: Answers): number {
  if (isMac(answers)) return Math.floor(parseAmount(answers.need(MEMORY_BYTES), 'memory') / 1024 ** 2);
  return Math.floor(parseAmount(findKibibytes(answers.need(MEMORY_INFO), 'MemTotal'), 'memory') / 1024);
}

/** The size is rounded up, so that even a tiny amount of swap counts. */
function readSwapMiB(answers: Answers): number {
  if (isMac(answers)) return Math.ceil(parseAmount(/total = ([\d.]+)M/.exec(answers.need(MAC_SWAP))?.[1], 'swap'));
  const total = Number(findKibibytes(answers.peek(MEMORY_INFO) ?? '', 'SwapTotal') ?? Number.NaN);
  const table = Number.isSafeInteger(total) ? answers.peek(SWAPS) : answers.need(SWAPS);
  const areas = linesOf(table ?? '').slice(1);
  const listed = areas.reduce((sum, area) => sum + parseAmount(wordsOf(area)[2], 'swap'), 0);
  return Math.ceil((listed || (Number.isSafeInteger(total) ? total : 0)) / 1024);
}

function countCpus(answers: Answers): number {
  const counted = Number(answers.peek(CPUS));
  if (Number.isSafeInteger(counted) && counted > 0) return counted;
  return answers.need(CPU_INFO).match(/^processor\s/gm)?.length ?? unknown(`${CPU_INFO.path} lists no processor.`);
}

/** The size is rounded down coarsely, because otherwise every log line written on the host would change the facts. */
function readDiskFreeMiB(answers: Answers): number {
  const free = parseAmount(answers.need(FREE_KIB), 'free disk space') / 1024;
  const step = free < 4096 ? 128 : 1024;
  return Math.floor(free / step) * step;
}

export const resources: Topic<'swapMiB' | 'cpus' | 'memoryMiB' | 'diskFreeMiB'> = {
  probes: [MEMORY_INFO, SWAPS, CPUS, MEMORY_BYTES, FREE_KIB, MAC_SWAP],
  interpret: (answers) => ({
    swapMiB: attempt(() => readSwapMiB(answers)),
    cpus: attempt(() => countCpus(answers)),
    memoryMiB: attempt(() => readMemoryMiB(answers)),
    diskFreeMiB: attempt(() => readDiskFreeMiB(answers)),
  }),
};
