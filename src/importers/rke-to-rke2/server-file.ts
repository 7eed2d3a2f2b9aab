import { getConfigPath } from '../../distros/rancher/config.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';

/** Saves a file that the servers need, lists it under the spec's `files`, and returns its path on the servers. */
export function saveServerFile(job: ImportJob, entry: ConfigEntry, name: string, text: string): string {
  const [from, to] = [job.save(`files/${name}`, text), getConfigPath('rke2', name)];
  job.spec.files = [...(job.spec.files ?? []), { from, to, role: 'control-plane' }];
  const message = `Saved ${entry.name} as ${from}, because RKE2 reads it from a file.`;
  job.report('info', 'import-node-file', entry, message, `It is listed under files, so every server gets it as ${to}.`);
  return to;
}
