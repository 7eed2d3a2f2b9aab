import type { Cluster } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';
import type { NodeProblem, NodeRow, NodesView } from '../../questions/nodes-view.ts';
import { groupBy } from '../../util/group-by.ts';
import { formatNodeNames } from '../../util/node-names.ts';
import { pluralize } from '../../util/text.ts';
import { fitToWidth, formatTable, measureWidest } from '../columns.ts';
import { BLANK, type Line, sanitize, type Tone } from '../lines.ts';

const HEADERS = ['Name', 'Role', 'System', 'Arch', 'Security', 'Memory'];
const GAP = '  ';
/** The width of the cursor and the status mark, each followed by a space. */
const MARGIN = 4;
const MIN_COLUMN_WIDTH = 8;
const MAX_NAMED_NODES = 3;

function describeSecurity({ selinux, apparmor }: Facts): string {
  if (selinux.mode === 'enforcing') return 'SELinux';
  if (selinux.mode === 'permissive') return 'permissive';
  if (apparmor.enabled) return 'AppArmor';
  return selinux.mode === null || apparmor.enabled === null ? '?' : 'none';
}

function formatFactCells(facts: Facts): string[] {
  const { os, arch, memoryMiB } = facts;
  const system = os.id === null ? '?' : [os.id, os.variant === 'coreos' && 'coreos', os.versionId].filter(Boolean);
  const memory = memoryMiB === null ? '?' : `${Number((memoryMiB / 1024).toFixed(1))} GB`;
  return [[system].flat().join(' '), arch ?? '?', describeSecurity(facts), memory];
}

const describeFailure = (message: string): string => message.replace(/^Cannot reach .*? over ssh: /, '');

/** Returns the text to show instead of the fact columns, if the node's facts were not probed. */
function describeNodeState({ node, status, facts, isFilesOnly }: NodeRow): string | undefined {
  const assumed = facts?.assumedFrom === 'file' ? 'facts from --facts' : facts?.assumedFrom;
  const basis = facts === undefined ? '' : assumed === undefined ? ', from its stored facts' : `, assuming ${assumed}`;
  if (node.host === undefined) return `no host yet: files only${basis}`;
  if (status === undefined) return assumed === undefined ? undefined : `this machine${basis}`;
  if (status.state === 'probed') return undefined;
  if (status.state === 'probing') return `probing ${node.host}…`;
  if (isFilesOnly) return `not reached: files only${basis}`;
  return status.state === 'unknown-key' ? 'new host key to confirm' : describeFailure(status.message);
}

function getStatusMark({ node, status, isFilesOnly, problems }: NodeRow): [mark: string, tone?: Tone] {
  if (status?.state === 'probing') return ['…', 'dim'];
  if (node.host === undefined || (isFilesOnly && status?.state !== 'probed')) return ['-'];
  if (status?.state === 'unknown-key') return ['?', 'warning'];
  if (status?.state === 'failed') return ['✖', 'error'];
  return problems.length > 0 ? ['!', 'warning'] : ['✔'];
}

/** Whether the user must decide about this node before the wizard can continue. */
export const isBlocking = ({ status, isFilesOnly }: NodeRow): boolean =>
  (status?.state === 'failed' || status?.state === 'unknown-key') && !isFilesOnly;

export interface NodeTableLayout {
  head: Line;
  formatRow(index: number, isFocused?: boolean): Line;
}

/** Lays out a table with a line for each node. In a narrow terminal, the Name and System columns shrink. */
export function formatNodeTable(rows: readonly NodeRow[], width: number): NodeTableLayout {
  const cells = rows.map((row) => {
    const facts = describeNodeState(row) === undefined && row.facts ? formatFactCells(row.facts) : [];
    return [row.node.name, row.node.role.replace('-', ' '), ...facts].map(sanitize);
  });
  const widths = HEADERS.map((label, column) =>
    measureWidest([label, ...new Set(cells.map((row) => row[column] ?? ''))]),
  );
  const measureOverflow = (): number =>
    widths.reduce((sum, columnWidth) => sum + columnWidth + GAP.length, MARGIN - GAP.length) - width;
  while (measureOverflow() > 0) {
    const column = (widths[0] ?? 0) > (widths[2] ?? 0) ? 0 : 2;
    const currentWidth = widths[column] ?? 0;
    if (currentWidth <= MIN_COLUMN_WIDTH) break;
    widths[column] = currentWidth - 1;
  }
  const joinCells = (row: readonly string[]): string =>
    row.map((cell, column) => fitToWidth(cell, widths[column] ?? 0)).join(GAP);
  const formatRow = (index: number, isFocused = false): Line => {
    const row = rows[index];
    if (row === undefined) return BLANK;
    const [mark, tone] = getStatusMark(row);
    const text = `${isFocused ? '›' : ' '} ${mark} ${joinCells(cells[index] ?? [])}${GAP}${describeNodeState(row) ?? ''}`;
    return { text: text.trimEnd(), tone: isFocused ? 'accent' : tone, hangingIndent: MARGIN + 2 };
  };
  return { head: { text: ' '.repeat(MARGIN) + joinCells(HEADERS).trimEnd(), tone: 'dim' }, formatRow };
}

