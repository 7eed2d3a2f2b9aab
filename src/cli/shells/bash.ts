import template from '../../../templates/completion.bash?raw';
import { quoteShellWord } from '../../model/command.ts';
import type { Flag, Grammar, Subcommand, Values } from './grammar.ts';

const offerOf = (values: Values): string =>
  quoteShellWord(typeof values === 'string' ? `@${values}` : values.join(' '));

function branchOf(pattern: string, flags: readonly Flag[], argument: Subcommand['argument']): string[] {
  const taking = flags.flatMap(({ names, values }) =>
    values === undefined ? [] : `        ${names.join(' | ')}) values=${offerOf(values)} ;;`,
  );
  return [
    `    ${pattern})`,
    `      flags=${offerOf(flags.flatMap(({ names }) => names))}`,
    ...(argument === undefined ? [] : [`      arguments=${offerOf(argument.values)}`]),
    ...(taking.length === 0 ? [] : ['      case $previous in', ...taking, '      esac']),
    '      ;;',
  ];
}

export function bashScript({ flags, commands }: Grammar): string {
  const branches = [
    ...branchOf("''", flags, { values: commands.map(({ name }) => name), repeats: false }),
    ...branchOf('-*', flags, undefined),
    ...commands.flatMap((command) => branchOf(command.name, command.flags, command.argument)),
  ];
  return template.replace(/^ *# BRANCHES$/m, () => branches.join('\n')).trimEnd();
}
