import { type Cluster, listAddonsWithRole } from '../../model/cluster.ts';

/** Of several storage add-ons, only the first has the default class. */
export function hasDefaultClass(cluster: Cluster, name: string): boolean {
  return listAddonsWithRole(cluster, 'storage')[0]?.name === name;
}

/** Whether a user's path can go into a script unquoted, and into an SELinux file context. */
export function isPlainFolder(path: string): boolean {
  return /^(\/\w[\w.-]*)+\/?$/.test(path);
}
