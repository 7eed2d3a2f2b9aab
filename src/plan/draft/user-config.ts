import type { Distro } from '../../distros/distro.ts';
import { append, type Change, set, type Target } from '../../manifests/draft/change.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { isMap } from '../../model/spec.ts';

/** kubeadm's arguments come as a map or as a list of names and values; the draft holds the map. */
function asArgumentMap(items: unknown[]): Record<string, unknown[]> {
  const values = new Map<string, unknown[]>();
  for (const { name, value } of items.filter(isMap))
    values.set(String(name), [...(values.get(String(name)) ?? []), value]);
  return Object.fromEntries(values);
}

/** Maps merge key by key and lists grow, so the user's keys join ours. */
function merging(at: Target, value: unknown): Change[] {
  const below = (key: string): Target => ({ ...at, path: [...at.path, key] });
  if (Array.isArray(value) && /^(extraArgs|kubeletExtraArgs)$/.test(String(at.path.at(-1)))) {
    return Object.entries(asArgumentMap(value)).map(([name, all]) => set(below(name), all.length > 1 ? all : all[0]));
  }
  if (Array.isArray(value) && value.length > 0) return value.map((item) => append(at, item));
  if (!isMap(value)) return [set(at, value)];
  return Object.entries(value).flatMap(([key, item]) => merging(below(key), item));
}

/** The spec's `config`, then each node's own. */
export function userConfig(cluster: Cluster, distro: Distro): { changes: Change[]; findings: Finding[] } {
  const entries = [undefined, ...cluster.nodes].flatMap((node) =>
    Object.entries((node === undefined ? cluster.config : node.config) ?? {}).map(([key, value]) => ({
      key,
      value,
      node,
      targets: distro.config.findTargets(cluster, key, node),
    })),
  );
  return {
    changes: entries.flatMap(({ targets, value }) => targets.flatMap((target) => merging(target, value))),
    findings: entries
      .filter(({ targets }) => targets.length === 0)
      .map(({ key, node }) => ({
        id: 'config-unused',
        severity: 'warning',
        message: `config.${key} has no place in the files of ${node === undefined ? 'any node' : 'this node'}.`,
        fix: 'Move it or remove it.',
        ...(node && { host: node.name }),
      })),
  };
}
