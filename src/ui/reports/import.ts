import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { hasErrors } from '../../model/finding.ts';
import type { ImportResult } from '../../operations/import.ts';
import { command, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { formatFindings } from './finding.ts';

export function reportImport(result: ImportResult): Report {
  const { findings, folder, file } = result;
  const hasFailed = hasErrors(findings);
  return {
    exitCode: hasFailed ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: result,
    lines: paragraphs(
      formatFindings(findings.filter(({ severity }) => severity !== 'error')),
      [{ text: `Wrote ${file}`, tone: 'heading' }],
      [
        {
          text: hasFailed ? 'Fix the errors in that file, then generate the files:' : 'To generate the files:',
          tone: 'heading',
        },
        command(formatOwnCommand('generate', ...formatSpecFlag(folder))),
      ],
    ),
    problems: findings.filter(({ severity }) => severity === 'error'),
  };
}
