import { mkdirSync, rmSync } from 'node:fs';
import { formatShellLine } from '../../src/model/command.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import { getProvider } from '../../src/operations/providers/providers.ts';
import { BLANK, command, type Line } from '../../src/ui/lines.ts';
import { type OutputStream, print } from '../../src/ui/print.ts';
import { BIN } from '../support/cli.ts';
import { CheckFailedError, CLUSTER_NAME, defineChecks, getRunPaths, type Programs } from './checks.ts';
import type { SmokeOptions } from './options.ts';

function formatNextSteps(runFolder: string): Line[] {
  const { folder, kubeconfig } = getRunPaths(runFolder);
  const kubeusher = (...args: string[]) =>
    command(formatShellLine(['env', `KUBECONFIG=${kubeconfig}`, 'node', BIN, ...args, '-f', folder]));
  return [
    { text: 'The cluster was not removed. Run the same command again to continue the test.' },
    { text: 'To gather the logs for a report, with secrets removed:' },
    kubeusher('doctor', '--bundle', 'smoke-report.txt'),
    { text: 'To remove the cluster:' },
    kubeusher('destroy'),
  ];
}

/** Runs the checks until one fails, prints the result of each, and returns the exit code. */
export async function runChecks(options: SmokeOptions, runFolder: string, programs: Programs, stream: OutputStream) {
  const { folder } = getRunPaths(runFolder);
  const spec = { distro: options.distro, name: CLUSTER_NAME };
  const hasCluster = () => getProvider(spec).readClaim(folder, spec).isClaimed;
  if (hasCluster())
    print(stream, [{ text: `An earlier run left its cluster. This run continues with the spec in ${folder}.` }]);
  else rmSync(runFolder, { recursive: true, force: true });
  mkdirSync(runFolder, { recursive: true, mode: 0o700 });
  const checks = defineChecks(options, runFolder, programs);
  const summary: Line[] = [];
  let exitCode = 0;
  for (const [name, check] of checks) {
    const add = (mark: string, text: string, tone?: Line['tone']) =>
      summary.push({ text: `${mark} ${name.padEnd(13)}${text}`, tone, hangingIndent: 15 });
    if (exitCode !== 0) {
      add('-', 'not run', 'dim');
      continue;
    }
    print(stream, [BLANK, { text: `Smoke test: ${name}`, tone: 'heading' }]);
    const started = Date.now();
    try {
      const result = await check();
      const seconds = Math.round((Date.now() - started) / 1000);
      if ('passed' in result) add('✔', `${result.passed}${seconds > 0 ? ` (${seconds} s)` : ''}`, 'good');
      else add('!', `inconclusive: ${result.inconclusive}`, 'warning');
    } catch (error) {
      if (!(error instanceof CheckFailedError || error instanceof InterruptedError)) throw error;
      add('✖', error.message, 'error');
      exitCode = error instanceof InterruptedError ? 130 : 1;
    }
  }
  print(stream, [BLANK, { text: `Smoke test of ${options.distro}`, tone: 'heading' }, ...summary]);
  if (exitCode === 0) rmSync(runFolder, { recursive: true });
  else if (hasCluster()) print(stream, [BLANK, ...formatNextSteps(runFolder)]);
  return exitCode;
}
