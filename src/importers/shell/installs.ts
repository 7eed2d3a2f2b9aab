import { basename } from 'node:path';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { isWhollyUnknown } from '../common/unknown-values.ts';
import type { Token } from '../rancher/flags.ts';
import { getProgram, SHELL, type ShellCommand } from './command.ts';

/** A command that installs or starts one node. */
export interface Install {
  product: RancherProduct;
  command: ShellCommand;
  /** Whether it runs the install script, and not the program itself. */
  isInstaller: boolean;
  /** The arguments of the script or the program. */
  args: Token[];
}

const INSTALLER_URL = /\bget\.(k3s|rke2)\.io\b|\b(k3s|rke2)\b\S{0,100}[-/]install\.sh/;

function toProduct(name: string | undefined): RancherProduct | undefined {
  return (['k3s', 'rke2'] as const).find((product) => product === name?.toLowerCase());
}

function findInstallerIn(text: string): RancherProduct | undefined {
  const [, host, path] = INSTALLER_URL.exec(text) ?? [];
  return toProduct(host ?? path);
}

const joinArguments = ({ args }: ShellCommand): string => args.map(({ text }) => text).join(' ');

/** A copy of the script under any address or name is known by the variables that it is given. */
function findProductOfVariables({ environment }: ShellCommand): RancherProduct | undefined {
  return toProduct(/\bINSTALL_(K3S|RKE2)_/.exec([...environment.keys()].join(' '))?.[1]);
}

function findDownload(command: ShellCommand): [name: string, product: RancherProduct] | undefined {
  const product = /^(curl|wget)$/.test(getProgram(command)) ? findInstallerIn(joinArguments(command)) : undefined;
  const named = /\s(?:-[a-zA-Z]*[oO]|--output(?:-document)?)[ =](?!https?:)(\S+)/.exec(joinArguments(command))?.[1];
  return product && [basename(named ?? command.outputs[0]?.path ?? 'install.sh'), product];
}

function findPipedInstaller(command: ShellCommand): RancherProduct | undefined {
  for (let source = command.upstream; source !== undefined; source = source.upstream) {
    const product =
      /^(curl|wget|cat)$/.test(getProgram(source)) &&
      (findInstallerIn(joinArguments(source)) ?? findProductOfVariables(command));
    if (product) return product;
  }
  return undefined;
}

function findInstaller(
  command: ShellCommand,
  downloads: ReadonlyMap<string, RancherProduct>,
): Pick<Install, 'product' | 'args'> | undefined {
  const args = [...command.args];
  if (SHELL.test(getProgram(command))) {
    const options: string[] = [];
    for (args.shift(); /^-[a-z]+$/.test(args[0]?.text ?? ''); ) options.push(args.shift()?.text ?? '');
    const piped = findPipedInstaller(command);
    if (piped) return { product: piped, args: /^--?$/.test(args[0]?.text ?? '') ? args.slice(1) : args };
    // In `sh -c "$(curl …)" name args`, the word after the script is its name.
    const substituted = isWhollyUnknown(args[0]?.text ?? '') ? findInstallerIn(command.source) : undefined;
    if (substituted)
      return { product: substituted, args: args.slice(options.some((option) => option.endsWith('c')) ? 2 : 1) };
  }
  const script = getProgram({ args });
  const isInstallScript = /(?<!un)install.*\.sh$|^(k3s|rke2)\.sh$/.test(script);
  const product =
    downloads.get(script) ??
    (isInstallScript ? (findProductOfVariables(command) ?? findInstallerIn(script)) : undefined);
  return product && { product, args: args.slice(1) };
}

/** Finds the commands that run the install script of k3s or RKE2, or that start a server or an agent. */
export function findInstalls(commands: readonly ShellCommand[]): Install[] {
  const downloads = new Map<string, RancherProduct>();
  return commands.flatMap((command): Install[] => {
    const download = findDownload(command);
    if (download) downloads.set(...download);
    const installer = findInstaller(command, downloads);
    if (installer) return [{ ...installer, command, isInstaller: true }];
    const product = toProduct(getProgram(command));
    const args = command.args.slice(1);
    return product && /^(server|agent)$/.test(args[0]?.text ?? '')
      ? [{ product, command, isInstaller: false, args }]
      : [];
  });
}
