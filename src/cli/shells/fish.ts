import type { CompletionValues, Flag, Grammar } from './grammar.ts';

const quote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

const BUILT_IN_COMPLETIONS = {
  files: '--force-files',
  folders: "--no-files --arguments '(__fish_complete_directories (commandline --current-token))'",
  hosts: "--no-files --arguments '(__fish_complete_user_at_hosts)'",
  text: '--no-files',
};

const formatValues = (values: CompletionValues): string =>
  typeof values === 'string' ? BUILT_IN_COMPLETIONS[values] : `--no-files --arguments ${quote(values.join(' '))}`;

const formatRule = (condition: string, rest: string): string => `complete -c kubeusher -n ${quote(condition)} ${rest}`;

function formatFlagRule(condition: string, { names, description, values }: Flag): string {
  const nameOptions = names.map((name) => (name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  const valueOptions = values === undefined ? [] : ['--require-parameter', formatValues(values)];
  return formatRule(condition, [...nameOptions, ...valueOptions, `-d ${quote(description)}`].join(' '));
}

export function formatFishScript({ flags, commands }: Grammar): string {
  const rules = commands.flatMap(({ name, description, flags: commandFlags, argument }) => [
    formatRule("__kubeusher_in ''", `-a ${name} -d ${quote(description)}`),
    ...commandFlags.map((flag) => formatFlagRule(`__kubeusher_in ${name}`, flag)),
    ...(argument === undefined ? [] : [formatRule(`__kubeusher_in ${name}`, formatValues(argument.values))]),
  ]);
  return `# Tab completion for kubeusher, from: kubeusher completion fish

# Whether the finished word after the program's name matches a pattern. With no such word, '' matches.
function __kubeusher_in
    set -l words (commandline -opc)
    string match --quiet -- $argv[1] "$words[2]"
end

complete -c kubeusher --no-files
${[...flags.map((flag) => formatFlagRule("__kubeusher_in ''; or __kubeusher_in '-*'", flag)), ...rules].join('\n')}`;
}
