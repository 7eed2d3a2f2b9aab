import { listClaimedRanges } from '../../addons/chosen.ts';
import { findNodeAddress, getNodeAddress } from '../../distros/common/address.ts';
import { CNI_MISSING } from '../../engine/inventory/own-cni.ts';
import type { ExportFormat } from '../../model/export-format.ts';
import { type Finding, listWarnings } from '../../model/finding.ts';
import { EXAMPLE_RANGES } from '../../pitfalls/network/address-in-use.ts';
import { lacksCni } from '../../plan/export/select-steps.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { contains, overlap } from '../../util/cidr.ts';
import { formatCount } from '../../util/limits.ts';
import { joinWords } from '../../util/text.ts';
import type { PlannedFolder, Target } from './target.ts';

const EC2_LIMIT = 16 * 1024;

/** A preset's addresses are examples, unless the nodes really are in such a network. */
function reportExampleAddresses({ input, plan: { cluster } }: PlannedFolder): Finding[] {
  const own = [...cluster.nodes.map(getNodeAddress), ...cluster.nodeRanges];
  const unused = EXAMPLE_RANGES.filter((example) => !own.some((address) => overlap(example, address)));
  return listClaimedRanges(cluster)
    .filter(({ range }) => unused.some((example) => contains(example, range)))
    .map(({ range, at }) => ({
      id: 'address-in-use',
      severity: 'error',
      message: `${formatKeyPath(at)} is ${range}, which is only an example: no node is known to be in that network.`,
      fix: "Replace it with free addresses in the nodes' network, and generate again.",
      ...input.source?.place(at),
    }));
}

/** Reports the addresses that would keep the node from ever joining. */
export function reportPlaceholders(planned: PlannedFolder, { plan: { cluster } }: Target): Finding[] {
  const [first] = cluster.nodes;
  const isJoinTarget = cluster.api.endpoint === undefined && cluster.nodes.length > 1;
  const missing: Finding = {
    id: 'node-address-missing',
    severity: 'error',
    message: `The other nodes join ${first.name}, whose address is not known, so the files only have a placeholder.`,
    fix: `In kubeusher.yaml, give ${first.name} an address or set api.endpoint, and generate again.`,
  };
  return [
    ...(isJoinTarget && findNodeAddress(first) === undefined ? [missing] : []),
    ...reportExampleAddresses(planned),
  ];
}

/** Picks the folder's warnings that concern this node. An export writes the token's files itself. */
export function pickWarnings(findings: readonly Finding[], { node }: Target): Finding[] {
  return findings.filter(
    ({ id, severity, host = node.name, message }) =>
      severity === 'warning' && host === node.name && !(id === 'config-file-missing' && message.includes('token-file')),
  );
}

function findUnreadFormat({ node: { facts } }: Target, format: ExportFormat): string | undefined {
  const hasIgnition = facts?.os.packageManager === 'rpm-ostree' || facts?.os.family === 'flatcar';
  if (format === 'cloud-init' && hasIgnition) return 'ignition';
  return format === 'ignition' && facts?.os.immutable === false ? 'cloud-init' : undefined;
}

/** Reports what the user must know about the finished file. */
export function reviewExport(
  target: Target,
  format: ExportFormat,
  text: string,
  embedded: readonly string[],
): Finding[] {
  const [size, usual] = [Buffer.byteLength(text), findUnreadFormat(target, format)];
  return listWarnings([
    [
      embedded.length > 0,
      'export-has-secret',
      `This export contains ${joinWords(embedded)}. User data can be read from the machine, also by pods that reach the metadata service.`,
      'Keep the file out of git. To have the node fetch its secrets instead, use --token-command and --secret-command.',
    ],
    [
      format !== 'script' && size > EC2_LIMIT,
      'export-too-large',
      `This export has ${formatCount(size)} bytes, and EC2 takes at most ${formatCount(EC2_LIMIT)} as user data.`,
      format === 'cloud-init'
        ? 'There, compress it with gzip, or give large manifests by URL.'
        : 'There, serve the file, and name its URL in ignition.config.replace.',
    ],
    [
      usual !== undefined,
      'export-format-unusual',
      `${target.node.facts?.os.name ?? 'This OS'} does not usually read ${format}.`,
      `Use --format ${usual}, or correct the node's os.`,
    ],
    [
      target.node === target.plan.cluster.nodes[0] && lacksCni(target.plan),
      CNI_MISSING,
      'The spec installs no CNI, so this export ends before the add-ons and the connectivity test.',
      'List your CNI under charts or manifests.',
    ],
  ]);
}
