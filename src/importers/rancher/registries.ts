import { parseAddress } from '../../spec/fields.ts';
import { parseMirrorUrl } from '../../spec/supply-schema.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, parseIfValid } from '../common/job.ts';
import { reportSecret } from '../common/known-keys.ts';

const OWN_FILE_FIX = 'If you need it, add it to the generated registries.yaml. generate keeps your edit.';

function takeMirror(job: ImportJob, mirror: ConfigEntry): void {
  const [endpoint, ...others] = mirror.at('endpoint').remaining;
  const text = endpoint?.text ?? '';
  // An endpoint without a scheme uses HTTPS.
  const url = parseIfValid(parseMirrorUrl, text.includes('://') ? text : `https://${text}`);
  const registry = mirror.key.toLowerCase();
  if (url === undefined || parseIfValid(parseAddress, registry.replace(/:\d{1,5}$/, '')) === undefined) {
    job.drop(mirror, "a spec's mirror has one registry's name and a URL without a login", 'Add it under mirrors.');
    return;
  }
  job.spec.mirrors = { ...job.spec.mirrors, [registry]: { url } };
  mirror.at('endpoint').take();
  for (const other of [...others, ...mirror.remaining])
    job.drop(other, 'a spec has only one URL for each registry', OWN_FILE_FIX);
}

/** Converts the registries.yaml of k3s or RKE2 to the spec's `mirrors`. */
export function takeRegistries(job: ImportJob, documents: readonly ConfigEntry[]): void {
  const root = job.takeFirstDocument(documents, job.spec.distro);
  if (root === undefined) return;
  for (const mirror of root.at('mirrors').remaining) takeMirror(job, mirror);
  for (const login of root.at('configs').remaining.map((registry) => registry.at('auth')))
    if (login.take() !== undefined)
      reportSecret(job, login, 'Give the mirror credentials: { variable: NAME } or { file: PATH } in the spec.');
  for (const entry of root.remaining.filter(({ value }) => value !== undefined && value !== null))
    job.drop(entry, "a spec's mirrors have no such setting", OWN_FILE_FIX);
}
