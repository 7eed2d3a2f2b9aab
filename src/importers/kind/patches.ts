import { type Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { yamlText } from '../../manifests/draft/documents.ts';
import type { Entry } from '../common/entry.ts';
import type { Job } from '../common/job.ts';

const ARGUMENTS = /^(extraArgs|kubeletExtraArgs)$/;

/** Arguments as a map of strings, which every kubeadm version takes. `false` if a name comes twice. */
function mapArguments(patch: Document): boolean {
  let fits = true;
  visit(patch, {
    Pair(_, pair) {
      if (!isScalar(pair.key) || !ARGUMENTS.test(String(pair.key.value))) return;
      if (isSeq(pair.value)) {
        const entries = pair.value.items.filter(isMap).map((item) => [item.get('name'), item.get('value', true)]);
        if (new Set(entries.map(([name]) => name)).size < pair.value.items.length) fits = false;
        else pair.value = patch.createNode(Object.fromEntries(entries));
      }
      for (const { value } of isMap(pair.value) ? pair.value.items : []) {
        if (!isScalar(value) || value.value === null || typeof value.value === 'string') continue;
        value.value = value.source ?? String(value.value);
        value.type = 'QUOTE_DOUBLE';
      }
    },
  });
  return fits;
}

/** What `podSecurity` writes again. */
function removeAdmission(patch: Document): void {
  const removeIfEmpty = (...path: string[]): void => {
    const node = patch.getIn(path);
    if ((isMap(node) || isSeq(node)) && node.items.length === 0) patch.deleteIn(path);
  };
  const flag = ['apiServer', 'extraArgs', 'admission-control-config-file'];
  if (patch.getIn(flag) === ADMISSION_PATH) patch.deleteIn(flag);
  const volumes = patch.getIn(['apiServer', 'extraVolumes']);
  if (isSeq(volumes)) volumes.items = volumes.items.filter((v) => !isMap(v) || v.get('hostPath') !== ADMISSION_PATH);
  removeIfEmpty('apiServer', 'extraArgs');
  removeIfEmpty('apiServer', 'extraVolumes');
  removeIfEmpty('apiServer');
}

function renewMergePatch(job: Job, entry: Entry): void {
  const patch = parseDocument(entry.text ?? '');
  if (patch.errors.length > 0 || !isMap(patch.contents)) {
    job.drop(entry, 'it is not one YAML document with keys', 'Correct it and import again.');
    return;
  }
  if (!mapArguments(patch)) {
    const message = `${entry.name} gives an argument twice, which only the kubeadm of Kubernetes 1.36 and later takes.`;
    job.differs(entry, message, 'For an older one, give each argument once, in a map.');
    return;
  }
  const removed = ['apiVersion', 'metadata'].filter((key) => patch.delete(key));
  if (job.spec.podSecurity !== undefined) removeAdmission(patch);
  if (patch.contents.items.length === 1 && patch.has('kind')) entry.take();
  entry.set(yamlText([patch]));
  if (removed.length > 0)
    job.note(entry, `${entry.name} loses ${removed.join(' and ')}, so that it matches whatever kind generates.`);
}

function renewJsonPatch(job: Job, entry: Entry): void {
  const removed = ['group', 'version'].filter((key) => entry.at(key).take() !== undefined);
  if (removed.length > 0)
    job.note(entry, `${entry.name} loses ${removed.join(' and ')}, so that it matches whatever kind generates.`);
  if (/extraArgs/i.test(entry.at('patch').text ?? '')) {
    const message = `${entry.name} changes arguments, which are a map to Kubernetes 1.35 and a list from 1.36.`;
    job.differs(entry, message, 'Write it as a map under kubeadmConfigPatches, which fits both.');
  }
}

/** kind ignores a patch whose apiVersion is not the one it generates, and says nothing. */
export function renewPatches(job: Job, owner: Entry): void {
  for (const patch of owner.at('kubeadmConfigPatches').open) renewMergePatch(job, patch);
  for (const patch of owner.at('kubeadmConfigPatchesJSON6902').open) renewJsonPatch(job, patch);
}
