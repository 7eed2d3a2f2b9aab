import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import type { Facts } from '../../src/model/facts.ts';
import type { Spec } from '../../src/model/spec.ts';
import { buildHostFacts } from './facts.ts';
import { edit, makeTempDir } from './folders.ts';
import { type ApplyOnOptions, applyOn } from './run-apply.ts';
import { ScriptedApi } from './scripted-api.ts';
import { ScriptedHost } from './scripted-host.ts';

/** Creates fresh in-memory hosts `a` to `e` and `w1` to `w3`, a workstation, and a folder with this spec. */
export function createScriptedCluster(spec: Spec, getFacts: (name: string) => [string, object?] = () => ['debian-13']) {
  const api = new ScriptedApi();
  const workstation = new ScriptedHost('local', api);
  const remotes = new Map(
    ['a', 'b', 'c', 'd', 'e', 'w1', 'w2', 'w3'].map((name, index) => {
      const [os, patch] = getFacts(name);
      const host = new ScriptedHost(`admin@${name}`, api);
      // The port test needs real sockets, so it always passes here. It has its own tests.
      host.when(/^sh( -s)?$/, {});
      const address = `192.0.2.${10 + index}`;
      return [
        host.name,
        {
          host,
          facts: buildHostFacts(os, { hostname: name, network: { address, addresses: [address] }, ...patch }) as Facts,
        },
      ];
    }),
  );
  const folder = makeTempDir({ 'kubeusher.yaml': stringify(spec) });
  const bindFolder = (path: string, runner = workstation) => ({
    folder: path,
    apply: (options: ApplyOnOptions = {}) =>
      applyOn(runner, buildHostFacts('debian-13'), path, { remotes, ...options }),
    change: (change: (spec: Spec) => unknown) =>
      edit(join(path, 'kubeusher.yaml'), (text) => stringify(((spec) => [change(spec), spec][1])(parse(text)))),
  });
  const host = (name: string) => remotes.get(`admin@${name}`)?.host as ScriptedHost;
  const clone = () => {
    const copy = makeTempDir({});
    cpSync(folder, copy, { recursive: true, filter: (path) => !/\.kubeusher\/local|rkestate|kube_config/.test(path) });
    return bindFolder(copy, new ScriptedHost('local', api));
  };
  const normalizeRecord = (text: string) =>
    JSON.stringify(JSON.parse(text), (key, value) =>
      key === 'id' ? '' : key === 'steps' ? Object.entries(value).sort() : value,
    );
  const getComparableFiles = ({ files }: ScriptedHost) =>
    Object.fromEntries(
      [...files]
        .filter(([path]) => !/backup\/\d/.test(path))
        .map(([path, text]) => [path, path === RECORD_FILE ? normalizeRecord(text) : text]),
    );
  const hosts = [workstation, ...[...remotes.values()].map((remote) => remote.host)];
  const world = () => ({
    nodes: new Map(api.nodes),
    api: new Set(api.state),
    hosts: hosts.map((each) => [new Set(each.state), getComparableFiles(each), each.loadedConfig]),
  });
  return { ...bindFolder(folder), api, workstation, hosts, host, remotes, clone, world };
}