/** Lists each node for the review, with its host and the system that its files are generated for. */
export function formatNodeList({ nodes, api }: Cluster): Line[] {
  if (nodes.every(({ host = LOCAL }) => host === LOCAL)) return [];
  const rows = nodes.map(({ name, role, host, facts }): [string, string] => {
    const system =
      facts?.assumedFrom === undefined
        ? facts && formatFactCells(facts).filter((cell) => cell !== 'none' && cell !== '?')
        : `assuming ${facts.assumedFrom}`;
    return [name, [role.replace('-', ' '), host ?? 'no host yet', system ?? 'unknown system'].flat().join(', ')];
  });
  return [
    { text: `Nodes${api.endpoint === undefined ? '' : `, with the API at ${api.endpoint}`}:` },
    ...formatTable(rows),
  ];
}

export function describeNodeCounts({ rows }: NodesView): string {
  const workers = rows.filter(({ node }) => node.role === 'worker').length;
  return `${pluralize(rows.length - workers, 'control plane')}${workers > 0 ? `, ${pluralize(workers, 'worker')}` : ''}`;
}

function formatProblem({ message, fix }: NodeProblem, nodeName?: string): Line {
  return {
    text: `! ${nodeName === undefined ? '' : `${nodeName}: `}${message} ${fix}`,
    tone: 'warning',
    hangingIndent: 2,
  };
}

/** Formats all of a node's problems, each with its next step. */
export function formatNodeProblems({ node, status, problems }: NodeRow): Line[] {
  if (status?.state === 'probing') return [];
  if (status?.state === 'failed')
    return [{ text: `✖ ${status.message} ${status.fix}`, tone: 'error', hangingIndent: 2 }];
  if (status?.state !== 'unknown-key') return problems.map((problem) => formatProblem(problem, node.name));
  return [
    {
      text: `? ssh does not know ${status.key.host} yet: you need to confirm its host key.`,
      tone: 'warning',
      hangingIndent: 2,
    },
  ];
}

const nameNodes = (rows: readonly NodeRow[]): string =>
  formatNodeNames(
    rows.map(({ node }) => node),
    MAX_NAMED_NODES,
  );

/** Formats every problem once, with the nodes that share it. Those that keep the wizard from continuing come first. */
export function formatViewProblems({ rows, problems }: NodesView): Line[] {
  const unreached = rows.filter(({ status }) => status?.state === 'failed' || status?.state === 'unknown-key');
  const getCause = ({ node, status }: NodeRow): string =>
    status?.state === 'failed'
      ? describeFailure(status.message).replaceAll(parseDestination(node.host ?? '').hostname, '')
      : 'unknown key';
  const failures = [
    ...groupBy(
      unreached.toSorted((a, b) => Number(isBlocking(b)) - Number(isBlocking(a))),
      getCause,
    ).values(),
  ].flatMap(([first, ...others]) =>
    formatNodeProblems(first).map((line) =>
      others.length === 0 ? line : { ...line, text: `${line.text} The same goes for ${nameNodes(others)}.` },
    ),
  );
  const ofNodes = rows
    .filter((row) => row.status?.state !== 'probing' && !unreached.includes(row))
    .flatMap((row) => row.problems.map((problem) => ({ row, problem })));
  const warnings = [...groupBy(ofNodes, ({ problem }) => `${problem.message} ${problem.fix}`).values()].map((group) =>
    formatProblem(group[0].problem, nameNodes(group.map(({ row }) => row))),
  );
  return [...failures, ...warnings, ...problems.map((problem) => formatProblem(problem))];
}

/** Formats the details of a node that do not fit in the table. */
export function formatNodeDetails({ node, facts }: NodeRow): Line {
  const probed = facts?.assumedFrom === undefined ? facts : undefined;
  const parts = [
    node.host === undefined ? 'no host yet' : node.host === LOCAL ? 'this machine' : `ssh ${node.host}`,
    node.address ?? probed?.network.address,
    probed?.os.name,
    probed?.cpus && pluralize(probed.cpus, 'CPU'),
  ];
  return { text: `${node.name}: ${parts.filter(Boolean).join(', ')}`, tone: 'dim', hangingIndent: 2 };
}
