// The keys are from `pkg/config` of k3d-io/k3d, for v1alpha2 to v1alpha5, and node filters from `pkg/util/filter.go`.
import { InputError } from '../model/errors.ts';
import type { Role } from '../model/spec.ts';
import { MAX_NODES } from '../spec/fields.ts';
import { didYouMean } from '../util/text.ts';
import { ConfigEntry } from './common/entry.ts';
import { createNotImportableError, type ImportJob } from './common/job.ts';
import { parseLocatedYaml } from './common/located-yaml.ts';
import { chooseInstallableVersion, reportMissingVersion, takeName } from './common/spec-settings.ts';
import { dropUnknownValues, markVariables } from './common/unknown-values.ts';
import { convertVariable, mergeFlags, type Token } from './rancher/flags.ts';
import { mergeKey } from './rancher/merge.ts';
import { importRancherNodes, type RancherNode, UNKNOWN_VALUE_FIX } from './rancher/nodes.ts';
import { takeRegistries } from './rancher/registries.ts';

interface K3dNode extends RancherNode {
  role: Role;
  /** The node's number among those of its role, from 0. */
  index: number;
  args: Token[];
}

/** v1alpha2 writes `server[0]`, and later versions `server:0`. */
const NODE_FILTER = /^(all|server|agent|loadbalancer)s?(?:[:[]([\d,]+|\d*[-:]\d*|\*)\]?)?$/;

const NOT_NEEDED = 'No action is needed, unless the nodes must have an equivalent.';
/** The keys that describe k3d's containers, and what to do instead on machines. */
const CONTAINER_KEYS = new Map(
  Object.entries({
    ports: 'A Service is reached at the address of a node. To open a port, list it under firewall.allow.',
    volumes: 'Put the files on the nodes, or list Kubernetes objects under manifests.',
    files: 'Put the files on the nodes, or list Kubernetes objects under manifests.',
    registries: 'Run the registry yourself, and list it under mirrors.',
    hostAliases: 'Add the names to your DNS.',
    kubeAPI: 'The API server listens on port 6443 of each control plane.',
    network: NOT_NEEDED,
    subnet: NOT_NEEDED,
    labels: NOT_NEEDED,
    options: NOT_NEEDED,
  }),
);
const OTHER_KEYS = ['metadata', 'servers', 'agents', 'image', 'token', 'env'];

function takeNodes(job: ImportJob, key: string, role: Role, minimum: number): K3dNode[] {
  const entry = job.root.at(key);
  const count = Number(entry.take() ?? minimum);
  if (!Number.isInteger(count) || count < minimum || count > MAX_NODES) {
    const message = `${key} must be a whole number from ${minimum} to ${MAX_NODES}.`;
    throw new InputError('not-importable', message, 'Correct it.', { file: job.source.file, line: entry.line });
  }
  return Array.from({ length: count }, (_, index) => ({
    role,
    index,
    joins: index > 0,
    root: ConfigEntry.fromValue({}, entry),
    args: [],
  }));
}

function matchesFilter({ role, index }: K3dNode, filter: string): boolean {
  const [, group, subset = '*'] = NODE_FILTER.exec(filter) ?? [];
  if (group !== (role === 'worker' ? 'agent' : 'server')) return group === 'all';
  const [first, last] = subset.split(/[-:]/);
  if (last !== undefined) return index >= Number(first) && (last === '' || index <= Number(last));
  return subset === '*' || subset.split(',').includes(String(index));
}

/** Takes a list whose items each have a value under `key`, and the filters of the nodes that get it. */
function takeFiltered(job: ImportJob, list: ConfigEntry, key: string, nodes: readonly K3dNode[]): [Token, K3dNode[]][] {
  return list.remaining.flatMap((item): [Token, K3dNode[]][] => {
    const { text, line } = item.at(key);
    const filters = item.at('nodeFilters').remaining.map((filter) => filter.text ?? '');
    const selected = nodes.filter(
      (node) => filters.length === 0 || filters.some((filter) => matchesFilter(node, filter)),
    );
    item.take();
    // A value that depends on a variable has been reported already.
    if (item.children.some((child) => child.key === key && child.isTaken)) return [];
    if (text !== undefined && selected.length > 0) return [[{ text, line }, selected]];
    job.drop(
      item,
      text === undefined ? `it has no ${key}` : 'its nodeFilters match no server or agent',
      'Check the item.',
    );
    return [];
  });
}

/** People write `--disable traefik` as one item, as they would type it. */
function joinFlagAndValue(token: Token): Token {
  return { ...token, text: token.text.replace(/^(--[\w-]+) +/, '$1=') };
}

