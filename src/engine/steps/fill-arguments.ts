import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import type { RunResult } from '../../host/host.ts';
import type { Command } from '../../model/command.ts';
import { hasReferences, replaceReferences } from '../../model/secrets/reference.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ClusterContext } from '../context.ts';
import { fillReferences } from './fill-references.ts';
import { readSecret } from './secret-files.ts';

/** The flags with which kind, rke and helm name a generated file. */
const FILE_FLAGS = ['--config', '--values'];
/** Matches the generated manifests and their staged copies. kubectl's `-f` can also name the user's own manifests. */
const GENERATED_MANIFEST = /(^|\/)(manifests\/\d\d-[\w-]+|proof)\.yaml$/;

function namesGeneratedFile(flag: string, argument: string): boolean {
  return flag === '-f' ? GENERATED_MANIFEST.test(argument) : FILE_FLAGS.includes(flag);
}

/** Downloads are cached, because a step that is waiting needs the same manifest every few seconds. */
const downloads = new WeakMap<ClusterContext['workstation'], Map<string, RunResult>>();

/** kubectl takes a URL only as an argument, where every user of the machine can read it. curl takes it over stdin. */
async function download({ workstation, folder, signal }: ClusterContext, reference: string): Promise<RunResult> {
  const url = replaceReferences(reference, (source) => readSecret(folder, source));
  const cache = downloads.get(workstation) ?? new Map<string, RunResult>();
  const argv = [
    ...['curl', '--fail', '--silent', '--show-error', '--globoff', '--location', '--proto', '=http,https'],
    ...['--connect-timeout', '30', '--speed-limit', '1', '--speed-time', '60', '--config', '-'],
  ];
  const result =
    cache.get(url) ?? (await workstation.run({ argv }, { input: `url = ${JSON.stringify(url)}\n`, signal }));
  if (result.exitCode === 0) downloads.set(workstation, cache.set(url, result));
  return result;
}

/**
 * Runs a command on the workstation. An argument that names a URL or a config file with references to secrets is
 * replaced by a private, filled-in copy, which is deleted when the command ends.
 */
export async function runWithFilledArguments(
  context: ClusterContext,
  command: Command,
  execute: (command: Command) => Promise<RunResult>,
): Promise<RunResult> {
  const copies: { index: number; name: string; text: string }[] = [];
  for (const [index, argument] of command.argv.entries()) {
    if (/^https?:\/\//.test(argument) && hasReferences(argument)) {
      const { exitCode, stdout, stderr } = await download(context, argument);
      if (exitCode !== 0)
        return {
          exitCode,
          stdout: '',
          stderr: `error: cannot download ${argument}: ${stderr.trim() || 'curl failed'}`,
        };
      copies.push({ index, name: `manifest-${index}.yaml`, text: stdout });
    } else if (namesGeneratedFile(command.argv[index - 1] ?? '', argument) && !command.root) {
      const text = readTextFile(resolve(context.folder, argument)) ?? '';
      if (hasReferences(text))
        copies.push({ index, name: basename(argument), text: fillReferences(context.folder, argument, text) });
    }
  }
  if (copies.length === 0) return execute(command);
  const temporary = mkdtempSync(join(tmpdir(), 'kubeusher-'));
  try {
    const argv = [...command.argv];
    for (const { index, name, text } of copies) {
      argv[index] = join(temporary, name);
      writeFileSync(join(temporary, name), text, { mode: 0o600 });
    }
    // rke keeps its state and its kubeconfig beside the config file, and writes them through a link.
    for (const file of argv[0] === 'rke' ? (DISTROS.rke.lifecycle.stateFiles ?? []) : [])
      symlinkSync(resolve(context.folder, file), join(temporary, file));
    return await execute({ ...command, argv });
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
