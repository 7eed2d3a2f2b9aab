import { RKE_KEYS_SINCE } from '../../catalog/rke.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { getListAt, getValueAt, type NativeConfig } from '../../model/spec.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

/** From this release on, rke builds the admission config itself, and takes only `KEPT_PLUGINS` from cluster.yml. */
const FIRST_TO_DROP_PLUGINS = 'v1.4.11';
const KEPT_PLUGINS: readonly unknown[] = ['EventRateLimit', 'PodSecurity'];

/** Looks up a dotted key. If the path passes through a list, any item of the list may have the key. */
function hasKey(config: NativeConfig, key: string): boolean {
  const values = key
    .split('.')
    .reduce<unknown[]>((parents, name) => parents.flat().map((parent) => getValueAt(parent, name)), [config]);
  return values.some((value) => value !== undefined);
}

function predictNewerKeys(config: NativeConfig, program: string): Prediction[] {
  return Object.entries(RKE_KEYS_SINCE)
    .filter(([since]) => !isAtLeast(program, since))
    .flatMap(([since, keys]) =>
      keys
        .filter((key) => hasKey(config, key))
        .map((key) => ({
          kind: 'risk',
          message: `rke ${program}, which builds this release, ignores ${key}.`,
          fix: `Remove the key, or choose a Kubernetes release that is built by rke ${since} or later.`,
        })),
    );
}

function predictDroppedPlugins(config: NativeConfig, program: string): Prediction[] {
  const plugins = getListAt(config, 'services', 'kube-api', 'admission_configuration', 'plugins');
  return plugins
    .map((plugin) => getValueAt(plugin, 'name'))
    .filter((name) => isAtLeast(program, FIRST_TO_DROP_PLUGINS) && !KEPT_PLUGINS.includes(name))
    .map((name) => ({
      kind: 'risk',
      message: `rke ${program} leaves the plugin ${JSON.stringify(name)} out of admission_configuration, while main.tf keeps it.`,
      fix: 'Put the whole admission config on each control plane, and set admission-control-config-file in services.kube-api.extra_args to that file.',
    }));
}

export const rkeKeyIgnored: Pitfall = {
  id: 'rke-key-ignored',
  title: 'rke silently ignores the keys of cluster.yml that are newer than its release, and most admission plugins',
  sources: [
    'https://github.com/rancher/rke/blob/v1.6.3/types/rke_types.go',
    'https://github.com/rancher/rke/blob/v1.6.3/cluster/hosts.go',
  ],
  predict: ({ config, release: { rke } }) =>
    rke === undefined ? [] : [...predictNewerKeys(config, rke.program), ...predictDroppedPlugins(config, rke.program)],
};
