import { join } from 'node:path';
import type { Finding } from '../../src/model/finding.ts';
import { planImport } from '../../src/operations/import.ts';
import { makeTempDir } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';

export const SECRET = 'hunter2hunter2';

/** Imports a path of a new folder with these files, and plans the spec as `generate` would. */
export function importFiles(files: Record<string, string>, path = Object.keys(files)[0], distro?: string) {
  const folder = makeTempDir(files);
  const { imported, result } = planImport(join(folder, path), { distro, output: join(folder, 'out') });
  const { spec, findings } = result;
  const format = ({ file = '', line, message }: Finding) => `${file}:${line} ${message}`.replaceAll(`${folder}/`, '');
  const shared = imported.files.filter(({ isSecret }) => !isSecret);
  return {
    spec,
    findings,
    files: imported.files,
    generated: buildValidPlan(spec),
    /** Lists the findings of one id as `file:line message`. */
    list: (id: string) => findings.filter((finding) => finding.id === id).map(format),
    visible: JSON.stringify([spec, findings, shared]),
  };
}
