import { getAddon } from '../../../src/addons/addons.ts';
import type { Spec } from '../../../src/model/spec.ts';
import type { ScriptedHost } from '../../support/scripted-host.ts';
import type { StandIn } from '../cluster.ts';
import type { Server } from '../server.ts';
import type { Distro } from '../specs.ts';
import type { Download, Upstream } from '../upstream.ts';

/** What the lab needs to know about an add-on without a slot. Each is the default export of the file `<name>.ts`. */
export interface Entry {
  /** The distributions to test it on. The first one gets every release. */
  distros: Distro[];
  /** What the spec has beside the add-on's own key, both before and after the add-on is added. */
  base?(distro: Distro): Partial<Spec>;
  /** What turns the add-on on, if an empty key under `addons` does not. */
  settings?: Partial<Spec>;
  /** It cannot be added to or removed from a running cluster. */
  isForLife?: boolean;
  /** An earlier release to upgrade from, for an add-on whose catalog has only one. */
  previous?: string;
  /** Where a release's chart is in upstream's repository. */
  source?(version: string): { tag: string; paths: string[]; flags?: string[]; prepare?(root: string): void };
  makeStandIns?(): StandIn[];
  /** Answers the add-on's own commands on the in-memory host. */
  simulateHost?(host: ScriptedHost): void;
  /** The user's manifests, which need the add-on. */
  manifests?: object[];
  /** Checks what the add-on promises, after each `apply` that has it. */
  check(server: Server, distro: Distro): Promise<void>;
  /** Matches what removing the add-on leaves, as docs/addons.md says. */
  leftovers?: RegExp;
}

export async function loadEntry(addon: string): Promise<Entry> {
  return (await import(`./${addon}.ts`)).default;
}

/** Packs a release's chart, or returns `undefined` if the clone lacks its tag. */
export function findDownloads(
  upstream: Upstream,
  addon: string,
  entry: Entry,
  version: string,
): Download[] | undefined {
  if (entry.source === undefined) return [];
  const { tag, paths, flags, prepare } = entry.source(version);
  if (!upstream.hasTag(addon, tag)) return undefined;
  const { name, repository } = getAddon(addon).installer.chart;
  const archive = `${name}-${version}.tgz`;
  const url = `${repository.replace(/\/$/, '')}/${repository.startsWith('oci://') ? name : archive}`;
  return [{ url, file: upstream.pack(addon, tag, archive, paths, flags, prepare), chart: { name, version } }];
}

export const isRunning = (pods: readonly object[], name: string) =>
  pods.some(({ metadata, status }) => metadata.name.startsWith(name) && status.phase === 'Running');
