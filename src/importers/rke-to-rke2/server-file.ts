import { join } from 'node:path';
import { getConfigPath } from '../../distros/rancher/config.ts';
import type { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';

/** Saves a file that the servers need, and returns its path on the servers. */
export function saveServerFile(job: ImportJob, entry: ConfigEntry, name: string, text: string): string {
  const [saved, target] = [join(job.folder, job.save(`files/${name}`, text)), getConfigPath('rke2', name)];
  const message = `${entry.name} must be a separate file in RKE2, and apply does not copy it to the nodes.`;
  job.report('warning', 'import-node-file', entry, message, `Copy ${saved} to ${target} on every server.`);
  return target;
}
