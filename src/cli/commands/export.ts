import { EXPORT_FORMATS } from '../../model/export-format.ts';
import { ROLES } from '../../model/spec.ts';
import type { ExportOptions } from '../../operations/export.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { FILE_OPTION, JSON_OPTION } from '../options.ts';

export const exportCommand: CommandDefinition<ExportOptions> = {
  name: 'export',
  description: "print a node's whole set-up for its first boot, as a script, cloud-init or Ignition",
  examples: [
    ['A script for the only node of ./k3s', 'export -f k3s'],
    ['User data for a node', 'export control-plane-1 -f k3s --format cloud-init'],
    ['With a token that the node fetches', "export -f k3s --token-command 'cat /mnt/secrets/token'"],
  ],
  define: (command) =>
    command
      .argument('[node]', 'the name of a node in the spec')
      .option(...FILE_OPTION)
      .option('--format <format>', `${EXPORT_FORMATS.join(', ')} (default: script)`)
      .option(
        '--role <role>',
        `${ROLES.join(', ')}; one file for a pool, whose machines use their own names and addresses`,
      )
      .option('--join', 'have a rebuilt first server join its cluster, and not create one')
      .option('--token-file <file>', "embed the token from this file; a worker gets only the workers' token")
      .option('--token-command <command>', 'have the node run this command, which prints the token')
      .option('--embed-secrets', 'embed the other secrets, such as logins and Secrets in your manifests')
      .option('--secret-command <command>', 'have the node run this command for each of those, with its name as $1')
      .option(...JSON_OPTION),
  async run({ args: [node], flags }): Promise<Report> {
    const { exportNode } = await import('../../operations/export.ts');
    const { reportExport } = await import('../../ui/reports/export.ts');
    const result = await exportNode(node, flags);
    if (result.exported?.hasSecrets) (await import('../secret-output.ts')).protectStandardOutput(result.folder);
    return reportExport(result);
  },
};
