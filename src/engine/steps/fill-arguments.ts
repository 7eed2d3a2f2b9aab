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
/** The manifests that kubeusher generates, also as a staged copy. kubectl's `-f` names the user's own too. */
const GENERATED_MANIFEST = /(^|\/)(manifests\/\d\d-[\w-]+|proof)\.yaml$/;

function namesGeneratedFile(flag: string, argument: string): boolean {
  return flag === '-f' ? GENERATED_MANIFEST.test(argument) : FILE_FLAGS.includes(flag);
}

/** A wait asks for the same manifest every few seconds. */
const downloads = new WeakMap<ClusterContext['workstation'], Map<string, RunResult>>();

/** kubectl takes a URL only as an argument, where every user of the machine can read it. curl takes it over stdin. */
async function download({ workstation, folder, signal }: ClusterContext, reference: string): Promise<RunResult> {
  const url = replaceReferences(reference, (source) => readSecret(folder, source));
  const known = downloads.get(workstation) ?? new Map<string, RunResult>();
  const argv = [
    ...['curl', '--fail', '--silent', '--show-error', '--globoff', '--location', '--proto', '=http,https'],
    ...['--connect-timeout', '30', '--speed-limit', '1', '--speed-time', '60', '--config', '-'],
  ];
  const result =
    known.get(url) ?? (await workstation.run({ argv }, { input: `url = ${JSON.stringify(url)}\n`, signal }));
  if (result.exitCode === 0) downloads.set(workstation, known.set(url, result));
  return result;
}

/**
 * Runs a command of the workstation whose arguments name a URL or a config file with references to secrets. Each such
 * argument is replaced by a private, filled-in copy that lasts as long as the command.
 */
export async function runWithFilledArguments(
  run: ClusterContext,
  command: Command,
  execute: (command: Command) => Promise<RunResult>,
): Promise<RunResult> {
  const copies: { index: number; name: string; text: string }[] = [];
  for (const [index, argument] of command.argv.entries()) {
    if (/^https?:\/\//.test(argument) && hasReferences(argument)) {
      const { exitCode, stdout, stderr } = await download(run, argument);
      if (exitCode !== 0)
        return {
          exitCode,
          stdout: '',
          stderr: `error: cannot download ${argument}: ${stderr.trim() || 'curl failed'}`,
        };
      copies.push({ index, name: `manifest-${index}.yaml`, text: stdout });
    } else if (namesGeneratedFile(command.argv[index - 1] ?? '', argument) && !command.root) {
      const text = readTextFile(resolve(run.folder, argument)) ?? '';
      if (hasReferences(text))
        copies.push({ index, name: basename(argument), text: fillReferences(run.folder, argument, text) });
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
      symlinkSync(resolve(run.folder, file), join(temporary, file));
    return await execute({ ...command, argv });
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
