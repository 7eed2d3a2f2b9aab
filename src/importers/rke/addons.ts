import { basename, join } from 'node:path';
import { type KubeObject, ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { oneLine } from '../../spec/fields.ts';
import { holdsSecret } from '../common/credentials.ts';
import type { Entry } from '../common/entry.ts';
import { accepted, type Job } from '../common/job.ts';

const ADDONS_FILE = 'addons.yaml';
const SECRETS_FILE = 'addon-secrets.yaml';
const DOCUMENT_START = /^---[ \t]*(?:#.*)?(?:\n|$)/m;
const HAS_NO_NAMESPACE =
  /^(Cluster\w+|Namespace|Node|PersistentVolume|PodSecurityPolicy|CustomResourceDefinition|APIService|CSIDriver|\w+Class|\w+WebhookConfiguration|\w*List)$/;

/** rke applies add-ons in kube-system, and kubectl in `default`. */
function lacksNamespace({ kind, namespace }: KubeObject): boolean {
  return namespace === undefined && !HAS_NO_NAMESPACE.test(kind);
}

function takeInline(job: Job, entry: Entry): string[] {
  const texts = (entry.takeText() ?? '').split(DOCUMENT_START).filter((text) => text.trim() !== '');
  const [shared, secret]: [string[], string[]] = [[], []];
  for (const text of texts) {
    const file = new ManifestFile({ path: ADDONS_FILE, text: text.replace(/\n?$/, '\n') });
    for (const { root } of file.objects.filter(lacksNamespace)) root.at('metadata', 'namespace').set('kube-system');
    // What cannot be read cannot be shown to be free of secrets.
    const isUnread = file.fault !== undefined || file.isTemplate;
    if (isUnread) job.differs(entry, 'A document in addons is not valid YAML.', `Correct it in ${SECRETS_FILE}.`);
    const isSecret = isUnread || file.objects.some(({ kind }) => kind === 'Secret') || holdsSecret(text);
    (isSecret ? secret : shared).push(file.render());
  }
  const paths: string[] = [];
  if (shared.length > 0) {
    paths.push(job.save(ADDONS_FILE, shared.join('---\n')));
    job.note(entry, `addons is now ${join(job.folder, ADDONS_FILE)}; objects with no namespace name kube-system.`);
  }
  if (secret.length > 0) {
    const path = job.saveSecret(SECRETS_FILE, secret.join('---\n'));
    const message = `addons holds credentials. Those documents are in ${join(job.folder, path)}, which git ignores.`;
    job.report('warning', 'import-credential', entry, message, 'Bring that file to every machine that runs apply.');
    paths.push(path);
  }
  return paths;
}

export function wasGenerated(job: Job, path: string): boolean {
  return job.readBeside(join('.kubeusher/base', path)) !== null;
}

function takeIncluded(job: Job, entry: Entry): string[] {
  const path = accepted(oneLine, entry.takeText());
  if (path === undefined) {
    job.drop(entry, 'it is no path or URL', 'List the file under manifests.');
    return [];
  }
  const isUrl = /^https?:\/\//.test(path);
  if (!isUrl && wasGenerated(job, path)) {
    const fix = 'Check cni, ingress and podSecurity, and carry over your edits to it.';
    job.differs(entry, `${entry.name} is ${basename(path)}, which generate writes from the answers.`, fix);
    return [];
  }
  const text = isUrl ? null : job.readBeside(path);
  if (text !== null && new ManifestFile({ path, text }).objects.some(lacksNamespace)) {
    const message = `${basename(path)} has objects with no namespace. rke puts them in kube-system, and apply in default.`;
    job.differs(entry, message, 'Give them metadata.namespace: kube-system.');
  }
  return [job.rebased(path)];
}

export function takeAddons(job: Job): void {
  const included = job.root.at('addons_include').open.flatMap((entry) => takeIncluded(job, entry));
  const manifests = [...takeInline(job, job.root.at('addons')), ...included];
  if (manifests.length > 0) job.spec.manifests = manifests;
}
