import { statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { version } from '../../../package.json';
import { writeFolder } from '../../engine/folder/write-folder.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { describeFileError } from '../../spec/text-file.ts';
import { buildSarifLog } from './sarif.ts';

/** Writes the findings as SARIF. A regular file is replaced atomically. */
export function writeSarif(file: string, findings: readonly Finding[]): void {
  const fix = 'Pass a writable file to --sarif.';
  if (file === '' || file === '-') throw new InputError('usage', '--sarif needs the name of a file.', fix);
  const text = `${JSON.stringify(buildSarifLog(findings, version), null, 2)}\n`;
  try {
    // A pipe or a device must be written to, not replaced.
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(file, text);
    else writeFolder(dirname(file), [{ path: basename(file), text }]);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError('unwritable-file', `Cannot write this file: ${describeFileError(error)}.`, fix, { file });
  }
}
