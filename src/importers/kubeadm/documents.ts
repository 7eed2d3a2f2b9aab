import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { migrateConfigs } from '../../manifests/migrations/configs/index.ts';
import { ARGUMENT_FIELDS } from '../../manifests/migrations/configs/kubeadm-fields.ts';
import { Upgrade } from '../../manifests/migrations/migration.ts';
import { InputError } from '../../model/errors.ts';
import { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { formatLocatedYaml, parseLocatedYaml } from '../common/located-yaml.ts';
import { listObjects, listStoredConfigs } from './objects.ts';

const KINDS = /^((Init|Cluster|Join|Kubelet|KubeProxy)Configuration|ClusterStatus)$/;

/** These findings are about how the file is written, which `generate` decides. */
const FORMAT_FINDING_IDS = /^config-(api-version|too-new|version-pinned)$/;
const FORMAT_MESSAGES = /^Turned .* into a list of names and values\.$/;

export const getKind = (document: ConfigEntry): string => document.at('kind').text ?? '';

function readStoredConfig(job: ImportJob, entry: ConfigEntry): ConfigEntry[] {
  // Only a literal block has a line of the file for each line of the text.
  const isBlock = /:\s+\|[-+]?\s*$/.test(job.source.text.split('\n')[entry.line - 1] ?? '');
  const locate = (line: number): { line: number } => ({ line: entry.line + (isBlock ? line : 0) });
  return parseLocatedYaml({ text: entry.text ?? '', locate }, job.source.file);
}

/** Lists the documents that configure a cluster, with those in ConfigMaps. Each path starts with its document's kind. */
export function collectDocuments(job: ImportJob, roots: readonly ConfigEntry[]): ConfigEntry[] {
  const documents: ConfigEntry[] = [];
  const all = listObjects(roots).flatMap((object) => {
    const stored = listStoredConfigs(object);
    return stored.length > 0 ? stored.flatMap((entry) => readStoredConfig(job, entry)) : object;
  });
  for (const document of all) {
    const [kind, apiVersion] = [getKind(document), document.at('apiVersion')];
    if (apiVersion.text?.startsWith('kubeadm.') && !/\/v1beta[1-4]$/.test(apiVersion.text)) {
      const fix = 'Convert it with `kubeadm config migrate`, and import the result.';
      const place = { file: job.source.file, line: apiVersion.line };
      throw new InputError('not-importable', 'Only kubeadm configs of v1beta1 to v1beta4 can be imported.', fix, place);
    }
    const subject = /^\w{1,60}$/.test(kind) ? `This ${kind}` : 'This document';
    if (!KINDS.test(kind)) {
      const fix = 'If it is an object for the cluster, put it in a file that manifests lists.';
      job.reportDropped(document, subject, 'kubeadm init and kubeadm join do not read it', fix);
    } else if (kind !== 'JoinConfiguration' && documents.some((other) => getKind(other) === kind))
      job.reportDropped(document, subject, 'a cluster has only one', 'Merge it into the first, and import again.');
    else documents.push(document.moveTo([kind]));
  }
  return documents;
}

/** A map is how a spec writes arguments for every version. A list stays if it repeats a name. */
function convertArgumentsToMaps(document: ConfigEntry): void {
  for (const args of ARGUMENT_FIELDS.map(({ path }) => document.at(...path)).filter(({ shape }) => shape === 'list')) {
    const items = args.remaining;
    if (new Set(items.flatMap((item) => item.at('name').text ?? [])).size < items.length) continue;
    const map = ConfigEntry.fromValue({}, args);
    for (const item of items) map.add(item.at('name').text ?? '', item.at('value').text ?? '', item);
    args.replaceWith(map);
  }
}

/** Moves the documents to the API version and the flags of this minor, as `upgrade` does. */
export function migrateDocuments(job: ImportJob, documents: readonly ConfigEntry[], minor: number): ConfigEntry[] {
  const yaml = formatLocatedYaml(documents);
  job.originals.push(yaml);
  const file = new ManifestFile({ path: job.source.file, text: yaml.text });
  const upgrade = new Upgrade([file], { to: minor, from: minor });
  migrateConfigs(upgrade);
  for (const { severity, id, line = 1, message, fix } of upgrade.findings)
    if (!FORMAT_FINDING_IDS.test(id) && !FORMAT_MESSAGES.test(message))
      job.report(severity, id, yaml.locate(line), message, fix);
  const migrated = file.objects.map(({ root, kind }) => ConfigEntry.from(root, yaml.locate).moveTo([kind]));
  migrated.forEach(convertArgumentsToMaps);
  return migrated;
}
