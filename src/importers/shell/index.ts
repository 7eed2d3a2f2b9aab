import { InputError } from '../../model/errors.ts';
import { type DistroId, LOCAL, type Role } from '../../model/spec.ts';
import { MAX_NODES, parseNodeHost } from '../../spec/fields.ts';
import { formatCount } from '../../util/limits.ts';
import { ConfigEntry } from '../common/entry.ts';
import { createNotImportableError, ImportJob, type ImportSource, parseIfValid } from '../common/job.ts';
import { dropUnknownValues, hasUnknown, reportUnknown } from '../common/unknown-values.ts';
import { chooseDistro, SYSTEMD_UNIT } from '../detect-format.ts';
import { REGISTRIES_FILE } from '../rancher/files.ts';
import { mergeFlags, type Token } from '../rancher/flags.ts';
import { mergeConfigFiles, mergeKey } from '../rancher/merge.ts';
import { importRancherNodes, type RancherNode, UNKNOWN_VALUE_FIX } from '../rancher/nodes.ts';
import { takeRegistries } from '../rancher/registries.ts';
import { getProgram, MAX_ARGUMENTS, type ShellCommand } from './command.ts';
import { type ConfigWrite, listConfigWrites, readWrittenFiles } from './config-files.ts';
import { findInstalls, type Install } from './installs.ts';
import { listCommands } from './script.ts';
import { dropSecretValues, getInstallerVariable, takeVariables, takeVersion } from './variables.ts';

const MANIFESTS_FOLDER = /^\/var\/lib\/rancher\/\w+\/server\/manifests/;

const ROLES = new Map<string | undefined, Role>([
  ['server', 'control-plane'],
  ['agent', 'worker'],
]);

