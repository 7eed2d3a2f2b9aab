import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../model/finding.ts';
import { getValueAt, isMap, type NativeConfig } from '../../model/spec.ts';
import { toMilliseconds } from '../../spec/fields.ts';
import { migrateSpecConfig } from '../common/migrate-config.ts';
import { PLUGINS_WITH_PSP } from './settings.ts';

/** kubeadm's documents by their kinds, as a spec's `config` has them. */
export type KubeadmConfig = Record<'ClusterConfiguration' | 'KubeletConfiguration', NativeConfig>;

/** The config that the cluster's ConfigMaps should have, and how it differs from the folder's config. */
export interface ConfigUpdate {
  config: KubeadmConfig;
  /** The dotted paths at which the cluster keeps a value of its own. */
  differing: string[];
  /** Findings about the settings that were dropped or renamed because the new release rejects them. */
  refused: Finding[];
}

const COMPONENTS = ['apiServer', 'controllerManager', 'scheduler'];

/** kubeadm stores `60s` as `1m0s`. */
function normalize(value: unknown): unknown {
  return typeof value === 'string' && /^(\d+[hms])+$/.test(value) ? toMilliseconds(value) : value;
}

function isNamedList(value: unknown): value is NativeConfig[] {
  return Array.isArray(value) && value.every((item) => isMap(item) && 'name' in item);
}

/** Keeps a stored value, since the user may have set it in the cluster. If it differs, `differing` gets its path. */
function addMissing(stored: unknown, wanted: unknown, path: string, differing: string[]): unknown {
  if (stored === undefined || stored === null) return wanted;
  if (isMap(stored) && isMap(wanted)) {
    const merged = Object.entries(wanted).map(([key, value]) => [
      key,
      addMissing(stored[key], value, `${path}.${key}`, differing),
    ]);
    return { ...stored, ...Object.fromEntries(merged) };
  }
  if (isNamedList(stored) && isNamedList(wanted)) {
    const listValues = (items: NativeConfig[], name: unknown): unknown[] =>
      items.filter((item) => item.name === name).map(({ value, hostPath }) => value ?? hostPath);
    const present = wanted.filter(({ name }) => listValues(stored, name).length > 0);
    for (const name of new Set(present.map((item) => item.name)))
      if (!isDeepStrictEqual(listValues(stored, name), listValues(wanted, name))) differing.push(`${path}.${name}`);
    return [...stored, ...wanted.filter((item) => !present.includes(item))];
  }
  if (!isDeepStrictEqual(normalize(stored), normalize(wanted))) differing.push(path);
  return stored;
}

/** Until the first node is upgraded, the cluster holds the older API version, whose arguments are a map. */
function toArgumentMap(items: readonly NativeConfig[]): NativeConfig {
  const listValues = (name: unknown): unknown[] => items.filter((item) => item.name === name).map(({ value }) => value);
  return Object.fromEntries(items.map(({ name }) => [name, listValues(name).join(',')]));
}

/** Picks the parts of a ClusterConfiguration from which an upgrade rewrites the control plane's pods. */
function pickComponentSettings(wanted: NativeConfig, usesLists: boolean): NativeConfig {
  const keys = ['extraArgs', 'extraVolumes', ...(usesLists ? ['extraEnvs'] : [])];
  const components = COMPONENTS.flatMap((component) => {
    const settings = keys.flatMap((key) => {
      const value = getValueAt(wanted, component, key);
      if (value === undefined) return [];
      return [[key, key === 'extraArgs' && !usesLists && isNamedList(value) ? toArgumentMap(value) : value]];
    });
    return settings.length > 0 ? [[component, Object.fromEntries(settings)]] : [];
  });
  return Object.fromEntries(components);
}

/** From 1.23, Pod Security admission enforces the spec's level, so the PSP plugin that kubeusher enabled is removed. */
function dropGeneratedPspPlugin(stored: NativeConfig, wanted: NativeConfig): NativeConfig {
  const [args, wantedArgs] = [stored, wanted].map((config) => getValueAt(config, 'apiServer', 'extraArgs'));
  if (!isMap(args) || !isMap(wantedArgs) || !isMap(stored.apiServer)) return stored;
  const { 'enable-admission-plugins': plugins, ...others } = args;
  const isReplaced =
    plugins === PLUGINS_WITH_PSP &&
    'admission-control-config-file' in wantedArgs &&
    !String(wantedArgs['enable-admission-plugins']).includes('PodSecurityPolicy');
  return isReplaced ? { ...stored, apiServer: { ...stored.apiServer, extraArgs: others } } : stored;
}

/**
 * Removes the flags, feature gates and fields that this minor version rejects, as `kubeusher upgrade` does in a file.
 */
function dropRefused(stored: KubeadmConfig, minor: number): Pick<ConfigUpdate, 'config' | 'refused'> {
  const { apiVersion, kind, kubernetesVersion, ...cluster } = stored.ClusterConfiguration;
  const { apiVersion: kubeletVersion, kind: kubeletKind, ...kubelet } = stored.KubeletConfiguration;
  const { config, findings } = migrateSpecConfig(
    'kubeadm',
    { ClusterConfiguration: cluster, KubeletConfiguration: kubelet },
    minor,
  );
  const readMigrated = (key: string): NativeConfig => (isMap(config?.[key]) ? config[key] : {});
  return {
    config: {
      ClusterConfiguration: { apiVersion, kind, kubernetesVersion, ...readMigrated('ClusterConfiguration') },
      KubeletConfiguration: { apiVersion: kubeletVersion, kind: kubeletKind, ...readMigrated('KubeletConfiguration') },
    },
    refused: findings,
  };
}

/** A node that joins takes its kubelet's settings from the cluster, and not from any file of the folder. */
export function updateForJoin(stored: KubeadmConfig, wanted: KubeadmConfig): ConfigUpdate {
  const differing: string[] = [];
  const kubelet = addMissing(
    stored.KubeletConfiguration,
    wanted.KubeletConfiguration,
    'KubeletConfiguration',
    differing,
  );
  return { config: { ...stored, KubeletConfiguration: kubelet as NativeConfig }, differing, refused: [] };
}

/** An upgrade takes the settings of the kubelets and of the control plane from the cluster. */
export function updateForUpgrade(stored: KubeadmConfig, wanted: KubeadmConfig, minor: number): ConfigUpdate {
  const usesLists = !/v1beta[1-3]$/.test(String(stored.ClusterConfiguration.apiVersion));
  const settings = pickComponentSettings(wanted.ClusterConfiguration, usesLists);
  const withoutPsp = { ...stored, ClusterConfiguration: dropGeneratedPspPlugin(stored.ClusterConfiguration, settings) };
  const { config: accepted, refused } = dropRefused(withoutPsp, minor);
  const { config, differing } = updateForJoin(accepted, wanted);
  const cluster = addMissing(config.ClusterConfiguration, settings, 'ClusterConfiguration', differing);
  return { config: { ...config, ClusterConfiguration: cluster as NativeConfig }, differing, refused };
}
