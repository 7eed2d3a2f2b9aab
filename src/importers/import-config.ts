import { inferPodSecurityLevel } from '../distros/common/config-pod-security.ts';
import { ManifestFile } from '../manifests/edit/manifest-file.ts';
import { InputError } from '../model/errors.ts';
import type { DistroId } from '../model/spec.ts';
import { ConfigEntry } from './common/entry.ts';
import { ImportJob, type ImportSource } from './common/job.ts';
import { createNotImportableError, detectConfigFormat } from './detect-format.ts';
import { importKind } from './kind/index.ts';
import { importRancher } from './rancher.ts';
import { importRke } from './rke/index.ts';
import { importRkeAsRke2 } from './rke-to-rke2/index.ts';

export type ImportedConfig = Pick<ImportJob, 'spec' | 'findings' | 'files' | 'folder'>;

/** Converts a distribution's config file into a spec. It writes no files. */
export function importConfig(source: ImportSource, requestedDistro?: DistroId): ImportedConfig {
  const { file, text } = source;
  if (text.includes('\0')) throw createNotImportableError(file, 'This is not a text file.');
  const { roots, fault, isTemplate } = new ManifestFile({ path: file, text });
  if (isTemplate) throw createNotImportableError(file, 'This is a template. Render it first.');
  if (fault !== undefined) {
    // The parser's message is left out, because it may quote a password.
    const fix = 'Check the indentation, brackets and quotes on this line and the one before.';
    throw new InputError('invalid-yaml', 'This is not valid YAML.', fix, { file, line: fault.line });
  }
  const [root, ...extraDocuments] = roots.filter(({ isSet }) => isSet).map(ConfigEntry.from);
  if (root === undefined) throw createNotImportableError(file, 'This file has no settings.');

  const { format, distro } = detectConfigFormat(root, source, requestedDistro);
  const job = new ImportJob(source, root, distro);
  if (format === 'kind') importKind(job);
  else if (format !== 'rke') importRancher(job, format);
  else if (distro === 'rke') importRke(job);
  else importRkeAsRke2(job);
  // Without a level, the default for new clusters would apply, and could reject pods that the source's cluster runs.
  job.spec.podSecurity ??= inferPodSecurityLevel(job.spec) ?? 'privileged';
  for (const document of extraDocuments) {
    const message = `This document is left out: ${format} reads only the first.`;
    job.report(
      'warning',
      'import-dropped',
      document,
      message,
      'Move its keys into the first document, and import again.',
    );
  }
  const findings = job.findings.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { spec: job.spec, findings, files: job.files, folder: job.folder };
}
