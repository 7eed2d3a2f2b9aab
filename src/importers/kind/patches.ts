import { type Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { formatYamlDocuments } from '../../manifests/draft/documents.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';

const ARGUMENTS = /^(extraArgs|kubeletExtraArgs)$/;

/** Converts arguments to a map of strings, which works with every kubeadm version. Returns `false` on a duplicate. */
function convertArgumentsToMaps(patch: Document): boolean {
  let isConvertible = true;
  visit(patch, {
    Pair(_, pair) {
      if (!isScalar(pair.key) || !ARGUMENTS.test(String(pair.key.value))) return;
      if (isSeq(pair.value)) {
        const entries = pair.value.items.filter(isMap).map((item) => [item.get('name'), item.get('value', true)]);
        if (new Set(entries.map(([name]) => name)).size < pair.value.items.length) isConvertible = false;
        else pair.value = patch.createNode(Object.fromEntries(entries));
      }
      for (const { value } of isMap(pair.value) ? pair.value.items : []) {
        if (!isScalar(value) || value.value === null || typeof value.value === 'string') continue;
        value.value = value.source ?? String(value.value);
        value.type = 'QUOTE_DOUBLE';
      }
    },
  });
  return isConvertible;
}

/** Removes the admission settings that `generate` writes from `podSecurity`. */
function removeAdmission(patch: Document): void {
  const removeIfEmpty = (...path: string[]): void => {
    const node = patch.getIn(path);
    if ((isMap(node) || isSeq(node)) && node.items.length === 0) patch.deleteIn(path);
  };
  const flag = ['apiServer', 'extraArgs', 'admission-control-config-file'];
  if (patch.getIn(flag) === ADMISSION_PATH) patch.deleteIn(flag);
  const volumes = patch.getIn(['apiServer', 'extraVolumes']);
  if (isSeq(volumes))
    volumes.items = volumes.items.filter((volume) => !isMap(volume) || volume.get('hostPath') !== ADMISSION_PATH);
  removeIfEmpty('apiServer', 'extraArgs');
  removeIfEmpty('apiServer', 'extraVolumes');
  removeIfEmpty('apiServer');
}

function migrateMergePatch(job: ImportJob, entry: ConfigEntry): void {
  const patch = parseDocument(entry.text ?? '');
  if (patch.errors.length > 0 || !isMap(patch.contents)) {
    job.drop(entry, 'it is not a single YAML document that contains a map', 'Correct it and import again.');
    return;
  }
  if (!convertArgumentsToMaps(patch)) {
    const message = `${entry.name} repeats an argument, which works only with Kubernetes 1.36 and later.`;
    job.reportDifference(entry, message, 'For an older version, set each argument once, in a map.');
    return;
  }
  const removed = ['apiVersion', 'metadata'].filter((key) => patch.delete(key));
  if (job.spec.podSecurity !== undefined) removeAdmission(patch);
  if (patch.contents.items.length === 1 && patch.has('kind')) entry.take();
  entry.set(formatYamlDocuments([patch]));
  if (removed.length > 0)
    job.reportNote(
      entry,
      `Removed ${removed.join(' and ')} from ${entry.name}, so that the patch matches every kubeadm version.`,
    );
}

function migrateJsonPatch(job: ImportJob, entry: ConfigEntry): void {
  const removed = ['group', 'version'].filter((key) => entry.at(key).take() !== undefined);
  if (removed.length > 0)
    job.reportNote(
      entry,
      `Removed ${removed.join(' and ')} from ${entry.name}, so that the patch matches every kubeadm version.`,
    );
  if (/extraArgs/i.test(entry.at('patch').text ?? '')) {
    const message = `${entry.name} changes arguments, which are a map up to Kubernetes 1.35 and a list from 1.36.`;
    job.reportDifference(entry, message, 'Write it as a map under kubeadmConfigPatches, which works with both.');
  }
}

/** Makes patches independent of the kubeadm version, because kind silently ignores one with another apiVersion. */
export function migratePatches(job: ImportJob, owner: ConfigEntry): void {
  for (const patch of owner.at('kubeadmConfigPatches').remaining) migrateMergePatch(job, patch);
  for (const patch of owner.at('kubeadmConfigPatchesJSON6902').remaining) migrateJsonPatch(job, patch);
}
