import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { fileURLToPath } from 'node:url';
import { CommanderError } from 'commander';
import { InputError, InterruptedError } from '../../src/model/errors.ts';
import { LOCAL } from '../../src/model/spec.ts';
import { BLANK } from '../../src/ui/lines.ts';
import { askYesNo } from '../../src/ui/plain/prompts.ts';
import { print } from '../../src/ui/print.ts';
import { formatFindings } from '../../src/ui/reports/finding.ts';
import { joinWords } from '../../src/util/text.ts';
import { getRunPaths } from './checks.ts';
import { parseOptions, type SmokeOptions } from './options.ts';
import { createRealPrograms } from './programs.ts';
import { runChecks } from './run.ts';

async function askForConsent({ distro, hosts, yes }: SmokeOptions) {
  const machines = joinWords(hosts.map((host) => (host === LOCAL ? `this machine (${hostname()})` : host)));
  print(process.stdout, [
    { text: `This installs ${distro} on ${machines}, tests it, and uninstalls it.`, tone: 'heading' },
    { text: 'It changes settings as root and may reboot, without asking again.' },
    { text: 'Use only a disposable machine. Everything on it may be lost.', tone: 'warning' },
    BLANK,
  ]);
  if (yes) return true;
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new InputError(
      'consent-needed',
      'The smoke test needs your confirmation, but there is no terminal.',
      'Pass --yes.',
    );
  return askYesNo(`${hosts.length > 1 ? 'Are' : 'Is'} ${machines} disposable?`, false, { output: process.stdout });
}

/** The folder survives a reboot, and its name is the same for every run of this distribution on these machines. */
function getRunFolder({ distro, hosts }: SmokeOptions) {
  const name = `${distro}-${createHash('sha256').update(hosts.join(' ')).digest('hex').slice(0, 8)}`;
  return fileURLToPath(new URL(`../../.smoke/${name}`, import.meta.url));
}

export async function main(args: string[], cwd: string) {
  try {
    const options = parseOptions(args, cwd);
    if (!(await askForConsent(options))) {
      print(process.stdout, [{ text: 'Nothing was changed.' }]);
      return 0;
    }
    const interrupts = new AbortController();
    // Ctrl-C also reaches kubeusher, and the smoke test waits until kubeusher has stopped.
    process.on('SIGINT', () => interrupts.abort());
    const runFolder = getRunFolder(options);
    return await runChecks(
      options,
      runFolder,
      createRealPrograms(getRunPaths(runFolder).kubeconfig, interrupts.signal),
      process.stdout,
    );
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (error instanceof InterruptedError) return 130;
    if (!(error instanceof InputError)) throw error;
    const { id, message, fix, place } = error;
    print(process.stderr, formatFindings([{ id, severity: 'error', message, fix, ...place }]));
    return 2;
  }
}
