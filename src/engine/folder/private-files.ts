import { relative, resolve } from 'node:path';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { listSecretSources } from '../../model/secrets/reference.ts';
import { getValueAt, type Spec } from '../../model/spec.ts';

/** Lists the files inside the folder from which the spec takes a secret, and which git does not ignore already. */
export function listPrivateFiles(folder: string, spec: Spec): string[] {
  const logins = [spec.proxy, ...Object.values(spec.mirrors ?? {})].flatMap((endpoint) => endpoint?.credentials ?? []);
  const files = [...logins, ...listSecretSources(spec)].flatMap((source) => ('file' in source ? source.file : []));
  const configs = [spec.config, spec.config?.bastion_host, ...(spec.nodes ?? []).map(({ config }) => config)];
  const sshKeys = configs
    .map((config) => getValueAt(config, 'ssh_key_path'))
    .filter((path) => typeof path === 'string');
  const paths = [...files, ...sshKeys.filter((path) => !path.startsWith('~'))].map((file) =>
    relative(folder, resolve(folder, file)),
  );
  return [...new Set(paths)].filter((path) => !/^(\.\.(\/|$)|$)/.test(path) && !path.startsWith(`${LOCAL_DIR}/`));
}
