import template from '../../../templates/completion.bash?raw';
import { quoteShellWord } from '../../model/command.ts';
import type { CompletionValues, Flag, Grammar, Subcommand } from './grammar.ts';

const formatValues = (values: CompletionValues): string =>
  quoteShellWord(typeof values === 'string' ? `@${values}` : values.join(' '));

function formatCaseBranch(pattern: string, flags: readonly Flag[], argument: Subcommand['argument']): string[] {
  const valueBranches = flags.flatMap(({ names, values }) =>
    values === undefined ? [] : `        ${names.join(' | ')}) values=${formatValues(values)} ;;`,
  );
  return [
    `    ${pattern})`,
    `      flags=${formatValues(flags.flatMap(({ names }) => names))}`,
    ...(argument === undefined ? [] : [`      arguments=${formatValues(argument.values)}`]),
    ...(valueBranches.length === 0 ? [] : ['      case $previous in', ...valueBranches, '      esac']),
    '      ;;',
  ];
}

export function formatBashScript({ flags, commands }: Grammar): string {
  const branches = [
    ...formatCaseBranch("''", flags, { values: commands.map(({ name }) => name), repeats: false }),
    ...formatCaseBranch('-*', flags, undefined),
    ...commands.flatMap((command) => formatCaseBranch(command.name, command.flags, command.argument)),
  ];
  return template.replace(/^ *# BRANCHES$/m, () => branches.join('\n')).trimEnd();
}
