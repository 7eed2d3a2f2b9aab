import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import { RKE_CLUSTER_FILE } from '../../distros/rke/config.ts';
import { isMap, type NativeConfig, type Spec } from '../../model/spec.ts';
import { plan } from '../../plan/plan.ts';

function planClusterFile(spec: Spec): unknown {
  const result = plan({ spec });
  return result.cluster && parse(result.files.find(({ path }) => path === RKE_CLUSTER_FILE)?.text ?? '');
}

/** Returns the map without the key at this path, and without the maps that this leaves empty. */
function omitKey(map: NativeConfig, [key = '', ...rest]: readonly string[]): NativeConfig | undefined {
  const { [key]: child, ...others } = map;
  const kept = rest.length > 0 && isMap(child) ? omitKey(child, rest) : undefined;
  if (kept !== undefined) return { ...map, [key]: kept };
  return Object.keys(others).length > 0 ? others : undefined;
}

/**
 * A generated cluster.yml has defaults and remedies that its spec did not. Returns the spec without those that
 * `generate` writes again, so that they follow later changes of the version and the hosts.
 */
export function removeGeneratedDefaults(imported: Spec): Spec {
  const expected = planClusterFile(imported);
  if (!expected) return imported;
  let spec = imported;
  const keepIfSame = (candidate: Spec): boolean => {
    const isSame = isDeepStrictEqual(planClusterFile(candidate), expected);
    if (isSame) spec = candidate;
    return isSame;
  };
  const prune = (map: unknown, parent: readonly string[]): void => {
    for (const [key, value] of Object.entries(isMap(map) ? map : {})) {
      const path = [...parent, key];
      if (!keepIfSame({ ...spec, config: omitKey(spec.config ?? {}, path) })) prune(value, path);
    }
  };
  prune(imported.config, []);
  keepIfSame({ ...spec, nodes: spec.nodes?.map((node) => ({ ...node, address: undefined })) });
  return spec;
}
