import { levelOfConfig } from '../distros/common/level-of-config.ts';
import { ManifestFile } from '../manifests/edit/manifest-file.ts';
import { InputError } from '../model/errors.ts';
import type { DistroId } from '../model/spec.ts';
import { Entry } from './common/entry.ts';
import { Job, type Source } from './common/job.ts';
import { importKind } from './kind/index.ts';
import { importRancher } from './rancher.ts';
import { notImportable, recognise } from './recognise.ts';
import { importRke } from './rke/index.ts';
import { importRkeAsRke2 } from './rke-to-rke2/index.ts';

export type Imported = Pick<Job, 'spec' | 'findings' | 'files' | 'folder'>;

/** A distribution's own config as a spec. It writes nothing. */
export function importConfig(source: Source, asked?: DistroId): Imported {
  const { file, text } = source;
  if (text.includes('\0')) throw notImportable(file, 'This is not a text file.');
  const { roots, fault, isTemplate } = new ManifestFile({ path: file, text });
  if (isTemplate) throw notImportable(file, 'This is a template. Render it first.');
  if (fault !== undefined) {
    // Without the parser's own words, which may quote a password.
    const fix = 'Check the indentation, brackets and quotes on this line and the one before.';
    throw new InputError('invalid-yaml', 'This is not valid YAML.', fix, { file, line: fault.line });
  }
  const [root, ...later] = roots.filter(({ isSet }) => isSet).map(Entry.from);
  if (root === undefined) throw notImportable(file, 'This file has no settings.');

  const { format, distro } = recognise(root, source, asked);
  const job = new Job(source, root, distro);
  if (format === 'kind') importKind(job);
  else if (format !== 'rke') importRancher(job, format);
  else if (distro === 'rke') importRke(job);
  else importRkeAsRke2(job);
  // Left open, it would be the default for a new cluster, which may refuse pods that the source's cluster runs.
  job.spec.podSecurity ??= levelOfConfig(job.spec) ?? 'privileged';
  for (const document of later) {
    const message = `This document is left out: ${format} reads only the first.`;
    job.report('warning', 'import-dropped', document, message, 'Move its keys into the first, and import again.');
  }
  const findings = job.findings.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { spec: job.spec, findings, files: job.files, folder: job.folder };
}
