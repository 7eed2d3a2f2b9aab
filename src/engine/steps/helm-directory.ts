import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { RunResult } from '../../host/host.ts';
import type { Command } from '../../model/command.ts';

const PATH_FLAGS = ['--values', '--kubeconfig'];

/**
 * Helm 3 ignores `--repo` if its working directory has an entry with the chart's name, such as the user's own
 * `traefik/`. Helm then runs in an empty directory instead. Any other command runs in `cwd`.
 */
export async function runAvoidingLocalCharts(
  command: Command,
  cwd: string | undefined,
  execute: (command: Command, cwd: string | undefined) => Promise<RunResult>,
): Promise<RunResult> {
  const { argv } = command;
  const chart = argv[0] === 'helm' ? argv[argv.indexOf('--repo') - 1] : undefined;
  const toAbsolute = (path: string): string => resolve(cwd ?? '.', path);
  if (chart === undefined || !existsSync(toAbsolute(chart))) return execute(command, cwd);
  const absoluteArgv = argv.map((word, index) =>
    PATH_FLAGS.includes(argv[index - 1] ?? '') ? toAbsolute(word) : word,
  );
  const emptyDirectory = mkdtempSync(join(tmpdir(), 'kubeusher-'));
  try {
    return await execute({ ...command, argv: absoluteArgv }, emptyDirectory);
  } finally {
    rmSync(emptyDirectory, { recursive: true, force: true });
  }
}
