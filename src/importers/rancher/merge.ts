import { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';

function listItems(entry: ConfigEntry): ConfigEntry[] {
  if (entry.shape === 'list') return entry.remaining;
  return entry.exists ? [entry] : [];
}

/** Adds a key to a node's settings as k3s and RKE2 do: `key` replaces an earlier value, and `key+` appends to it. */
export function mergeKey(job: ImportJob, root: ConfigEntry, entry: ConfigEntry): void {
  const key = entry.key.replace(/\+$/, '');
  const earlier = root.remaining.find((child) => child.key === key);
  root.children = root.children.filter((child) => child !== earlier);
  if (earlier !== undefined && key !== entry.key) {
    const list = root.add(key, [], earlier);
    for (const item of [earlier, entry].flatMap(listItems)) list.attach(item);
    return;
  }
  root.attach(entry, key);
  if (earlier === undefined || JSON.stringify(earlier.value) === JSON.stringify(entry.value)) return;
  job.reportNote(
    earlier,
    `Left out this ${earlier.name}, because ${entry.file ?? job.source.file}:${entry.line} replaces it.`,
  );
}

/** Merges config.yaml and its drop-in files, each given as its documents, in the order in which they are read. */
export function mergeConfigFiles(job: ImportJob, files: readonly (readonly ConfigEntry[])[]): ConfigEntry {
  const configs = files.flatMap((documents) => job.takeFirstDocument(documents, job.spec.distro) ?? []);
  const root = ConfigEntry.fromValue({}, configs[0] ?? { line: 1 });
  for (const config of configs) {
    if (config.shape === 'map') for (const entry of config.remaining) mergeKey(job, root, entry);
    else job.reportDropped(config, 'This config', 'it is not a map of keys and values', 'Correct it and import again.');
  }
  return root;
}
