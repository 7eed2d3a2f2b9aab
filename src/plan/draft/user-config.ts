import type { Distro } from '../../distros/distro.ts';
import { append, type Change, set, type YamlLocation } from '../../manifests/draft/change.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { isMap } from '../../model/spec.ts';

/** kubeadm's arguments may be a map or a list of names and values. The draft always uses the map. */
function toArgumentMap(items: unknown[]): Record<string, unknown[]> {
  const values = new Map<string, unknown[]>();
  for (const { name, value } of items.filter(isMap))
    values.set(String(name), [...(values.get(String(name)) ?? []), value]);
  return Object.fromEntries(values);
}

/** Maps are merged key by key and lists are appended to, so the user's keys are added to kubeusher's. */
function buildMergeChanges(at: YamlLocation, value: unknown): Change[] {
  const getChildTarget = (key: string): YamlLocation => ({ ...at, path: [...at.path, key] });
  if (Array.isArray(value) && /^(extraArgs|kubeletExtraArgs)$/.test(String(at.path.at(-1)))) {
    return Object.entries(toArgumentMap(value)).map(([name, all]) =>
      set(getChildTarget(name), all.length > 1 ? all : all[0]),
    );
  }
  if (Array.isArray(value) && value.length > 0) return value.map((item) => append(at, item));
  if (!isMap(value)) return [set(at, value)];
  return Object.entries(value).flatMap(([key, item]) => buildMergeChanges(getChildTarget(key), item));
}

/** Builds the changes for the spec's `config`, followed by those for each node's `config`. */
export function buildUserConfigChanges(cluster: Cluster, distro: Distro): { changes: Change[]; findings: Finding[] } {
  const entries = [undefined, ...cluster.nodes].flatMap((node) =>
    Object.entries((node === undefined ? cluster.config : node.config) ?? {}).map(([key, value]) => ({
      key,
      value,
      node,
      targets: distro.config.findTargets(cluster, key, node),
    })),
  );
  return {
    changes: entries.flatMap(({ targets, value }) => targets.flatMap((target) => buildMergeChanges(target, value))),
    findings: entries
      .filter(({ targets }) => targets.length === 0)
      .map(({ key, node }) => ({
        id: 'config-unused',
        severity: 'warning',
        message: `config.${key} does not apply to any config file of ${node === undefined ? 'any node' : 'this node'}.`,
        fix: 'Move it or remove it.',
        ...(node && { host: node.name }),
      })),
  };
}
