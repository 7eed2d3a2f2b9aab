import { basename } from 'node:path';
import { markUnknown } from '../common/unknown-values.ts';
import type { Token } from '../rancher/flags.ts';

/** A simple command of a script, with its words expanded. */
export interface ShellCommand {
  line: number;
  /** The command as it is written, which shows what is inside its substitutions. */
  source: string;
  /** The program and its arguments, without `sudo` and the like. */
  args: Token[];
  /** The variables that the program gets. */
  environment: Map<string, Token>;
  /** The variables that are set but do not reach the program, each with the cause. */
  withheld: Map<string, Token & { cause: string }>;
  /** The command before this one in a pipeline. */
  upstream?: ShellCommand;
  /** A here-document or a here-string. */
  input?: Token;
  outputs: { path: string; isAppend: boolean }[];
  /** The destination of the ssh command that runs it. It is empty if the command runs somewhere that has no name. */
  host?: string;
  /** The branches, such as those of an `if`, that the command is in. */
  branches: readonly object[];
}

export const MAX_ARGUMENTS = 1000;
export const SHELL = /^(ba|da|a|z)?sh$/;

const WRAPPERS = /^(sudo|doas|env|exec|nohup|command|time)$/;
const WRAPPER_OPTIONS_WITH_VALUE = /^-[ugCp]$/;

export function getProgram({ args }: Pick<ShellCommand, 'args'>): string {
  return basename(args[0]?.text ?? '');
}

/** sudo starts with an empty environment, except for the variables that an option keeps. */
function resetEnvironment({ environment, withheld }: ShellCommand, options: readonly string[]): void {
  if (options.some((option) => /^(-[a-zA-Z]*E[a-zA-Z]*|--preserve-env)$/.test(option))) return;
  const kept = options.flatMap((option) => /^--preserve-env=(.*)/.exec(option)?.[1]?.split(',') ?? []);
  for (const [name, value] of environment) {
    if (kept.includes(name)) continue;
    environment.delete(name);
    withheld.set(name, { ...value, cause: 'sudo does not pass it on' });
  }
}

/** Removes the programs that only start another one, and keeps what they do to its environment. */
export function unwrapCommand(command: ShellCommand): void {
  const { args, environment, withheld } = command;
  while (WRAPPERS.test(getProgram(command))) {
    const wrapper = getProgram(command);
    const options: string[] = [];
    for (args.shift(); args[0]?.text.startsWith('-'); args.shift()) {
      options.push(args[0].text);
      if (WRAPPER_OPTIONS_WITH_VALUE.test(args[0].text)) args.shift();
    }
    if (wrapper === 'sudo' || wrapper === 'doas') resetEnvironment(command, options);
    for (let token = args[0]; token !== undefined; token = args[0]) {
      const [, name, text = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(token.text) ?? [];
      if (name === undefined) break;
      environment.set(name, { ...token, text });
      withheld.delete(name);
      args.shift();
    }
  }
}

/** Returns what a command prints, if it only passes on text that the script has. */
export function findOutput(command: ShellCommand): Token | undefined {
  const program = getProgram(command);
  const args = command.args.slice(1).map(({ text }) => text);
  const { line } = command;
  const decodeLineBreaks = (text: string): string => text.replaceAll('\\n', '\n');
  if (program === 'echo') {
    const text = (/^-[neE]+$/.test(args[0] ?? '') ? args.slice(1) : args).join(' ');
    return { line, text: `${/^-n?e/.test(args[0] ?? '') ? decodeLineBreaks(text) : text}\n` };
  }
  if (program === 'printf') {
    const [format = '', ...values] = args;
    let text = '';
    // The format is used again for as long as there are values.
    do text += decodeLineBreaks(format).replace(/%[sd]/g, () => values.shift() ?? '');
    while (values.length > 0 && /%[sd]/.test(format));
    return { line, text };
  }
  if (program === 'envsubst') {
    const input = findInput(command);
    const getValue = (whole: string, name: string): string => command.environment.get(name)?.text ?? markUnknown(whole);
    return input && { ...input, text: input.text.replace(/\$\{?([A-Za-z_]\w*)\}?/g, getValue) };
  }
  return program === 'tee' || (program === 'cat' && args.every((arg) => arg === '-')) ? findInput(command) : undefined;
}

export function findInput({ input, upstream }: ShellCommand): Token | undefined {
  return input ?? (upstream && findOutput(upstream));
}

const SSH_OPTIONS_WITH_VALUE = /^-[BbcDEeFIiJLlmOopQRSWw]$/;

function findSshScript(command: ShellCommand): { script?: Token; host?: string } {
  const args = command.args.slice(1);
  const options = new Map<string, string | undefined>();
  for (let option = args[0]?.text; option?.startsWith('-'); option = args[0]?.text)
    options.set(option, args.splice(0, SSH_OPTIONS_WITH_VALUE.test(option) ? 2 : 1)[1]?.text);
  const [destination, ...words] = args;
  const login = `${options.has('-l') ? `${options.get('-l')}@` : ''}${destination?.text}`;
  const text = words.map((word) => word.text).join(' ');
  const readsInput = /^(sudo )?((ba)?sh( -s)?)?$/.test(text);
  return {
    script: readsInput ? findInput(command) : { text, line: words[0]?.line ?? command.line },
    host: options.has('-p') ? `ssh://${login}:${options.get('-p')}` : login,
  };
}

/** Finds the script that a command gives to another shell, as `ssh` and `sh -c` do, also behind `docker exec`. */
export function findInnerScript(command: ShellCommand): { script?: Token; host?: string } {
  const { args, line } = command;
  const program = getProgram(command);
  if (program === 'ssh') return findSshScript(command);
  if (program === 'eval')
    return {
      script: {
        line,
        text: args
          .slice(1)
          .map(({ text }) => text)
          .join(' '),
      },
    };
  const option = args.findIndex(
    ({ text }, index) => /^-[a-z]*c$/.test(text) && SHELL.test(getProgram({ args: args.slice(index - 1, index) })),
  );
  // Another program may start that shell in a container or a virtual machine, which is not this host.
  if (option > 0 && program !== 'echo') return { script: args[option + 1], host: SHELL.test(program) ? undefined : '' };
  return { script: SHELL.test(program) ? command.input : undefined };
}
