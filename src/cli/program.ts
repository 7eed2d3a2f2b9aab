import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { CNIS, INGRESSES } from '../addons/addons.ts';
import { InputError } from '../model/errors.ts';
import { DISTRO_IDS, LEVELS } from '../model/spec.ts';
import { PRESETS } from '../spec/presets.ts';
import type { Report, Terminal } from '../ui/terminal.ts';
import { didYouMean } from '../util/text.ts';
import { examplesText } from './examples.ts';

const JSON_OPTION = ['--json', 'print one JSON object on stdout'] as const;
const SARIF_OPTION = ['--sarif <file>', 'also write the findings as SARIF'] as const;
const FILE_OPTION = ['-f, --file <spec>', 'the spec, or its folder (default: ./kubeusher.yaml)'] as const;

function withAnswers(command: Command): Command {
  return command
    .option(...FILE_OPTION)
    .option('--preset <preset>', PRESETS.map(({ id }) => id).join(', '))
    .option('--name <name>', "the cluster's name (default: the distribution's)")
    .option('--distro <distro>', DISTRO_IDS.join(', '))
    .option(
      '--kubernetes <version>',
      'a minor such as 1.36, or an exact release (default: the newest that suits the hosts)',
    )
    .option('--cni <cni>', CNIS.join(', '))
    .option('--pod-security <level>', LEVELS.join(', '))
    .option('--ingress <ingress>', INGRESSES.join(', '))
    .option('--workers <count>', 'have this many workers, with no host yet unless on kind')
    .option('--facts <file>', 'assume these facts, from detect --json, for nodes that have none')
    .option('--os <os>', 'assume a typical host, such as rocky-9 or fedora-coreos')
    .option('-o, --output <dir>', "the folder to write (default: the spec's, or ./<name>)")
    .option('--force', 'write despite errors, keeping your edits; still exits 1');
}

function withOrigin(command: Command): Command {
  return command
    .option('--distro <distro>', 'give the fixes for this distribution')
    .option('--os <os>', 'give the fixes for this system, such as rocky-9 or debian');
}

