import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { ADDONS, CNIS, INGRESSES } from '../../src/addons/addons.ts';
import { InputError } from '../../src/model/errors.ts';
import { DISTRO_IDS, type DistroId, LOCAL, POD_SECURITY_LEVELS, type Spec } from '../../src/model/spec.ts';
import { listSpecNodes } from '../../src/spec/layers.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { readTextFile } from '../../src/spec/text-file.ts';

const DISTROS = DISTRO_IDS.filter((id) => id !== 'existing');
/** These bring no ingress along. */
const WITHOUT_INGRESS = ['kind', 'kubeadm'];

export interface Options {
  distro: DistroId;
  /** Every machine that the run changes, as a node's `host` names it. */
  hosts: string[];
  /** The user's own spec, or else the text of one. */
  start: { file: string } | { text: string };
  /** For `generate`. */
  flags: string[];
  yes: boolean;
}

const refuse = (message: string, fix: string, file?: string) => new InputError('usage', message, fix, { file });

function defineCommand() {
  return new Command('npm run smoke --')
    .description('Sets a cluster up on a machine that can be lost, tries it, and destroys it.')
    .addOption(new Option('--distro <distro>', 'the distribution').choices(DISTROS))
    .option('--host <destination>', 'the machine, as ssh takes it (default: this one)')
    .addOption(
      new Option('-f, --file <spec>', 'a spec in place of those two, as for a proxy or several nodes').conflicts([
        'distro',
        'host',
      ]),
    )
    .option('--kubernetes <version>', 'a minor such as 1.36, or an exact release')
    .addOption(new Option('--cni <cni>', 'the pod network').choices(CNIS))
    .addOption(new Option('--ingress <ingress>', 'traefik for a distribution that has none').choices(INGRESSES))
    .addOption(new Option('--pod-security <level>', 'the Pod Security level').choices(POD_SECURITY_LEVELS))
    .option('-y, --yes', 'do not ask; the machine can be lost')
    .exitOverride();
}

function readSpec(file: string) {
  const text = readTextFile(file);
  if (text === null) throw refuse('There is no such file.', 'Name a kubeusher.yaml.', file);
  return parseSpec(text, file, ADDONS).spec;
}

/** `cwd` is where the user stands. */
export function parseOptions(args: string[], cwd: string): Options {
  const given = defineCommand().parse(args, { from: 'user' }).opts();
  const file = given.file && resolve(cwd, given.file);
  const text = JSON.stringify({ distro: given.distro, nodes: [{ name: 'smoke', host: given.host ?? LOCAL }] });
  const spec = file ? readSpec(file) : given.distro && parseSpec(text, '--host', ADDONS).spec;
  if (!DISTROS.includes(spec?.distro))
    throw refuse('The run needs a distribution that it can set up.', `Name one of ${DISTROS.join(', ')}.`, file);
  const named = listSpecNodes(spec as Spec).flatMap(({ host }) => host ?? []);
  if (spec.distro === 'kind' && named.some((host) => host !== LOCAL))
    throw refuse('kind runs only on the machine that runs kubeusher.', 'Start the run on that machine, with no host.');
  const hosts = spec.distro === 'kind' ? [LOCAL] : [...new Set(named)];
  if (hosts.length === 0) throw refuse('No node has a host.', 'Give the nodes their hosts.', file);
  const lacksIngress = WITHOUT_INGRESS.includes(spec.distro) && (spec.ingress ?? 'default') === 'default';
  const flags = Object.entries({
    '--kubernetes': given.kubernetes,
    '--cni': given.cni,
    '--ingress': given.ingress ?? (lacksIngress ? 'traefik' : undefined),
    '--pod-security': given.podSecurity,
  }).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
  return { distro: spec.distro, hosts, start: file ? { file } : { text }, flags, yes: given.yes === true };
}
