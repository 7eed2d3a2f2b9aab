import { basename, join } from 'node:path';
import { type KubeObject, ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { BASE_DIR } from '../../model/folder-paths.ts';
import { parseSingleLine } from '../../spec/fields.ts';
import { containsSecret } from '../common/credentials.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, parseIfValid } from '../common/job.ts';

const ADDONS_FILE = 'addons.yaml';
const SECRETS_FILE = 'addon-secrets.yaml';
export const DOCUMENT_START = /^---[ \t]*(?:#.*)?(?:\n|$)/m;
const CLUSTER_SCOPED_KINDS =
  /^(Cluster\w+|Namespace|Node|PersistentVolume|PodSecurityPolicy|CustomResourceDefinition|APIService|CSIDriver|\w+Class|\w+WebhookConfiguration|\w*List)$/;

/** A missing namespace matters because rke applies add-ons in kube-system, while kubectl uses `default`. */
function lacksNamespace({ kind, namespace }: KubeObject): boolean {
  return namespace === undefined && !CLUSTER_SCOPED_KINDS.test(kind);
}

function takeInlineAddons(job: ImportJob, entry: ConfigEntry): string[] {
  const texts = (entry.takeText() ?? '').split(DOCUMENT_START).filter((text) => text.trim() !== '');
  const [shared, secret]: [string[], string[]] = [[], []];
  for (const text of texts) {
    const file = new ManifestFile({ path: ADDONS_FILE, text: text.replace(/\n?$/, '\n') });
    for (const { root } of file.objects.filter(lacksNamespace)) root.at('metadata', 'namespace').set('kube-system');
    // A document that cannot be parsed may contain secrets, so it is treated as secret.
    const isUnparsable = file.fault !== undefined || file.isTemplate;
    if (isUnparsable)
      job.reportDifference(entry, 'A document in addons is not valid YAML.', `Correct it in ${SECRETS_FILE}.`);
    const isSecret = isUnparsable || file.objects.some(({ kind }) => kind === 'Secret') || containsSecret(text);
    (isSecret ? secret : shared).push(file.render());
  }
  const paths: string[] = [];
  if (shared.length > 0) {
    paths.push(job.save(ADDONS_FILE, shared.join('---\n')));
    job.reportNote(
      entry,
      `Moved addons to ${join(job.folder, ADDONS_FILE)}, and put objects without a namespace in kube-system.`,
    );
  }
  if (secret.length > 0) {
    const path = job.saveSecret(SECRETS_FILE, secret.join('---\n'));
    const message = `addons contains credentials. The documents with credentials were moved to ${join(job.folder, path)}, which git ignores.`;
    job.report('warning', 'import-credential', entry, message, 'Copy that file to every machine that runs apply.');
    paths.push(path);
  }
  return paths;
}

export function wasGenerated(job: ImportJob, path: string): boolean {
  return job.readRelativeFile(join(BASE_DIR, path)) !== null;
}

function takeIncludedAddon(job: ImportJob, entry: ConfigEntry): string[] {
  const path = parseIfValid(parseSingleLine, entry.takeText());
  if (path === undefined) {
    job.drop(entry, 'it is not a path or a URL', 'List the file under manifests.');
    return [];
  }
  const isUrl = /^https?:\/\//.test(path);
  if (!isUrl && wasGenerated(job, path)) {
    const fix = 'Check cni, ingress and podSecurity in the spec, and repeat your edits in the generated file.';
    job.reportDifference(entry, `${entry.name} is ${basename(path)}, which generate writes from the spec.`, fix);
    return [];
  }
  const text = isUrl ? null : job.readRelativeFile(path);
  if (text !== null && new ManifestFile({ path, text }).objects.some(lacksNamespace)) {
    const message = `${basename(path)} has objects with no namespace. rke puts them in kube-system, but apply would put them in default.`;
    job.reportDifference(entry, message, 'Add metadata.namespace: kube-system to them.');
  }
  return [job.rebasePath(path)];
}

export function takeAddons(job: ImportJob): void {
  const included = job.root.at('addons_include').remaining.flatMap((entry) => takeIncludedAddon(job, entry));
  const manifests = [...takeInlineAddons(job, job.root.at('addons')), ...included];
  if (manifests.length > 0) job.spec.manifests = manifests;
}