/** The install script of k3s splits INSTALL_K3S_EXEC as a shell does, and puts it before its own arguments. */
function listArguments(job: ImportJob, install: Install): Token[] {
  const exec = install.product === 'k3s' ? getInstallerVariable(install, 'EXEC') : undefined;
  const words = exec?.text.match(/(?:[^\s"']|"[^"]*"|'[^']*'|["'])+/g) ?? [];
  if (words.length > MAX_ARGUMENTS) {
    const message = `INSTALL_K3S_EXEC has more than the limit of ${formatCount(MAX_ARGUMENTS)} arguments.`;
    throw new InputError('past-limit', message, 'Check its value.', { file: job.source.file, line: exec?.line });
  }
  const args = [
    ...words
      .filter((word) => word !== '\\')
      .map((word) => ({ text: word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'), line: exec?.line ?? 1 })),
    ...install.args,
  ];
  if (install.product === 'k3s' || !install.isInstaller) return args;
  for (const token of args.slice(0, 1))
    job.reportDropped(
      token,
      'Each argument',
      "RKE2's install script ignores its arguments",
      'Add the settings under config.',
    );
  return [];
}

/** RKE2's script only installs, and a later command starts the server or the agent. */
function findRke2Role(install: Install, related: readonly ShellCommand[]): Role | undefined {
  const started = related
    .filter((command) => getProgram(command) === 'systemctl')
    .flatMap(({ source }) => /\b(?:enable|start|restart)\b.*\brke2-(server|agent)\b/.exec(source)?.[1] ?? []);
  const type = getInstallerVariable(install, 'TYPE') ?? getInstallerVariable(install, 'EXEC');
  return ROLES.get(type?.text) ?? (new Set(started).size === 1 ? ROLES.get(started[0]) : undefined);
}

function findHost(job: ImportJob, { host, line }: ShellCommand): string | undefined {
  if (host !== undefined && hasUnknown(host))
    reportUnknown(job, { line }, ["The node's host"], host, "Set the node's host.");
  return parseIfValid(parseNodeHost, host);
}

/** `related` are the commands that belong to this node, such as those that write its config. */
function readNode(job: ImportJob, install: Install, related: readonly ShellCommand[], isAlone: boolean): RancherNode {
  const { product, command, isInstaller } = install;
  const writes: ConfigWrite[] = related.flatMap(listConfigWrites);
  const files = readWrittenFiles(job, writes, command);
  const registries = files.get(REGISTRIES_FILE) ?? [];
  files.delete(REGISTRIES_FILE);
  for (const document of registries) dropUnknownValues(job, document, UNKNOWN_VALUE_FIX);
  takeRegistries(job, registries);

  // A flag overrides the config files, and those override a variable.
  const root = ConfigEntry.fromValue({}, command);
  const variables = takeVariables(job, install);
  const hasUrl = variables.some(({ key }) => key === 'server');
  for (const entry of [...variables, ...mergeConfigFiles(job, [...files.values()]).remaining])
    mergeKey(job, root, entry);
  const args = listArguments(job, install);
  const named = ROLES.get(args[0]?.text);
  // The word is often in both INSTALL_K3S_EXEC and the arguments.
  const flags = args.filter(({ text }, index) => !ROLES.has(text) || /^-[^=]*$/.test(args[index - 1]?.text ?? ''));
  mergeFlags(job, product, root, flags);
  dropSecretValues(job, install, root);
  const config = root.at('config');
  if (config.exists) job.drop(config, 'the file that it names is not read', 'Import that file from the node.');

  const implied = product === 'k3s' ? (hasUrl ? 'worker' : 'control-plane') : findRke2Role(install, related);
  const host = command.host === undefined && isAlone ? LOCAL : findHost(job, command);
  return { root, role: named ?? (isInstaller ? implied : undefined), host };
}

/** Finds the install that a command belongs to: on its host, in the most branches together with it, and nearest. */
function findOwner(
  installs: readonly Install[],
  command: ShellCommand,
  order: ReadonlyMap<ShellCommand, number>,
): Install | undefined {
  const countShared = (install: Install): number =>
    install.command.branches.filter((branch) => command.branches.includes(branch)).length;
  const measure = (install: Install): number => Math.abs((order.get(install.command) ?? 0) - (order.get(command) ?? 0));
  return installs
    .filter((install) => install.command.host === command.host)
    .sort((a, b) => countShared(b) - countShared(a) || measure(a) - measure(b))[0];
}

/** Says what of the script is not in the spec. `related` are the commands that were read for the installs. */
function reportRest(
  job: ImportJob,
  commands: readonly ShellCommand[],
  installs: readonly Install[],
  related: readonly ShellCommand[],
): void {
  const first = installs[0]?.command ?? { line: 1 };
  if (installs.length > 1) {
    const message = 'The spec has a node for each install command, whichever of them the script would run.';
    job.reportDifference(first, message, 'Check the nodes in the spec, and give each its host.');
  }
  if (SYSTEMD_UNIT.test(job.source.text)) {
    const fix = 'If they set a token, a server or a proxy, add those to the spec.';
    job.reportDifference(first, "The unit's variables and environment files were not read.", fix);
  }
  const listPipeline = (command?: ShellCommand): ShellCommand[] =>
    command ? [command, ...listPipeline(command.upstream)] : [];
  const imported = new Set([...installs.map(({ command }) => command), ...related].flatMap(listPipeline));
  const others = commands.filter((command) => !imported.has(command));
  for (const command of others) {
    const paths = [...command.args.map(({ text }) => text), ...command.outputs.map(({ path }) => path)];
    if (!paths.some((path) => MANIFESTS_FOLDER.test(path)) || /^(mkdir|ls)$/.test(getProgram(command))) continue;
    const fix = 'List a manifest under manifests. In place of a .skip file, add its name to config.disable.';
    job.reportDropped(command, "This change to the server's manifests", 'import reads only the config', fix);
  }
  const other = others.find((command) => !/^(echo|printf|set|sleep|mkdir|exit|cat|\[)$/.test(getProgram(command)));
  if (other === undefined) return;
  const message =
    'Imported only the install commands and the config that the script writes, and none of its other commands.';
  job.reportNote(other, message, 'List what they deploy under manifests, charts or addons.');
}

/** Imports the k3s or RKE2 install commands of a shell script, with a node for each. It runs none of them. */
export function importScript(source: ImportSource, requestedDistro?: DistroId): ImportJob {
  const { file, text } = source;
  const commands = listCommands(file, text);
  const all = findInstalls(commands);
  const product = all.find((install) => install.product === requestedDistro)?.product ?? all[0]?.product;
  if (product === undefined) {
    const fix = 'Pass the command that runs the install script, or a `k3s server` command.';
    throw createNotImportableError(file, 'No command here installs or starts k3s or RKE2.', fix);
  }
  if (all.length > MAX_NODES)
    throw new InputError(
      'past-limit',
      `This script installs more than the limit of ${MAX_NODES} nodes.`,
      'Import a part of it.',
      { file },
    );
  const job = new ImportJob(source, chooseDistro(product, file, requestedDistro));
  for (const other of all.filter((install) => install.product !== product))
    job.reportDropped(
      other.command,
      'This command',
      `it installs ${other.product}`,
      `To import it, add --distro ${other.product}.`,
    );
  const installs = all.filter((install) => install.product === product);
  const order = new Map(commands.map((command, index) => [command, index]));
  const relevant = commands.filter(
    (command) => getProgram(command) === 'systemctl' || listConfigWrites(command).length > 0,
  );
  const owners = new Map(relevant.map((command) => [command, findOwner(installs, command, order)]));
  const nodes = installs.map((install) => {
    const related = relevant.filter((command) => owners.get(command) === install);
    return { ...readNode(job, install, related, installs.length === 1), install };
  });
  takeVersion(
    job,
    importRancherNodes(job, product, nodes).map(({ install }) => install),
  );

  reportRest(
    job,
    commands,
    installs,
    relevant.filter((command) => owners.get(command)),
  );
  return job;
}
