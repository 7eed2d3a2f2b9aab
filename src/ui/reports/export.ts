import type { ExportResult } from '../../operations/export.ts';
import { EXIT_CODES, type Report } from '../terminal.ts';

/** stdout gets only the file, so every finding goes to stderr. */
export function reportExport({ folder, findings, exported }: ExportResult): Report {
  return {
    exitCode: exported === undefined ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: { findings, folder, ...exported },
    lines: [],
    output: exported?.text,
    problems: findings,
  };
}
