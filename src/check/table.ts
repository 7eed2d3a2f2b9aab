import { DISTROS } from '../distros/distros.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { listUnreadOnNode, listUnreadOnWorkstation } from '../pitfalls/host/fact-unread.ts';
import { CLOCK, COLUMNS, type Column, MANIFESTS, PORTS, TOOLS, UNIQUE } from './columns.ts';
import type { LiveResult } from './live.ts';
import { NOT_TESTED } from './port-findings.ts';

/** The gravest first. `mended`: apply takes care of it. `none`: there is nothing to check. */
export const CELLS = ['error', 'warning', 'not-tested', 'mended', 'ok', 'none'] as const;
export type Cell = (typeof CELLS)[number];

export interface Row {
  host: string;
  /** By column, in their order. */
  checks: Record<string, Cell>;
}

export interface Evidence {
  findings: readonly Finding[];
  live: LiveResult;
  /** The nodes that were probed just now; for an existing cluster, all if it answered. */
  reached: ReadonlySet<string>;
}

function cellOf({ id, severity }: Finding): Cell {
  return id === NOT_TESTED ? 'not-tested' : severity === 'info' ? 'mended' : severity;
}

function columnOf(columns: readonly Column[], { id, object }: Finding): Column | undefined {
  if (object !== undefined && columns.includes(MANIFESTS)) return MANIFESTS;
  return columns.find(({ ids }) => ids?.test(id)) ?? columns.find(({ ids }) => ids === undefined);
}

/** The columns with a check whose fact could not be read. */
function listUnreadColumns(cluster: Cluster, columns: readonly Column[], node: Node): (Column | undefined)[] {
  const distro = DISTROS[cluster.distro];
  const ofWorkstation = columns.includes(TOOLS) ? listUnreadOnWorkstation(cluster, distro) : [];
  const paths = [...listUnreadOnNode(node, distro), ...ofWorkstation].map(({ path }) => path);
  if (distro.provider === 'machines' && node.facts?.firewall === null) paths.push('firewall');
  return paths.map(
    (path) => columns.find(({ facts }) => facts?.test(path)) ?? columns.find(({ ids }) => ids === undefined),
  );
}

/** What a cell says when no finding falls in it. */
function quietCell(cluster: Cluster, column: Column, node: Node, { live, reached }: Evidence): Cell {
  if (column === MANIFESTS) return cluster.manifests.length > 0 ? 'ok' : 'none';
  if (column === TOOLS) return 'ok';
  if (column === UNIQUE && cluster.nodes.length === 1) return 'none';
  if (!reached.has(node.name) || (node.facts !== null && column.isRead?.(node.facts) === false)) return 'not-tested';
  if (column === CLOCK && !live.timed.includes(node.name)) return 'not-tested';
  if (column === PORTS) {
    const inbound = live.paths.filter(({ from, to }) => to.name === node.name && reached.has(from.name));
    if (inbound.some(({ state }) => state === 'held' || state === 'not-tested')) return 'not-tested';
  }
  return 'ok';
}

/** A row for each machine. kind's nodes share one, and those of an existing cluster are not looked at. */
export function checkTable(cluster: Cluster, evidence: Evidence): Row[] {
  const { provider } = DISTROS[cluster.distro];
  const columns = COLUMNS[provider];
  const row = (host: string, node: Node, findings: readonly Finding[]): Row => {
    const unread = listUnreadColumns(cluster, columns, node);
    const cell = (column: Column): Cell => {
      const found = findings.filter((finding) => columnOf(columns, finding) === column).map(cellOf);
      if (unread.includes(column)) found.push('not-tested');
      const quiet = quietCell(cluster, column, node, evidence);
      return CELLS.find((grave) => found.includes(grave)) ?? quiet;
    };
    return { host, checks: Object.fromEntries(columns.map((column) => [column.name, cell(column)])) };
  };
  if (provider === 'machines') {
    return cluster.nodes.map((node) =>
      row(
        node.name,
        node,
        evidence.findings.filter(({ host }) => host === node.name),
      ),
    );
  }
  return [
    row(
      provider === 'existing' ? (cluster.context ?? cluster.name) : 'this machine',
      cluster.nodes[0],
      evidence.findings,
    ),
  ];
}
