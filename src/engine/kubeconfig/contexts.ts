import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { getListAt, getValueAt } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';

export interface KubeconfigContext {
  name: string;
  /** The API server's URL, without any credentials in it. */
  server?: string;
  isCurrent: boolean;
}

/** Lists the files in KUBECONFIG. The paths are made absolute, because the steps run in the generated folder. */
export function listNamedKubeconfigs(): string[] {
  return (process.env.KUBECONFIG ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolve(path));
}

export function listUserKubeconfigs(): string[] {
  const named = listNamedKubeconfigs();
  return named.length > 0 ? named : [join(homedir(), '.kube', 'config')];
}

function readKubeconfig(path: string): unknown {
  try {
    return parse(readTextFile(path) ?? '', { logLevel: 'silent', uniqueKeys: false, schema: 'failsafe' });
  } catch {
    // kubectl names the fault in such a file when a context is checked.
    return undefined;
  }
}

/** Merges the files as kubectl does: the first file that has a name, or a current context, decides. */
export function listKubeconfigContexts(paths: readonly string[]): KubeconfigContext[] {
  const files = paths.map(readKubeconfig);
  const findEntry = (section: string, name: unknown): unknown =>
    files.flatMap((file) => getListAt(file, section)).find((entry) => getValueAt(entry, 'name') === name);
  const current = files.map((file) => getValueAt(file, 'current-context')).find(Boolean);
  const names = files.flatMap((file) => getListAt(file, 'contexts')).map((entry) => getValueAt(entry, 'name'));
  return [...new Set(names)].flatMap((name) => {
    if (typeof name !== 'string' || name === '') return [];
    const cluster = findEntry('clusters', getValueAt(findEntry('contexts', name), 'context', 'cluster'));
    const server = String(getValueAt(cluster, 'cluster', 'server') ?? '').replace(/[^/]*@/, '');
    return { name, server: server || undefined, isCurrent: name === current };
  });
}
