import { quoteShellWord } from '../../model/command.ts';
import type { CompletionValues, Flag, Grammar, Subcommand } from './grammar.ts';

const ACTIONS = { files: '_files', folders: '_files -/', hosts: '_hosts', text: ' ' };

const formatAction = (values: CompletionValues): string =>
  typeof values === 'string' ? ACTIONS[values] : `(${values.join(' ')})`;

/** Formats a flag for `_arguments`. Each name excludes the others, and a value follows a space or `=`. */
function formatFlagSpecs({ names, description, values }: Flag): string[] {
  const explanation = `[${description.replace(/[[\]\\:]/g, '\\$&')}]`;
  return names.map((name) => {
    const start = `(${names.join(' ')})${name}`;
    if (values === undefined) return start + explanation;
    return `${start}${name.startsWith('--') ? '=' : '+'}${explanation}:value:${formatAction(values)}`;
  });
}

function formatArgumentsCall({ flags, argument }: Pick<Subcommand, 'flags' | 'argument'>): string {
  const last =
    argument === undefined ? [] : [`${argument.repeats ? '*' : '1'}:argument:${formatAction(argument.values)}`];
  return ['_arguments -S', ...[...flags.flatMap(formatFlagSpecs), ...last].map(quoteShellWord)].join(' \\\n        ');
}

export function formatZshScript({ flags, commands }: Grammar): string {
  return `#compdef kubeusher
# Tab completion for kubeusher, from: kubeusher completion zsh

_kubeusher() {
  local -a subcommands=(
${commands.map(({ name, description }) => `    ${quoteShellWord(`${name}:${description}`)}`).join('\n')}
  )
  local subcommand=$words[2]
  if [[ $subcommand != -* ]]; then
    if (( CURRENT == 2 )); then
      _describe command subcommands
      return
    fi
    shift words
    (( CURRENT-- ))
  fi
  case $subcommand in
    -*)
      ${formatArgumentsCall({ flags })} ;;
${commands.map((command) => `    ${command.name})\n      ${formatArgumentsCall(command)} ;;`).join('\n')}
  esac
}

# Loaded from $fpath, this file is itself the function's first call. Otherwise it was sourced.
if [[ $funcstack[1] == _kubeusher ]]; then _kubeusher "$@"; else compdef _kubeusher kubeusher; fi`;
}
