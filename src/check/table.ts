import { DISTROS } from '../distros/distros.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { listUnreadOnNode, listUnreadOnWorkstation } from '../pitfalls/host/fact-unread.ts';
import { CLOCK, COLUMNS, type Column, MANIFESTS, PORTS, TOOLS, UNIQUE } from './columns.ts';
import type { LiveResult } from './live.ts';
import { NOT_TESTED } from './port-findings.ts';

/** The most severe comes first. `mended` means that apply fixes it, and `none` that there is nothing to check. */
export const CELLS = ['error', 'warning', 'not-tested', 'mended', 'ok', 'none'] as const;
export type Cell = (typeof CELLS)[number];

export interface Row {
  host: string;
  /** The cells, keyed by column name, in column order. */
  checks: Record<string, Cell>;
}

export interface Evidence {
  findings: readonly Finding[];
  live: LiveResult;
  /** The nodes that this run probed. For an existing cluster, this is all nodes if the API server responded. */
  reached: ReadonlySet<string>;
}

function toCell({ id, severity }: Finding): Cell {
  return id === NOT_TESTED ? 'not-tested' : severity === 'info' ? 'mended' : severity;
}

function findColumn(columns: readonly Column[], { id, object }: Finding): Column | undefined {
  if (object !== undefined && columns.includes(MANIFESTS)) return MANIFESTS;
  return columns.find(({ ids }) => ids?.test(id)) ?? columns.find(({ ids }) => ids === undefined);
}

/** Lists the columns with a check whose fact could not be read. */
function listUnreadColumns(cluster: Cluster, columns: readonly Column[], node: Node): (Column | undefined)[] {
  const distro = DISTROS[cluster.distro];
  const unreadOnWorkstation = columns.includes(TOOLS) ? listUnreadOnWorkstation(cluster, distro) : [];
  const paths = [...listUnreadOnNode(node, distro), ...unreadOnWorkstation].map(({ path }) => path);
  if (distro.provider === 'machines' && node.facts?.firewall === null) paths.push('firewall');
  return paths.map(
    (path) => columns.find(({ facts }) => facts?.test(path)) ?? columns.find(({ ids }) => ids === undefined),
  );
}

/** Returns the value of a cell that has no findings. */
function getDefaultCell(cluster: Cluster, column: Column, node: Node, { live, reached }: Evidence): Cell {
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

/** Builds a row for each node. A kind cluster gets one row, as does an existing one, whose nodes are not checked. */
export function checkTable(cluster: Cluster, evidence: Evidence): Row[] {
  const { provider } = DISTROS[cluster.distro];
  const columns = COLUMNS[provider];
  const buildRow = (host: string, node: Node, findings: readonly Finding[]): Row => {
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
