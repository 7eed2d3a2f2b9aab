import { gzipSync } from 'node:zlib';
import { parse } from 'yaml';
import type { RunOptions } from '../../src/host/host.ts';
import { read } from './folders.ts';
import type { Reply } from './scripted-host.ts';

const API_RESOURCES = `NAME         SHORTNAMES   APIVERSION   NAMESPACED   KIND        VERBS
configmaps   cm           v1           true         ConfigMap   create,delete,get,list,update
secrets                   v1           true         Secret      create,delete,get,list,update
`;

/** Builds a release's Secret in the format of Helm's storage driver. */
function buildReleaseSecret(name: string, state: Set<string>) {
  const values = [...state].find((entry) => entry.startsWith(`values ${name} `))?.replace(/^\S+ \S+ /, '');
  const release = {
    info: { first_deployed: '2026-01-01T00:00:00Z', status: 'deployed' },
    config: JSON.parse(values ?? '{}'),
  };
  const encoded = Buffer.from(gzipSync(JSON.stringify(release)).toString('base64')).toString('base64');
  const metadata = { name: `sh.helm.release.v1.${name}.v1`, labels: { version: '1' } };
  return { apiVersion: 'v1', kind: 'Secret', metadata, data: { release: encoded } };
}

/**
 * Answers the inventory's queries for the in-memory cluster, which knows releases by name and stores no objects.
 * The ownership of objects is tested against real API servers, in the `.lab` tests.
 */
export function answerInventory(
  state: Set<string>,
  argv: readonly string[],
  { input = '', cwd = '' }: RunOptions,
): Reply {
  const line = argv.join(' ');
  const [, installed, file] = /^helm .* --install (\S+) .*--values (\S+)/.exec(line) ?? [];
  if (installed !== undefined) state.add(`values ${installed} ${JSON.stringify(parse(read(cwd, file)))}`);
  const stored = [...state].find((entry) => entry.startsWith('inventory '));
  const release = / get secrets,configmaps .*name=(\S+)/.exec(line)?.[1];
  if (release !== undefined)
    return { stdout: state.has(`chart ${release}`) ? JSON.stringify(buildReleaseSecret(release, state)) : '' };
  if (/kubectl .* api-resources /.test(line)) return { stdout: API_RESOURCES };
  if (/kubectl .* (api-versions|patch --local|get --raw \/version|get namespaces )/.test(line)) return {};
  if (/kubectl .* get configmaps\/kubeusher-inventory/.test(line)) {
    const data = stored && JSON.parse(stored.replace('inventory ', ''));
    return {
      stdout: data ? JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'it' }, data }) : '',
    };
  }
  if (!/kubectl .* (create|replace) -f - /.test(line) || !input.includes('kubeusher-inventory')) return undefined;
  state.delete(stored ?? '');
  state.add(`inventory ${JSON.stringify(JSON.parse(input).data)}`);
  return {};
}
