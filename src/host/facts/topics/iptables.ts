import { binary, output } from '../../probe.ts';
import { catchUnknown, throwUnknown } from '../draft.ts';
import type { ProbeAnswers, Topic } from '../probe-answers.ts';

const IPTABLES = binary('iptables');
const VERSION = output(['iptables', '--version']);

/** Parses a line such as `iptables v1.8.7 (nf_tables)`. Versions before 1.8 have no suffix, and are always legacy. */
function readVersionLine(answers: ProbeAnswers): { version: string; flavour: 'nft' | 'legacy' } {
  if (!answers.has(IPTABLES)) throwUnknown('iptables is not installed.');
  const text = answers.requireText(VERSION);
  const version = /\bv(\d+\.\d+\.\d+)/.exec(text)?.[1] ?? throwUnknown('iptables did not print a version.');
  return { version, flavour: text.includes('nf_tables') ? 'nft' : 'legacy' };
}

export const iptablesTopic: Topic<'iptables'> = {
  probes: [IPTABLES, VERSION],
  interpret: (answers) => ({
    iptables: {
      flavour: catchUnknown(() => (answers.has(IPTABLES) ? readVersionLine(answers).flavour : 'none')),
      version: catchUnknown(() => readVersionLine(answers).version),
    },
  }),
};
