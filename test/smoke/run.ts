import { mkdirSync, rmSync } from 'node:fs';
import { formatShellLine } from '../../src/model/command.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import { getProvider } from '../../src/operations/providers/providers.ts';
import { BLANK, command, type Line } from '../../src/ui/lines.ts';
import { print, type Stream } from '../../src/ui/print.ts';
import { BIN } from '../support/cli.ts';
import { CheckFailed, CLUSTER_NAME, defineChecks, type Programs, pathsIn } from './checks.ts';
import type { Options } from './options.ts';

function nextSteps(run: string): Line[] {
  const { folder, kubeconfig } = pathsIn(run);
  const kubeusher = (...args: string[]) =>
    command(formatShellLine(['env', `KUBECONFIG=${kubeconfig}`, 'node', BIN, ...args, '-f', folder]));
  return [
    { text: 'What was set up is still there. The same command takes the run up again.' },
    { text: 'To gather the logs for a report, with secrets removed:' },
    kubeusher('doctor', '--bundle', 'smoke-report.txt'),
    { text: 'To remove it:' },
    kubeusher('destroy'),
  ];
}

/** Runs the checks up to the first that fails, prints what each saw, and gives the exit code. */
export async function runChecks(options: Options, run: string, programs: Programs, stream: Stream) {
  const { folder } = pathsIn(run);
  const spec = { distro: options.distro, name: CLUSTER_NAME };
  const hasCluster = () => getProvider(spec).readClaim(folder, spec).isClaimed;
  if (hasCluster())
    print(stream, [{ text: `An earlier run left its cluster. This one goes on with the spec in ${folder}.` }]);
  else rmSync(run, { recursive: true, force: true });
  mkdirSync(run, { recursive: true, mode: 0o700 });
  const checks = defineChecks(options, run, programs);
  const summary: Line[] = [];
  let exitCode = 0;
  for (const [name, check] of checks) {
    const add = (mark: string, text: string, tone?: Line['tone']) =>
      summary.push({ text: `${mark} ${name.padEnd(13)}${text}`, tone, hang: 15 });
    if (exitCode !== 0) {
      add('-', 'not run', 'dim');
      continue;
    }
    print(stream, [BLANK, { text: `Smoke test: ${name}`, tone: 'heading' }]);
    const started = Date.now();
    try {
      const result = await check();
      const seconds = Math.round((Date.now() - started) / 1000);
      if ('saw' in result) add('✔', `${result.saw}${seconds > 0 ? ` (${seconds} s)` : ''}`, 'good');
      else add('!', `not shown: ${result.notShown}`, 'warning');
    } catch (error) {
      if (!(error instanceof CheckFailed || error instanceof InterruptedError)) throw error;
      add('✖', error.message, 'error');
      exitCode = error instanceof InterruptedError ? 130 : 1;
    }
  }
  print(stream, [BLANK, { text: `Smoke test of ${options.distro}`, tone: 'heading' }, ...summary]);
  if (exitCode === 0) rmSync(run, { recursive: true });
  else if (hasCluster()) print(stream, [BLANK, ...nextSteps(run)]);
  return exitCode;
}
