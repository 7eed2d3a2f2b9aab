import { inferPodSecurityLevel } from '../distros/common/config-pod-security.ts';
import type { Finding } from '../model/finding.ts';
import type { DistroId } from '../model/spec.ts';
import { ConfigEntry } from './common/entry.ts';
import { createNotImportableError, ImportJob, type ImportSource } from './common/job.ts';
import { formatLocatedYaml, type LocatedYaml, parseLocatedYaml } from './common/located-yaml.ts';
import { chooseDistro, detectConfigFormat, detectTextFormat } from './detect-format.ts';
import { importK3d } from './k3d.ts';
import { importKind } from './kind/index.ts';
import { importKubeadm } from './kubeadm/index.ts';
import { importRancherFiles, readDropIns } from './rancher/files.ts';
import { importRke } from './rke/index.ts';
import { importRkeAsRke2 } from './rke-to-rke2/index.ts';
import { importScript } from './shell/index.ts';
import { readTerraform } from './terraform/index.ts';

export type ImportedConfig = Pick<ImportJob, 'spec' | 'findings' | 'files' | 'folder' | 'originals' | 'isGenerated'>;

function importClusterYml(job: ImportJob): void {
  if (job.spec.distro === 'rke') importRke(job);
  else importRkeAsRke2(job);
}

function importTerraform(source: ImportSource, isState: boolean, requestedDistro?: DistroId): ImportJob {
  const job = new ImportJob(source, chooseDistro('rke', source.file, requestedDistro));
  job.root = readTerraform(job, isState);
  job.originals.push(formatLocatedYaml([job.root]));
  importClusterYml(job);
  return job;
}

function importYaml(source: ImportSource, requestedDistro?: DistroId): ImportJob {
  const yaml: LocatedYaml = { text: source.text, locate: (line) => ({ line }) };
  const documents = parseLocatedYaml(yaml, source.file);
  const dropIns = readDropIns(source);
  // The keys that tell k3s from RKE2 may all be in drop-in files.
  const allKeys = ConfigEntry.fromValue({}, { line: 1 });
  allKeys.children = [documents, ...dropIns].flatMap(([first]) => first?.children ?? []);
  const format = detectConfigFormat(dropIns.length > 0 ? [allKeys] : documents, source, requestedDistro);
  const job = new ImportJob(source, chooseDistro(format, source.file, requestedDistro));
  if (format === 'kubeadm') importKubeadm(job, documents);
  else if (format === 'k3s' || format === 'rke2') importRancherFiles(job, format, [documents, ...dropIns]);
  else {
    job.root = job.takeFirstDocument(documents, format) ?? job.root;
    job.originals.push(yaml);
    ({ kind: importKind, k3d: importK3d, rke: importClusterYml })[format](job);
  }
  return job;
}

/** Several nodes may get a setting from one line. */
export function dropRepeatedFindings(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** Converts another tool's config into a spec. It writes no files. */
export function importConfig(source: ImportSource, requestedDistro?: DistroId): ImportedConfig {
  if (source.text.includes('\0')) throw createNotImportableError(source.file, 'This is not a text file.');
  const format = detectTextFormat(source.file, source.text);
  const job =
    format === undefined
      ? importYaml(source, requestedDistro)
      : format === 'script'
        ? importScript(source, requestedDistro)
        : importTerraform(source, format === 'state', requestedDistro);
  // Without a level, the default for new clusters would apply, and could reject pods that the source's cluster runs.
  job.spec.podSecurity ??= inferPodSecurityLevel(job.spec) ?? 'privileged';
  const findings = dropRepeatedFindings(job.findings).sort(
    (a, b) => (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0),
  );
  const { spec, files, folder, originals, isGenerated } = job;
  return { spec, findings, files, folder, originals, isGenerated };
}
