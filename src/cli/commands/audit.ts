import { POD_SECURITY_LEVELS } from '../../model/spec.ts';
import type { AuditOptions } from '../../operations/audit.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { JSON_OPTION, SARIF_OPTION } from '../options.ts';

export const auditCommand: CommandDefinition<AuditOptions & { sarif?: string }> = {
  name: 'audit',
  description: 'check manifests against the Pod Security Standards, offline',
  examples: [
    ['Show the Pod Security level that each namespace needs', 'audit manifests/'],
    ['Exit 1 if a pod would be refused', 'audit manifests/ --level baseline'],
  ],
  define: (command) =>
    command
      .argument('<path...>', 'files, folders, or - for stdin')
      .option(
        '--level <level>',
        `${POD_SECURITY_LEVELS.join(', ')} (default: show the level that each namespace needs)`,
      )
      .option('--kubernetes <version>', 'the version of the standards (default: the newest)')
      .option(...SARIF_OPTION)
      .option(...JSON_OPTION),
  menu: [
    {
      value: 'audit',
      label: 'Audit',
      hint: 'Show the Pod Security level your manifests need',
      listArguments: ({ manifests }) => manifests.length > 0 && ['audit', ...manifests],
    },
  ],
  async run({ args, flags, terminal }): Promise<Report> {
    const { audit } = await import('../../operations/audit.ts');
    const { reportAudit } = await import('../../ui/reports/audit.ts');
    return reportAudit(await audit(args, flags, terminal), flags.sarif);
  },
};
