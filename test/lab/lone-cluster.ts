import { join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import { parse, stringify } from 'yaml';
import { DISTROS } from '../../src/distros/distros.ts';
import { detect } from '../../src/host/facts/detect.ts';
import type { RemoteHost } from '../../src/host/transport/fleet.ts';
import { runProcess } from '../../src/host/transport/run-process.ts';
import { createShellFileAccess } from '../../src/host/transport/shell-files.ts';
import type { Facts } from '../../src/model/facts.ts';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { edit, makeTempDir } from '../support/folders.ts';
import { type ApplyOnOptions, applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import { type LoneNode, type LoneNodeOptions, startLoneNode } from './lone-node.ts';

const FACTS_NAMES: Record<string, string> = { 'amazon-2023': 'amazon-linux-2023' };

function toHost(node: LoneNode): RemoteHost {
  const run: RemoteHost['run'] = async ({ argv, env }, { cwd: _, onLine, ...options } = {}) => {
    const variables = Object.entries(env ?? {}).map((pair) => pair.join('='));
    const words = [...(await node.enter()), 'env', ...variables, ...argv];
    return runProcess(words, { ...options, env: process.env, onLine: onLine && ((line) => onLine(line)) });
  };
  const { login, setSudoPassword, readSettings, tunnel } = new ScriptedHost('admin@node1');
  return { name: 'admin@node1', run, ...createShellFileAccess(run), login, setSudoPassword, readSettings, tunnel };
}

/**
 * A folder whose one node is a lone node, on which the real `apply` and `destroy` run. The workstation and its view of
 * the API are in memory.
 */
export async function startLoneCluster(
  context: TestContext,
  options: LoneNodeOptions & { node?: Partial<NodeSpec>; facts?: Patch<Facts> },
  spec: Spec,
) {
  const { os = 'debian-12' } = options;
  // Before 1.21, apply asks RKE2's own API server whether it is up.
  const controlPlane = spec.distro === 'rke2' && /^1\.(1\d|20)$/.test(spec.kubernetes ?? '');
  const node = await startLoneNode(context, { controlPlane, ...options });
  const host = toHost(node);
  const workstation = new ScriptedHost();
  const { network } = await detect(host);
  const facts = buildHostFacts(FACTS_NAMES[os] ?? os, { network, ...options.facts });
  const nodes = [{ name: 'node1', role: 'control-plane', host: host.name, ...options.node }];
  const folder = makeTempDir({ 'kubeusher.yaml': stringify({ ...spec, nodes }) });
  const remotes = new Map([[host.name, { host, facts }]]);
  workstation.api.join('node1', undefined);

  const attempt = (overrides: ApplyOnOptions = {}) =>
    applyOn(workstation, buildHostFacts('debian-13'), folder, { remotes, ...overrides });
  /** Fails the test on an error, and on any call or setting that the real program would have ignored. */
  async function apply(overrides: ApplyOnOptions = {}) {
    const result = await attempt(overrides);
    expect(result.errors, result.printed).toEqual([]);
    expect(await node.readUnknownCalls()).toEqual([]);
    return result;
  }
  return {
    node,
    folder,
    workstation,
    attempt,
    apply,
    destroy: () => apply({ command: 'destroy' }),
    change(keys: Partial<Spec>) {
      edit(join(folder, 'kubeusher.yaml'), (text) => stringify({ ...parse(text), ...keys }));
      // An upgrade waits for the kubelet to report the new release.
      const release = DISTROS[spec.distro].releases.find(({ minor }) => `1.${minor}` === keys.kubernetes);
      workstation.api.join('node1', release?.tag ?? undefined);
    },
  };
}