function takeNodeSettings(job: ImportJob, nodes: readonly K3dNode[]): void {
  const { root } = job;
  for (const [{ text, line }, selected] of takeFiltered(job, root.at('env'), 'envVar', nodes)) {
    const [, name = 'A variable', value = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
    for (const node of selected) {
      const entry = convertVariable('k3s', name, { text: value, line });
      if (entry) mergeKey(job, node.root, entry);
      else job.reportDropped({ line }, name, 'it sets no key of k3s', 'Set it on the nodes, or for a proxy set proxy.');
    }
  }
  const k3s = root.at('options', 'k3s');
  for (const [token, selected] of takeFiltered(job, k3s.at('extraArgs'), 'arg', nodes))
    for (const node of selected) node.args.push(joinFlagAndValue(token));
  for (const [token, selected] of takeFiltered(job, k3s.at('nodeLabels'), 'label', nodes))
    for (const node of selected) node.args.push({ ...token, text: `--node-label=${token.text}` });
  for (const [key, role] of Object.entries({ extraServerArgs: 'control-plane', extraAgentArgs: 'worker' }))
    for (const item of k3s.at(key).remaining) {
      const token = joinFlagAndValue({ text: item.takeText() ?? '', line: item.line });
      for (const node of nodes) if (node.role === role) node.args.push(token);
    }
  // The other nodes get the token from the first server.
  for (const [entry, flag] of [
    [root.at('token'), 'token'],
    [root.at('kubeAPI', 'host'), 'tls-san'],
  ] as const)
    if (entry.takeText()) nodes[0]?.args.push({ text: `--${flag}=${entry.text}`, line: entry.line });
  for (const node of nodes) mergeFlags(job, 'k3s', node.root, node.args);
}

function takeImage(job: ImportJob): void {
  const image = job.root.at('image');
  const [, repository, version, build] = /^(.*):(v1\.\d+\.\d+)[-+](k3s\d+)/.exec(image.takeText() ?? '') ?? [];
  if (version === undefined) reportMissingVersion(job, image, 'image names no release of k3s');
  else chooseInstallableVersion(job, image, `${version}+${build}`);
  if (repository !== undefined && !repository.endsWith('rancher/k3s'))
    job.reportDifference(
      image,
      'image is not rancher/k3s, and only its version is used.',
      'Install its additions on the nodes.',
    );
}

function takeRegistriesConfig(job: ImportJob): void {
  const entry = job.root.at('registries', 'config');
  const value = entry.takeText();
  if (!value) return;
  // As in k3d, a value of one line is a path.
  const isInline = value.includes('\n');
  const text = isInline ? value : job.readRelativeFile(value);
  if (text === null) job.drop(entry, 'the file that it names cannot be read', 'List the mirrors under mirrors.');
  else takeRegistries(job, parseLocatedYaml({ text, locate: () => entry }, job.source.file));
}

function reportRemainingKeys(job: ImportJob): void {
  for (const entry of job.root.remaining) {
    const fix = CONTAINER_KEYS.get(entry.key);
    const isEmpty = entry.value === undefined || entry.shape === 'none' || JSON.stringify(entry.value) === '[]';
    if (isEmpty) continue;
    if (fix === undefined) {
      const suggestion = didYouMean(entry.key, [...CONTAINER_KEYS.keys(), ...OTHER_KEYS]);
      job.report(
        'warning',
        'import-unknown-key',
        entry,
        `k3d has no key ${entry.name}, so it is left out.`,
        suggestion,
      );
      continue;
    }
    const parts = entry.shape === 'map' ? entry.remaining.filter(({ value }) => value !== undefined) : [entry];
    for (const part of parts)
      job.report(
        'warning',
        'import-no-equivalent',
        part,
        `Left out ${part.name}, which only k3d's containers have.`,
        fix,
      );
  }
}

/** Imports a k3d config as a spec for k3s on machines. */
export function importK3d(job: ImportJob): void {
  const { root } = job;
  if (
    !/^k3d\.io\/v1alpha[2-5]$/.test(root.at('apiVersion').takeText() ?? '') ||
    root.at('kind').takeText() !== 'Simple'
  )
    throw createNotImportableError(
      job.source.file,
      'Only k3d configs of kind Simple, v1alpha2 to v1alpha5, can be imported.',
    );
  markVariables(root);
  dropUnknownValues(job, root, UNKNOWN_VALUE_FIX);
  takeName(job, root.at('name').exists ? root.at('name') : root.at('metadata', 'name'));
  takeImage(job);
  const nodes = [...takeNodes(job, 'servers', 'control-plane', 1), ...takeNodes(job, 'agents', 'worker', 0)];
  if (nodes.length > MAX_NODES)
    throw createNotImportableError(
      job.source.file,
      `This cluster has more than the limit of ${MAX_NODES} nodes.`,
      'Lower agents.',
    );
  takeNodeSettings(job, nodes);
  takeRegistriesConfig(job);
  importRancherNodes(job, 'k3s', nodes);
  reportRemainingKeys(job);
  job.reportDifference(
    root,
    'k3d runs its nodes in containers, and the spec is for k3s on machines. Its nodes have no host yet.',
    "Set each node's host in the spec. For a cluster in containers, use distro: kind.",
  );
}
