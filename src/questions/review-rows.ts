import { OPTIONAL_ADDONS } from '../addons/addons.ts';
import { DISTROS } from '../distros/distros.ts';
import type { Cluster } from '../model/cluster.ts';
import { getListAt, LOCAL, type Spec } from '../model/spec.ts';
import { describeChoices } from '../plan/render/describe.ts';
import { pluralize } from '../util/text.ts';
import { listControlPlanes } from './hosts.ts';
import { listCurrentNodes } from './machines.ts';

/** A line of the review, and the ids of the questions that change it. */
export interface ReviewRow {
  label: string;
  value: string;
  ids: readonly string[];
}

/** A row's label, its questions, and its value if the plan does not describe it. `false` hides the row. */
type RowSource = readonly [label: string, ids: readonly string[], value: string | false | undefined];

/** Lists the review's rows. A spec that cannot be planned has no `cluster`, and needs its rows the most. */
export function listReviewRows(spec: Spec, cluster: Cluster | null, asked: readonly string[]): ReviewRow[] {
  const { label, provider } = DISTROS[spec.distro];
  const nodes = listCurrentNodes(spec);
  const [isExisting, hasMachines] = [provider === 'existing', provider === 'machines'];
  const others = nodes.filter(({ host }) => hasMachines && host !== LOCAL);
  const place =
    others.length === 0 ? 'this machine' : others.length < nodes.length ? 'this machine and others' : 'other machines';
  const systems = [...new Set(others.flatMap(({ host, os = 'unknown' }) => (host === undefined ? os : [])))];
  const pickAsked = (ids: readonly string[], otherwise: string): readonly string[] =>
    ids.some((id) => asked.includes(id)) ? ids.filter((id) => asked.includes(id)) : [otherwise];
  const describeList = (items: readonly { name: string }[] = []): string | false =>
    items.length > 0 && items.map(({ name }) => name).join(', ');
  const options = OPTIONAL_ADDONS.flatMap(({ name, options = {} }) =>
    Object.keys(spec.addons?.[name] ? options : {}).map(
      (key): RowSource => [name, [`${name}.${key}`], `${key}: ${getListAt(spec.addons?.[name], key).join(', ')}`],
    ),
  );
  const sources: RowSource[] = [
    ['Name', ['name'], spec.name ?? spec.distro],
    ['Distribution', ['distro'], label],
    ['Context', ['context'], isExisting && (spec.context ?? 'the current one')],
    ['Kubernetes', pickAsked(['newer', 'kubernetes'], 'kubernetes'), spec.kubernetes ?? 'the default'],
    ['Runs on', ['where'], !isExisting && place],
    ['Nodes', pickAsked(['nodes', 'hosts'], 'nodes'), !isExisting && pluralize(nodes.length, 'node')],
    ['Assumed OS', ['os'], asked.includes('os') && systems.length > 0 && systems.join(', ')],
    ['Network', ['cni'], spec.cni ?? 'the default'],
    [
      'Ranges',
      ['podCidr', 'serviceCidr'],
      cluster === null && spec.network && Object.values(spec.network).flat().join(', '),
    ],
    ['Pod security', ['podSecurity'], spec.podSecurity ?? 'the default'],
    ['Ingress', ['ingress'], spec.ingress ?? 'the default'],
    [
      'API address',
      pickAsked(['endpoint', 'endpointKeeper'], spec.api?.vip === undefined ? 'endpoint' : 'vip'),
      spec.api?.vip ?? (hasMachines && listControlPlanes(nodes).length > 1 && (spec.api?.endpoint ?? 'none')),
    ],
    ['Add-ons', ['addons'], Object.keys(spec.addons ?? {}).join(', ') || 'none'],
    ...options,
    ['Charts', ['charts'], describeList(spec.charts)],
    [
      'Mounts',
      pickAsked(['mount', 'mountPath'], 'mounts'),
      describeList(spec.mounts) || (asked.includes('mount') && 'none'),
    ],
  ];
  const planned = new Map(cluster === null ? [] : describeChoices(cluster));
  return sources.flatMap(([label, ids, given]) => {
    const value = planned.get(label) ?? given;
    return value ? { label, value, ids } : [];
  });
}