/** Each command is loaded only when it runs, and hands its report to `done`. */
export function defineProgram(console: Terminal, done: (report: Report) => void): Command {
  const program = new Command('kubeusher')
    .description('Sets up a Kubernetes cluster that works on this host, with SELinux and AppArmor left on.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText('afterAll', ({ command }) => examplesText(command.name()));

  withAnswers(
    program.command('init', { isDefault: true }).description('the wizard, which also runs when no command is given'),
  )
    .option('--plain', 'ask one prompt after another, without screens')
    .action(async (flags) => done(await (await import('../ui/wizard/run-wizard.ts')).init(flags, console)));
  program
    .command('detect')
    .description("show a host's facts")
    .option('--root <dir>', 'read a copied file tree, and run nothing')
    .option('--host <destination>', 'probe over ssh')
    .option(...JSON_OPTION)
    .action(async (flags) => done(await (await import('../operations/detect.ts')).detectCommand(flags, console)));
  withAnswers(program.command('generate').description('write the files; ask nothing, contact no other machine'))
    .option(...JSON_OPTION)
    .action(async (flags) => done(await (await import('../operations/generate.ts')).generate(flags, console)));
  program
    .command('check')
    .description('probe the nodes, try the ports between them, and change nothing')
    .option(...FILE_OPTION)
    .option(...JSON_OPTION)
    .action(async (flags) => done(await (await import('../operations/check.ts')).check(flags, console)));
  program
    .command('apply')
    .description('bring the folder up to date, and set up, grow or upgrade the cluster')
    .option(...FILE_OPTION)
    .option('--dry-run', 'show every command, and the diff of each file and object; change nothing')
    .option('-y, --yes', 'do not ask before starting, or before a reboot')
    .option('--prune', 'also remove what this folder installed and no longer wants')
    .option('--claim <name...>', "take objects or releases that are in the cluster as this folder's")
    .option('--step', 'ask before each step')
    .option('--no-wait', 'leave out waiting for nodes and workloads, and the final proof')
    .option(...JSON_OPTION)
    .action(async (flags) => done(await (await import('../operations/apply.ts')).apply(flags, console)));
  withOrigin(program.command('doctor'))
    .description('name the cause in a log; with none, examine the cluster')
    .argument('[log...]', 'files, folders, or - for stdin')
    .option(...FILE_OPTION)
    .option('--bundle <file>', 'save what is gathered from the cluster, with secrets removed')
    .option(...JSON_OPTION)
    .action(async (paths, flags) =>
      done(await (await import('../operations/doctor.ts')).doctor(paths, flags, console)),
    );
  withOrigin(program.command('explain'))
    .description('say what a pitfall is and how to mend it')
    .argument('[id]', 'as a finding gives it in brackets (default: list them all)')
    .option(...JSON_OPTION)
    .action(async (id, flags) => done((await import('../operations/explain.ts')).explain(id, flags)));
  program
    .command('destroy')
    .description('remove the cluster and undo the host changes; from an existing one, only what this folder installed')
    .option(...FILE_OPTION)
    .option('-y, --yes', "do not ask for the cluster's name")
    .option(...JSON_OPTION)
    .action(async (flags) => done(await (await import('../operations/destroy.ts')).destroy(flags, console)));
  program
    .command('upgrade')
    .description('migrate manifests and cluster configs, or a generated folder, to a newer Kubernetes')
    .argument('[path...]', 'files, folders, or - for stdin (default: the spec)')
    .requiredOption('--to <version>', 'the Kubernetes version to migrate to')
    .option('--from <version>', 'make only the changes that a cluster on this version accepts')
    .option('--enforce', 'have namespaces enforce their Pod Security level, not only warn')
    .option('--no-enforce', 'write no enforce label, even where a PodSecurityPolicy is removed')
    .option('--write', 'edit the files in place (default: show a diff)')
    .option('--check', 'exit 1 if a file would change')
    .option(...FILE_OPTION)
    .option(...SARIF_OPTION)
    .option(...JSON_OPTION)
    .action(async (paths, flags) =>
      done(await (await import('../operations/upgrade.ts')).upgrade(paths, flags, console)),
    );
  program
    .command('audit')
    .description("give Pod Security admission's verdict, offline")
    .argument('<path...>', 'files, folders, or - for stdin')
    .option('--level <level>', `${LEVELS.join(', ')} (default: show the level that each namespace needs)`)
    .option('--kubernetes <version>', "the policy's version (default: the newest)")
    .option(...SARIF_OPTION)
    .option(...JSON_OPTION)
    .action(async (paths, flags) => done(await (await import('../operations/audit.ts')).audit(paths, flags, console)));
  program
    .command('import')
    .description('turn a kind, RKE, k3s or RKE2 config into a spec')
    .argument('<file>', 'kind.yaml, cluster.yml or config.yaml')
    .option('--distro <distro>', 'whose config it is; rke2 carries an RKE cluster over')
    .option('-o, --output <dir>', 'the folder for the spec (default: ./<name>)')
    .option(...JSON_OPTION)
    .action(async (file, flags) =>
      done(await (await import('../operations/import.ts')).importCommand(file, flags, console)),
    );
  program
    .command('completion')
    .description("print the script for a shell's Tab completion")
    .argument('<shell>', 'bash, zsh, fish')
    .option(...JSON_OPTION)
    .action(async (shell) => done((await import('./completion.ts')).completion(shell, program)));
  return program;
}

/** `undefined` means that help was asked for, and has been printed. */
export async function runProgram(args: readonly string[], console: Terminal): Promise<Report | undefined> {
  let report: Report | undefined;
  const program = defineProgram(console, (given) => {
    report = given;
  });
  // Otherwise a mistyped command would be taken for an argument of the wizard.
  const [word = '-'] = args;
  const names = program.commands.map((command) => command.name());
  if (!word.startsWith('-') && word !== 'help' && !names.includes(word)) {
    throw new InputError('usage', `There is no command ${JSON.stringify(word)}.`, didYouMean(word, names));
  }
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError) || error.exitCode !== 0) throw error;
  }
  return report;
}
