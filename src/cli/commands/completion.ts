import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { JSON_OPTION } from '../options.ts';

export const completionCommand: CommandDefinition = {
  name: 'completion',
  description: 'print a shell completion script',
  examples: [
    ['For bash; source the file in ~/.bashrc', 'completion bash > ~/.kubeusher.bash'],
    ['For zsh, in a folder of $fpath', 'completion zsh > ~/.zfunc/_kubeusher'],
    ['For fish', 'completion fish > ~/.config/fish/completions/kubeusher.fish'],
  ],
  define: (command) => command.argument('<shell>', 'bash, zsh, fish').option(...JSON_OPTION),
  async run({ args: [shell = ''], program }): Promise<Report> {
    const { buildCompletionReport: completion } = await import('../completion.ts');
    return completion(shell, program);
  },
};
