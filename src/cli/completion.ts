import type { Command } from 'commander';
import { parseFlag } from '../operations/flag-value.ts';
import { makeChoiceParser } from '../spec/fields.ts';
import { command } from '../ui/lines.ts';
import { EXIT, type Report } from '../ui/terminal.ts';
import { bashScript } from './shells/bash.ts';
import { fishScript } from './shells/fish.ts';
import { grammarOf, SHELLS } from './shells/grammar.ts';
import { zshScript } from './shells/zsh.ts';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

/** The scripts contain every possible completion, so pressing Tab does not have to start kubeusher. */
export function completion(shellName: string, program: Command): Report {
  const shell = parseFlag('The shell', shellName, makeChoiceParser(SHELLS)) ?? 'bash';
  const script = SCRIPTS[shell](grammarOf(program));
  return {
    exitCode: EXIT.fine,
    data: { findings: [], script },
    lines: script.split('\n').map((line) => command(line, 0)),
  };
}
