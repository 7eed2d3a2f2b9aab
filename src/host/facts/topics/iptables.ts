import { output, program } from '../../probe.ts';
import type { Answers, Topic } from '../answers.ts';
import { attempt, unknown } from '../draft.ts';

const IPTABLES = program('iptables');
const VERSION = output(['iptables', '--version']);

/** Parses a line such as `iptables v1.8.7 (nf_tables)`. Versions before 1.8 have no suffix, and are always legacy. */
function readVersionLine(answers: Answers): { version: string; flavour: 'nft' | 'legacy' } {
  if (!answers.has(IPTABLES)) unknown('iptables is not installed.');
  const text = answers.need(VERSION);
  const version = /\bv(\d+\.\d+\.\d+)/.exec(text)?.[1] ?? unknown('iptables did not print a version.');
  return { version, flavour: text.includes('nf_tables') ? 'nft' : 'legacy' };
}

export const iptables: Topic<'iptables'> = {
  probes: [IPTABLES, VERSION],
  interpret: (answers) => ({
    iptables: {
      flavour: attempt(() => (answers.has(IPTABLES) ? readVersionLine(answers).flavour : 'none')),
      version: attempt(() => readVersionLine(answers).version),
    },
  }),
};
