import { join } from 'node:path';
import { canExport } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import { escapeLeadingDash, formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { formatShellLine } from '../../model/command.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { Plan } from '../../model/plan.ts';
import type { PreparedFolder } from '../../operations/folder/prepare.ts';
import type { GenerateResult } from '../../operations/generate.ts';
import { findIngressUrl } from '../../plan/render/describe.ts';
import { pluralize } from '../../util/text.ts';
import type { Line } from '../lines.ts';
import { command, describeFolder, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { abbreviateNodePath } from './file.ts';
import { formatFindings } from './finding.ts';
import { formatChoices } from './plan.ts';

const MAX_LISTED_FILES = 10;

function formatWritten({ folder, changes }: PreparedFolder): Line[] {
  const visible = changes.filter(({ path }) => !path.startsWith('.kubeusher/'));
  if (visible.length === 0)
    return [{ text: `Everything is up to date in ${describeFolder(folder)}.`, tone: 'heading' }];
  const names = visible.map(({ path, text }) => {
    if (text === null) return `${path} (removed)`;
    return visible.length > MAX_LISTED_FILES ? abbreviateNodePath(path) : path;
  });
  return [
    { text: `Wrote ${pluralize(visible.length, 'file')} in ${describeFolder(folder)}`, tone: 'heading' },
    { text: `  ${[...new Set(names)].join(', ')}`, tone: 'dim' },
  ];
}

function formatNextSteps(plan: Plan, folder: string): Line[] {
  const { nodes, distro } = plan.cluster;
  const url = findIngressUrl(plan.cluster);
  const lacksHosts = DISTROS[distro].provider === 'machines' && nodes.some(({ host }) => host === undefined);
  const applyLines: Line[] = [
    {
      text: `To set up the cluster${lacksHosts ? `, give each node its host in ${SPEC_FILE}, then` : ''}:`,
      tone: 'heading',
    },
    command(formatOwnCommand('apply', ...formatSpecFlag(folder))),
  ];
  const exportLines: Line[] = [
    { text: "Or export each node's set-up for its first boot:", tone: 'heading' },
    command(formatOwnCommand('export', nodes[0].name, ...formatSpecFlag(folder), '--format', 'cloud-init')),
  ];
  const manualLines: Line[] = [
    { text: 'Or run the steps manually on each node:', tone: 'heading' },
    command(formatShellLine(['cat', escapeLeadingDash(join(folder, 'README.md'))])),
  ];
  return [
    ...applyLines,
    ...(lacksHosts && canExport(DISTROS[distro]) ? exportLines : []),
    ...(lacksHosts ? manualLines : []),
    ...(url === undefined ? [] : [{ text: `The ingress will be reachable at ${url}` }]),
  ];
}

export function reportGenerate(generated: GenerateResult): Report {
  const { folder, result, changes, findings, isWritten } = generated;
  const problems = findings.filter(({ severity }) => severity === 'error');
  if (result.cluster === null || !isWritten)
    return {
      exitCode: EXIT_CODES.failed,
      data: { findings, folder, written: [] },
      lines: [{ text: 'Nothing was written.' }],
      problems,
    };
  const files = result.files.map(({ path }) => path);
  const written = changes.map(({ path }) => path).filter((path) => files.includes(path));
  const others = formatFindings(findings.filter(({ severity }) => severity !== 'error'));
  const nextSteps = problems.length > 0 ? [] : formatNextSteps(result, folder);
  return {
    exitCode: problems.length > 0 ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: { findings, folder, files, written },
    lines: paragraphs(formatChoices(result), others, formatWritten(generated), nextSteps),
    problems,
  };
}
