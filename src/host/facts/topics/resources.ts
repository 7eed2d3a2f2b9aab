import { file, output, system } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import { type ProbeAnswers, splitNonBlankLines, splitWords, type Topic } from '../probe-answers.ts';
import { CPU_INFO, isMac, ONLY_ON_MAC } from './platform.ts';

const MEMORY_INFO = file('/proc/meminfo');
const SWAPS = file('/proc/swaps');
const CPUS = system('cpus');
const MEMORY_BYTES = system('memoryBytes');
const FREE_KIB = system('freeKiB');
const MAC_SWAP = output(['sysctl', '-n', 'vm.swapusage'], ONLY_ON_MAC);

function parseAmount(text: string | undefined, label: string): number {
  return /^\d{1,15}(\.\d+)?$/.test(text ?? '')
    ? Number(text)
    : throwUnknown(`The host gave no number for its ${label}.`);
}

function findKibibytes(memoryInfo: string, key: string): string | undefined {
  return new RegExp(`^${key}:\\s*(\\d+) kB`, 'm').exec(memoryInfo)?.[1];
}

function readMemoryMiB(answers: ProbeAnswers): number {
  if (isMac(answers)) return Math.floor(parseAmount(answers.requireText(MEMORY_BYTES), 'memory') / 1024 ** 2);
  return Math.floor(parseAmount(findKibibytes(answers.requireText(MEMORY_INFO), 'MemTotal'), 'memory') / 1024);
}

/** The size is rounded up, so that even a tiny amount of swap counts. */
function readSwapMiB(answers: ProbeAnswers): number {
  if (isMac(answers))
    return Math.ceil(parseAmount(/total = ([\d.]+)M/.exec(answers.requireText(MAC_SWAP))?.[1], 'swap'));
  const total = Number(findKibibytes(answers.getOptionalText(MEMORY_INFO) ?? '', 'SwapTotal') ?? Number.NaN);
  const table = Number.isSafeInteger(total) ? answers.getOptionalText(SWAPS) : answers.requireText(SWAPS);
  const areas = splitNonBlankLines(table ?? '').slice(1);
  const listed = areas.reduce((sum, area) => sum + parseAmount(splitWords(area)[2], 'swap'), 0);
  return Math.ceil((listed || (Number.isSafeInteger(total) ? total : 0)) / 1024);
}

function countCpus(answers: ProbeAnswers): number {
  const counted = Number(answers.getOptionalText(CPUS));
  if (Number.isSafeInteger(counted) && counted > 0) return counted;
  return (
    answers.requireText(CPU_INFO).match(/^processor\s/gm)?.length ??
    throwUnknown(`${CPU_INFO.path} lists no processor.`)
  );
}

/** The size is rounded down coarsely, because otherwise every log line written on the host would change the facts. */
function readDiskFreeMiB(answers: ProbeAnswers): number {
  const free = parseAmount(answers.requireText(FREE_KIB), 'free disk space') / 1024;
  const step = free < 4096 ? 128 : 1024;
  return Math.floor(free / step) * step;
}

export const resourcesTopic: Topic<'swapMiB' | 'cpus' | 'memoryMiB' | 'diskFreeMiB'> = {
  probes: [MEMORY_INFO, SWAPS, CPUS, MEMORY_BYTES, FREE_KIB, MAC_SWAP],
  interpret: (answers) => ({
    swapMiB: catchUnknown(() => readSwapMiB(answers)),
    cpus: catchUnknown(() => countCpus(answers)),
    memoryMiB: catchUnknown(() => readMemoryMiB(answers)),
    diskFreeMiB: catchUnknown(() => readDiskFreeMiB(answers)),
  }),
};
