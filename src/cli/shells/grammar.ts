import type { Command, Option } from 'commander';
import { CNIS, INGRESSES, OPTIONAL_ADDONS } from '../../addons/addons.ts';
import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { DENIALS } from '../../diagnose/denials.ts';
import { SYMPTOMS } from '../../diagnose/symptoms.ts';
import { TYPICAL_HOSTS } from '../../host/facts/typical.ts';
import { formatMinor } from '../../model/cluster.ts';
import { EXPORT_FORMATS } from '../../model/export-format.ts';
import { DISTRO_IDS, POD_SECURITY_LEVELS, ROLES } from '../../model/spec.ts';
import { PITFALLS } from '../../pitfalls/pitfalls.ts';
import { PRESETS } from '../../spec/presets.ts';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

/** The completions for a value: a list of words, something that the shell can list itself, or free `text`. */
export type CompletionValues = readonly string[] | 'files' | 'folders' | 'hosts' | 'text';

export interface Flag {
  /** The short and long names, including their dashes. */
  names: string[];
  description: string;
  /** Absent for a flag that takes no value. */
  values?: CompletionValues;
}

export interface Subcommand {
  name: string;
  description: string;
  flags: Flag[];
  argument?: { values: CompletionValues; repeats: boolean };
}

export interface Grammar {
  /** The flags that are valid without a command: the wizard's, and `--version`. */
  flags: Flag[];
  commands: Subcommand[];
}

/**
 * Looks up the completions for a placeholder in a command's definition. A missing one throws, so the tests catch it.
 */
function getCompletionValues(command: string, placeholder: string): CompletionValues {
  const values = new Map<string, CompletionValues>([
    ['spec', 'files'],
    ['file', 'files'],
    ['path', 'files'],
    ['log', 'files'],
    ['dir', 'folders'],
    ['destination', 'hosts'],
    ['name', 'text'],
    ['count', 'text'],
    ['address', 'text'],
    ['node', 'text'],
    ['command', 'text'],
    ['format', EXPORT_FORMATS],
    ['role', ROLES],
    ['names', OPTIONAL_ADDONS.map(({ name }) => name)],
    ['preset', PRESETS.map(({ id }) => id)],
    ['distro', command === 'import' ? DISTRO_IDS.filter((id) => id !== 'existing') : DISTRO_IDS],
    ['version', KUBERNETES.map(({ minor }) => formatMinor(minor))],
    ['cni', CNIS],
    ['level', POD_SECURITY_LEVELS],
    ['ingress', INGRESSES],
    ['os', TYPICAL_HOSTS.map(({ id }) => id)],
    ['id', [...PITFALLS, ...DENIALS, ...SYMPTOMS].map(({ id }) => id).sort()],
    ['shell', SHELLS],
  ]).get(placeholder);
  if (values === undefined) throw new Error(`Completion has no values for <${placeholder}> of ${command}.`);
  return values;
}

function listFlags(command: Command): Flag[] {
  const toFlag = ({ short, long, flags, description }: Option): Flag => {
    const placeholder = /[<[](\w+)/.exec(flags)?.[1];
    return {
      names: [short, long].filter((name) => name !== undefined),
      description,
      values: placeholder === undefined ? undefined : getCompletionValues(command.name(), placeholder),
    };
  };
  return command.createHelp().visibleOptions(command).map(toFlag);
}

function toSubcommand(command: Command): Subcommand {
  const [first] = command.registeredArguments;
  return {
    name: command.name(),
    description: command.description(),
    flags: listFlags(command),
    argument: first && { values: getCompletionValues(command.name(), first.name()), repeats: first.variadic },
  };
}

/** Converts commander's definition of the command line into the form that the shell scripts are generated from. */
export function buildGrammar(program: Command): Grammar {
  const commands = program.commands.map(toSubcommand);
  const wizardFlags = commands
    .find(({ name }) => name === 'init')
    ?.flags.filter(({ names }) => !names.includes('--help'));
  const argument = { values: commands.map(({ name }) => name), repeats: false };
  return {
    flags: [...(wizardFlags ?? []), ...listFlags(program)],
    commands: [...commands, { name: 'help', description: "show a command's help", flags: [], argument }],
  };
}
