import { quoteShellWord } from '../../model/command.ts';
import type { Flag, Grammar, Subcommand, Values } from './grammar.ts';

const ACTIONS = { files: '_files', folders: '_files -/', hosts: '_hosts', text: ' ' };

const actionOf = (values: Values): string => (typeof values === 'string' ? ACTIONS[values] : `(${values.join(' ')})`);

/** As `_arguments` reads them: a flag excludes its other names, and its value follows after a space or `=`. */
function specsOf({ names, description, values }: Flag): string[] {
  const explained = `[${description.replace(/[[\]\\:]/g, '\\$&')}]`;
  return names.map((name) => {
    const start = `(${names.join(' ')})${name}`;
    if (values === undefined) return start + explained;
    return `${start}${name.startsWith('--') ? '=' : '+'}${explained}:value:${actionOf(values)}`;
  });
}

function argumentsCall({ flags, argument }: Pick<Subcommand, 'flags' | 'argument'>): string {
  const last = argument === undefined ? [] : [`${argument.repeats ? '*' : '1'}:argument:${actionOf(argument.values)}`];
  return ['_arguments -S', ...[...flags.flatMap(specsOf), ...last].map(quoteShellWord)].join(' \\\n        ');
}

export function zshScript({ flags, commands }: Grammar): string {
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
      ${argumentsCall({ flags })} ;;
${commands.map((command) => `    ${command.name})\n      ${argumentsCall(command)} ;;`).join('\n')}
  esac
}

# Loaded from $fpath, this file is itself the function's first call. Otherwise it was sourced.
if [[ $funcstack[1] == _kubeusher ]]; then _kubeusher "$@"; else compdef _kubeusher kubeusher; fi`;
}
