import type { Command } from 'commander';
import { parseFlag } from '../operations/flag-value.ts';
import { makeChoiceParser } from '../spec/fields.ts';
import { command } from '../ui/lines.ts';
import { EXIT_CODES, type Report } from '../ui/terminal.ts';
import { formatBashScript } from './shells/bash.ts';
import { formatFishScript } from './shells/fish.ts';
import { buildGrammar, SHELLS } from './shells/grammar.ts';
import { formatZshScript } from './shells/zsh.ts';

const SCRIPTS = { bash: formatBashScript, zsh: formatZshScript, fish: formatFishScript };

/** The scripts contain every possible completion, so pressing Tab does not have to start kubeusher. */
export function buildCompletionReport(shellName: string, program: Command): Report {
  const shell = parseFlag('The shell', shellName, makeChoiceParser(SHELLS)) ?? 'bash';
  const script = SCRIPTS[shell](buildGrammar(program));
  return {
    exitCode: EXIT_CODES.fine,
    data: { findings: [], script },
    lines: script.split('\n').map((line) => command(line, 0)),
  };
}
