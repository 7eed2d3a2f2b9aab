import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { ADDONS, CNIS, INGRESSES } from '../../src/addons/addons.ts';
import { InputError } from '../../src/model/errors.ts';
import { DISTRO_IDS, type DistroId, LOCAL, POD_SECURITY_LEVELS, type Spec } from '../../src/model/spec.ts';
import { listSpecNodes } from '../../src/spec/layers.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { readTextFile } from '../../src/spec/text-file.ts';

const DISTROS = DISTRO_IDS.filter((id) => id !== 'existing');
/** These distributions do not bundle an ingress. */
const WITHOUT_INGRESS = ['kind', 'kubeadm'];

export interface SmokeOptions {
  distro: DistroId;
  /** Every machine that the run changes, as a node's `host` names it. */
  hosts: string[];
  /** The user's spec file, or the text of a spec that was built from the flags. */
  start: { file: string } | { text: string };
  /** The flags that are passed on to `generate`. */
  flags: string[];
  yes: boolean;
}

const makeUsageError = (message: string, fix: string, file?: string) => new InputError('usage', message, fix, { file });

function defineCommand() {
  return new Command('npm run smoke --')
    .description('Sets up a cluster on a disposable machine, tests it, and destroys it.')
    .addOption(new Option('--distro <distro>', 'the distribution').choices(DISTROS))
    .option('--host <destination>', 'the ssh destination (default: this machine)')
    .addOption(
      new Option('-f, --file <spec>', 'a spec instead of --distro and --host, for a proxy or several nodes').conflicts([
        'distro',
        'host',
      ]),
    )
    .option('--kubernetes <version>', 'a minor such as 1.36, or an exact release')
    .addOption(new Option('--cni <cni>', 'the pod network').choices(CNIS))
    .addOption(
      new Option('--ingress <ingress>', 'the ingress (default: the bundled one, or traefik)').choices(INGRESSES),
    )
    .addOption(new Option('--pod-security <level>', 'the Pod Security level').choices(POD_SECURITY_LEVELS))
    .option('-y, --yes', 'confirm that the machine is disposable')
    .exitOverride();
}

function readSpec(file: string) {
  const text = readTextFile(file);
  if (text === null) throw makeUsageError('There is no such file.', 'Pass the path of a kubeusher.yaml.', file);
  return parseSpec(text, file, ADDONS).spec;
}

/** Relative paths are resolved from `cwd`, the user's working directory. */
export function parseOptions(args: string[], cwd: string): SmokeOptions {
  const options = defineCommand().parse(args, { from: 'user' }).opts();
  const file = options.file && resolve(cwd, options.file);
  const text = JSON.stringify({ distro: options.distro, nodes: [{ name: 'smoke', host: options.host ?? LOCAL }] });
  const spec = file ? readSpec(file) : options.distro && parseSpec(text, '--host', ADDONS).spec;
  if (!DISTROS.includes(spec?.distro))
    throw makeUsageError(
      'The smoke test needs a distribution that it can set up.',
      `Choose one of ${DISTROS.join(', ')}.`,
      file,
    );
  const nodeHosts = listSpecNodes(spec as Spec).flatMap(({ host }) => host ?? []);
  if (spec.distro === 'kind' && nodeHosts.some((host) => host !== LOCAL))
    throw makeUsageError(
      'kind runs only on the machine that runs kubeusher.',
      'Run the smoke test on that machine, without a host.',
    );
  const hosts = spec.distro === 'kind' ? [LOCAL] : [...new Set(nodeHosts)];
  if (hosts.length === 0) throw makeUsageError('No node has a host.', 'Set `host` on each node.', file);
  const lacksIngress = WITHOUT_INGRESS.includes(spec.distro) && (spec.ingress ?? 'default') === 'default';
  const flags = Object.entries({
    '--kubernetes': options.kubernetes,
    '--cni': options.cni,
    '--ingress': options.ingress ?? (lacksIngress ? 'traefik' : undefined),
    '--pod-security': options.podSecurity,
  }).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
  return { distro: spec.distro, hosts, start: file ? { file } : { text }, flags, yes: options.yes === true };
}
