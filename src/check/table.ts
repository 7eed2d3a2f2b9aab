import { DISTROS } from '../distros/distros.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { listUnreadOnNode, listUnreadOnWorkstation } from '../pitfalls/host/fact-unread.ts';
import {
  CLOCK_COLUMN,
  COLUMNS,
  type Column,
  MANIFESTS_COLUMN,
  PORTS_COLUMN,
  TOOLS_COLUMN,
  UNIQUE_COLUMN,
} from './columns.ts';
import type { LiveResult } from './live.ts';
import { NOT_TESTED } from './port-findings.ts';

/** The most severe comes first. `mended` means that apply fixes it, and `none` that there is nothing to check. */
export const CELLS = ['error', 'warning', 'not-tested', 'mended', 'ok', 'none'] as const;
export type Cell = (typeof CELLS)[number];

export interface CheckRow {
  host: string;
  /** The cells, keyed by column name, in column order. */
  checks: Record<string, Cell>;
}

export interface CheckEvidence {
  findings: readonly Finding[];
  live: LiveResult;
  /** The nodes that this run probed. For an existing cluster, this is all nodes if the API server responded. */
  reached: ReadonlySet<string>;
}

function toCell({ id, severity }: Finding): Cell {
  return id === NOT_TESTED ? 'not-tested' : severity === 'info' ? 'mended' : severity;
}

function findColumn(columns: readonly Column[], { id, object }: Finding): Column | undefined {
  if (object !== undefined && columns.includes(MANIFESTS_COLUMN)) return MANIFESTS_COLUMN;
  return columns.find(({ ids }) => ids?.test(id)) ?? columns.find(({ ids }) => ids === undefined);
}

/** Lists the columns with a check whose fact could not be read. */
function listUnreadColumns(cluster: Cluster, columns: readonly Column[], node: Node): (Column | undefined)[] {
  const distro = DISTROS[cluster.distro];
  const unreadOnWorkstation = columns.includes(TOOLS_COLUMN) ? listUnreadOnWorkstation(cluster, distro) : [];
  const paths = [...listUnreadOnNode(node, distro), ...unreadOnWorkstation].map(({ path }) => path);
  if (distro.provider === 'machines' && node.facts?.firewall === null) paths.push('firewall');
  return paths.map(
    (path) => columns.find(({ facts }) => facts?.test(path)) ?? columns.find(({ ids }) => ids === undefined),
  );
}

/** Returns the value of a cell that has no findings. */
function getDefaultCell(cluster: Cluster, column: Column, node: Node, { live, reached }: CheckEvidence): Cell {
  if (column === MANIFESTS_COLUMN) return cluster.manifests.length + cluster.charts.length > 0 ? 'ok' : 'none';
  if (column === TOOLS_COLUMN) return 'ok';
  if (column === UNIQUE_COLUMN && cluster.nodes.length === 1) return 'none';
  if (!reached.has(node.name) || (node.facts !== null && column.isRead?.(node.facts) === false)) return 'not-tested';
  if (column === CLOCK_COLUMN && !live.clocksRead.includes(node.name)) return 'not-tested';
  if (column === PORTS_COLUMN) {
    const inbound = live.paths.filter(({ from, to }) => to.name === node.name && reached.has(from.name));
    if (inbound.some(({ state }) => state === 'held' || state === 'not-tested')) return 'not-tested';
  }
  return 'ok';
}

/** Builds a row for each node. A kind cluster gets one row, as does an existing one, whose nodes are not checked. */
export function buildCheckTable(cluster: Cluster, evidence: CheckEvidence): CheckRow[] {
  const { provider } = DISTROS[cluster.distro];
  const columns = COLUMNS[provider];
  const buildRow = (host: string, node: Node, findings: readonly Finding[]): CheckRow => {
    const unread = listUnreadColumns(cluster, columns, node);
    const computeCell = (column: Column): Cell => {
      const cells = findings.filter((finding) => findColumn(columns, finding) === column).map(toCell);
      if (unread.includes(column)) cells.push('not-tested');
      const defaultCell = getDefaultCell(cluster, column, node, evidence);
      return CELLS.find((candidate) => cells.includes(candidate)) ?? defaultCell;
    };
    return { host, checks: Object.fromEntries(columns.map((column) => [column.name, computeCell(column)])) };
  };
  if (provider === 'machines') {
    return cluster.nodes.map((node) =>
      buildRow(
        node.name,
        node,
        evidence.findings.filter(({ host }) => host === node.name),
      ),
    );
  }
  return [
    buildRow(
      provider === 'existing' ? (cluster.context ?? cluster.name) : 'this machine',
      cluster.nodes[0],
      evidence.findings,
    ),
  ];
}
