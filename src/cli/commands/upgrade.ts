import { withStatusLine } from '../../ui/progress/status-line.ts';
import type { UpgradeFlags } from '../../ui/reports/upgrade.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { FILE_OPTION, JSON_OPTION, SARIF_OPTION } from '../options.ts';

export const upgradeCommand: CommandDefinition<UpgradeFlags> = {
  name: 'upgrade',
  description: 'migrate manifests and cluster configs, or a generated folder, to a newer Kubernetes',
  examples: [
    ['Show the diff', 'upgrade manifests/ --to 1.34'],
    ['Make only the changes that a 1.21 cluster accepts', 'upgrade manifests/ --from 1.21 --to 1.34 --write'],
    ['Upgrade a generated folder', 'upgrade -f edge --to 1.35 --write'],
  ],
  define: (command) =>
    command
      .argument('[path...]', 'files, folders, or - for stdin (default: the spec)')
      .requiredOption('--to <version>', 'the Kubernetes version to migrate to')
      .option('--from <version>', 'make only the changes that a cluster on this version accepts')
      .option('--enforce', 'have namespaces enforce their Pod Security level, not only warn')
      .option('--no-enforce', 'write no enforce label, even where a PodSecurityPolicy is removed')
      .option('--write', 'edit the files in place (default: show a diff)')
      .option('--check', 'exit 1 if a file would change')
      .option(...FILE_OPTION)
      .option(...SARIF_OPTION)
      .option(...JSON_OPTION),
  async run({ args, flags, terminal }): Promise<Report> {
    const [{ upgrade }, { reportUpgrade }] = await Promise.all([
      import('../../operations/upgrade.ts'),
      import('../../ui/reports/upgrade.ts'),
    ]);
    const result = await withStatusLine(terminal, !flags.json, (context) => upgrade(args, flags, context));
    return reportUpgrade(result, flags, terminal);
  },
};
