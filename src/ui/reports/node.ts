import type { Cluster } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';
import type { NodeProblem, NodeRow, NodesView } from '../../questions/nodes-view.ts';
import { pluralize } from '../../util/text.ts';
import { fitToWidth, formatTable, measureWidest } from '../columns.ts';
import { type Line, sanitize, type Tone } from '../lines.ts';

const HEAD = ['Name', 'Role', 'System', 'Arch', 'Security', 'Memory'];
const GAP = '  ';
/** The cursor and the mark, each with its space. */
const MARGIN = 4;
const NARROWEST = 8;

function securityOf({ selinux, apparmor }: Facts): string {
  if (selinux.mode === 'enforcing') return 'SELinux';
  if (selinux.mode === 'permissive') return 'permissive';
  if (apparmor.enabled) return 'AppArmor';
  return selinux.mode === null || apparmor.enabled === null ? '?' : 'none';
}

function factCells(facts: Facts): string[] {
  const { os, arch, memoryMiB } = facts;
  const system = os.id === null ? '?' : [os.id, os.variant === 'coreos' && 'coreos', os.versionId].filter(Boolean);
  const memory = memoryMiB === null ? '?' : `${Number((memoryMiB / 1024).toFixed(1))} GB`;
  return [[system].flat().join(' '), arch ?? '?', securityOf(facts), memory];
}

/** What stands in place of the facts, where the node has not given its own. */
function stateOf({ node, status, facts, isFilesOnly }: NodeRow): string | undefined {
  const assumed = facts?.assumedFrom === 'file' ? 'facts from --facts' : facts?.assumedFrom;
  const basis = facts === undefined ? '' : assumed === undefined ? ', from its stored facts' : `, assuming ${assumed}`;
  if (node.host === undefined) return `no host yet: files only${basis}`;
  if (status === undefined) return assumed === undefined ? undefined : `this machine${basis}`;
  if (status.state === 'probed') return undefined;
  if (status.state === 'probing') return `probing ${node.host}…`;
  if (isFilesOnly) return `not reached: files only${basis}`;
  return status.state === 'unknown-key'
    ? 'new host key to confirm'
    : status.message.replace(/^Cannot reach .*? over ssh: /, '');
}

function markOf({ node, status, isFilesOnly, problems }: NodeRow): [mark: string, tone?: Tone] {
  if (status?.state === 'probing') return ['…', 'dim'];
  if (node.host === undefined || (isFilesOnly && status?.state !== 'probed')) return ['-'];
  if (status?.state === 'unknown-key') return ['?', 'warning'];
  if (status?.state === 'failed') return ['✖', 'error'];
  return problems.length > 0 ? ['!', 'warning'] : ['✔'];
}

/** A head, and a line for each node. Names and systems give way where the terminal is narrow. */
export function nodeTable(rows: readonly NodeRow[], width: number, cursor = -1): { head: Line; lines: Line[] } {
  const cells = rows.map((row) => {
    const facts = stateOf(row) === undefined && row.facts ? factCells(row.facts) : [];
    return [row.node.name, row.node.role.replace('-', ' '), ...facts].map(sanitize);
  });
  const widths = HEAD.map((label, column) => measureWidest([label, ...cells.map((row) => row[column] ?? '')]));
  const excess = (): number => widths.reduce((sum, one) => sum + one + GAP.length, MARGIN - GAP.length) - width;
  while (excess() > 0) {
    const column = (widths[0] ?? 0) > (widths[2] ?? 0) ? 0 : 2;
    const now = widths[column] ?? 0;
    if (now <= NARROWEST) break;
    widths[column] = now - 1;
  }
  const joined = (row: readonly string[]): string => row.map((cell, at) => fitToWidth(cell, widths[at] ?? 0)).join(GAP);
  const lines = rows.map((row, index): Line => {
    const [mark, tone] = markOf(row);
    const text = `${index === cursor ? '›' : ' '} ${mark} ${joined(cells[index] ?? [])}${GAP}${stateOf(row) ?? ''}`;
    return { text: text.trimEnd(), tone: index === cursor ? 'accent' : tone, hang: MARGIN + 2 };
  });
  return { head: { text: ' '.repeat(MARGIN) + joined(HEAD).trimEnd(), tone: 'dim' }, lines };
}

/** For the review: each node with its host, and what its files are made for. */
export function machineLines({ nodes, api }: Cluster): Line[] {
  if (nodes.every(({ host = LOCAL }) => host === LOCAL)) return [];
  const rows = nodes.map(({ name, role, host, facts }): [string, string] => {
    const known =
      facts?.assumedFrom === undefined
        ? facts && factCells(facts).filter((cell) => cell !== 'none' && cell !== '?')
        : `assuming ${facts.assumedFrom}`;
    return [name, [role.replace('-', ' '), host ?? 'no host yet', known ?? 'system not known'].flat().join(', ')];
  });
  return [
    { text: `Nodes${api.endpoint === undefined ? '' : `, with the API at ${api.endpoint}`}:` },
    ...formatTable(rows),
  ];
}

export function layoutText({ rows }: NodesView): string {
  const workers = rows.filter(({ node }) => node.role === 'worker').length;
  return `${pluralize(rows.length - workers, 'control plane')}${workers > 0 ? `, ${pluralize(workers, 'worker')}` : ''}`;
}

export function troubleLine({ message, fix }: NodeProblem, who?: string): Line {
  return { text: `! ${who === undefined ? '' : `${who}: `}${message} ${fix}`, tone: 'warning', hang: 2 };
}

/** All that is wrong with a node, with the next step. */
export function troubleLines({ node, status, problems }: NodeRow): Line[] {
  if (status?.state === 'probing') return [];
  if (status?.state === 'failed') return [{ text: `✖ ${status.message} ${status.fix}`, tone: 'error', hang: 2 }];
  if (status?.state !== 'unknown-key') return problems.map((trouble) => troubleLine(trouble, node.name));
  return [{ text: `? ssh does not know ${status.key.host} yet: its key needs your yes.`, tone: 'warning', hang: 2 }];
}

/** What the table has no room for. */
export function whereLine({ node, facts }: NodeRow): Line {
  const own = facts?.assumedFrom === undefined ? facts : undefined;
  const parts = [
    node.host === undefined ? 'no host yet' : node.host === LOCAL ? 'this machine' : `ssh ${node.host}`,
    node.address ?? own?.network.address,
    own?.os.name,
    own?.cpus && pluralize(own.cpus, 'CPU'),
  ];
  return { text: `${node.name}: ${parts.filter(Boolean).join(', ')}`, tone: 'dim', hang: 2 };
}
