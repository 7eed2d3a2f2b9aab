import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { parseLocatedYaml } from '../common/located-yaml.ts';
import { isWhollyUnknown, reportUnknown } from '../common/unknown-values.ts';
import { UNKNOWN_VALUE_FIX } from '../rancher/nodes.ts';
import { findOutput, getProgram, type ShellCommand } from './command.ts';

const CONFIG_PATH = /^\/etc\/rancher\/(?:k3s|rke2)\/+(config\.yaml(?:\.d\/[^/]+\.ya?ml)?|registries\.yaml)$/;

/** A command that writes to a config file. `name` is the file's path below the config folder. */
export interface ConfigWrite {
  command: ShellCommand;
  name: string;
  isAppend: boolean;
}

export function listConfigWrites(command: ShellCommand): ConfigWrite[] {
  const args = command.args.slice(1).map(({ text }) => text);
  const program = getProgram(command);
  const isAppend = program === 'tee' && args.some((arg) => arg === '-a' || arg === '--append');
  const paths = program === 'tee' ? args : /^(cp|mv|install|ln|sed)$/.test(program) ? args.slice(-1) : [];
  return [...command.outputs, ...paths.map((path) => ({ path, isAppend }))].flatMap((output) => {
    const name = CONFIG_PATH.exec(output.path)?.[1];
    return name === undefined ? [] : { command, name, isAppend: output.isAppend };
  });
}

/** Returns the documents of each file that these commands write for a node, sorted by name, as k3s and RKE2 read them. */
export function readWrittenFiles(
  job: ImportJob,
  writes: readonly ConfigWrite[],
  install: ShellCommand,
): Map<string, ConfigEntry[]> {
  const files = new Map<string, { text: string; line: number }[]>();
  for (const { command, name, isAppend } of writes) {
    const output = findOutput(command);
    if (output === undefined) {
      const reason = 'its text is not in the script';
      job.reportDropped(command, `What this command writes to ${name}`, reason, 'Import that file from the node.');
      continue;
    }
    if (command.branches.some((branch) => !install.branches.includes(branch))) {
      const message = `This is written to ${name} only under a condition, and the spec has it in any case.`;
      job.reportDifference(command, message, 'Remove its keys from the spec if the condition does not hold.');
    }
    const [replaced] = isAppend ? [] : (files.get(name) ?? []);
    if (replaced) job.reportNote(replaced, `Left out this ${name}, because line ${command.line} replaces it.`);
    const lines = output.text
      .replace(/\n$/, '')
      .split('\n')
      .map((text, index) => ({ text, line: output.line + index }));
    // A variable on a line of its own stands for any number of keys, and would not be valid YAML.
    const unknown = lines.filter(({ text }) => isWhollyUnknown(text.trim()));
    for (const line of unknown) reportUnknown(job, line, [`A part of ${name}`], line.text, UNKNOWN_VALUE_FIX);
    files.set(name, [...(isAppend ? (files.get(name) ?? []) : []), ...lines.filter((line) => !unknown.includes(line))]);
  }
  return new Map(
    [...files.keys()].sort().map((name) => {
      const lines = files.get(name) ?? [];
      const text = lines.map((line) => `${line.text}\n`).join('');
      return [
        name,
        parseLocatedYaml({ text, locate: (line) => lines[line - 1] ?? lines.at(-1) ?? install }, job.source.file),
      ];
    }),
  );
}
