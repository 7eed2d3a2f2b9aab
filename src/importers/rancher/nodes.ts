import { isDeepStrictEqual } from 'node:util';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import type { NativeConfig, NodeSpec, Role, Spec } from '../../model/spec.ts';
import { isKeyOfRole } from '../../spec/native-config.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, toNativeConfig } from '../common/job.ts';
import { formatLocatedYaml } from '../common/located-yaml.ts';
import { dropUnknownValues } from '../common/unknown-values.ts';
import { hasOnlyAgentKeys, importRancherConfig, PER_NODE_KEYS } from './config.ts';

export const UNKNOWN_VALUE_FIX = 'Add the setting to the spec, or write its value into the source and import again.';

export interface RancherNode {
  /** The node's settings, with the keys of config.yaml. */
  root: ConfigEntry;
  /** Without it, the settings decide. */
  role?: Role;
  /** Whether the node joins a server although its settings name none. */
  joins?: boolean;
  host?: string;
}

interface ImportedNode {
  node: NodeSpec;
  /** What this node's settings alone say about the cluster. */
  spec: Spec;
  root: ConfigEntry;
}

const CLUSTER_KEYS = ['network', 'cni', 'ingress', 'podSecurity'] as const;

const isJoining = ({ root, role, joins }: RancherNode): boolean =>
  joins === true || role === 'worker' || root.at('server').exists;

function findRole(product: RancherProduct, source: RancherNode): Role {
  return source.role ?? (isJoining(source) && hasOnlyAgentKeys(product, source.root) ? 'worker' : 'control-plane');
}

/** Moves the keys that every node agrees on to the cluster's `config`. The others stay with their nodes. */
function shareConfig(product: RancherProduct, nodes: readonly ImportedNode[]): NativeConfig | undefined {
  const configs = nodes.map(({ node, spec }) => ({ node, config: { ...spec.config, ...node.config } }));
  const shared = Object.entries(nodes[0]?.spec.config ?? {}).filter(
    ([key, value]) =>
      !PER_NODE_KEYS.test(key) &&
      configs.every(
        ({ node, config }) =>
          isDeepStrictEqual(config[key], value) || (node.role === 'worker' && !isKeyOfRole(product, key, 'agent')),
      ),
  );
  for (const { node, config } of configs) {
    for (const [key] of shared) delete config[key];
    node.config = toNativeConfig(config);
  }
  return toNativeConfig(Object.fromEntries(shared));
}

function mergeClusterSettings(job: ImportJob, [first, ...others]: readonly ImportedNode[]): void {
  if (first === undefined) return;
  for (const key of [...CLUSTER_KEYS, 'api'] as const)
    if (first.spec[key] !== undefined) Object.assign(job.spec, { [key]: first.spec[key] });
  for (const { node, spec, root } of others) {
    const sans = [...new Set([job.spec.api?.sans ?? [], spec.api?.sans ?? []].flat())];
    if (spec.api !== undefined) job.spec.api = { ...spec.api, ...job.spec.api, ...(sans.length > 0 && { sans }) };
    const differing = CLUSTER_KEYS.filter((key) => !isDeepStrictEqual(spec[key], first.spec[key]));
    for (const key of node.role === 'worker' ? [] : differing) {
      const message = `${node.name} and ${first.node.name} have different settings for ${key}, so the spec uses those of ${first.node.name}.`;
      job.reportDifference(root, message, `Check ${key} in the spec.`);
    }
  }
}

/** Adds the server that a node joins, of which the source gives at most the address. */
function addJoinedServer(job: ImportJob, source: RancherNode, place: ConfigEntry, nodes: NodeSpec[]): void {
  const name = nodes.some((node) => node.name === 'control-plane-1') ? 'control-plane-0' : 'control-plane-1';
  const role = nodes[0]?.role;
  const reason = role === 'worker' ? 'the file has no server-only keys' : 'the file has server-only keys';
  const guess = source.role === undefined ? ` This node is a ${role}, because ${reason}.` : '';
  job.reportDifference(
    place,
    `This node joins a server, which the spec lists as ${name} with no host.${guess}`,
    "Check the role, and add the first server's settings and version.",
  );
  nodes.unshift({ name, role: 'control-plane' });
}

/** Builds one spec from the settings of each node. Returns the sources that are a part of it. */
export function importRancherNodes<T extends RancherNode>(
  job: ImportJob,
  product: RancherProduct,
  sources: readonly T[],
): T[] {
  const [founder, ...rivals] = sources.filter((source) => !isJoining(source));
  for (const { root } of rivals)
    job.reportDropped(root, 'This server', 'it starts a cluster of its own', 'Import its command separately.');
  const joiners = sources.filter(isJoining).map((source) => ({ source, role: findRole(product, source) }));
  const ordered = [
    ...(founder === undefined ? [] : [{ source: founder, role: 'control-plane' as const }]),
    ...joiners.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')),
  ];
  const [first] = ordered;
  const joinEntry = first?.source.root.at('server');
  const counts: Record<Role, number> = { 'control-plane': founder === undefined ? 1 : 0, worker: 0 };
  const nodes: NodeSpec[] = [];
  const imported = ordered.map(({ source: { root, host }, role }): ImportedNode => {
    const nodeJob = job.fork(root);
    dropUnknownValues(job, root, UNKNOWN_VALUE_FIX);
    job.originals.push(formatLocatedYaml([root]));
    const node: NodeSpec = { name: `${role}-${++counts[role]}`, role, host };
    importRancherConfig(nodeJob, product, node, nodes);
    nodes.push(node);
    return { node, spec: nodeJob.spec, root };
  });
  mergeClusterSettings(job, imported);
  job.spec.config = shareConfig(product, imported);
  if (founder === undefined && first && joinEntry) addJoinedServer(job, first.source, joinEntry, nodes);
  job.spec.nodes = nodes;
  return ordered.map(({ source }) => source);
}
