import { stringify } from 'yaml';
import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { migrateConfigs } from '../../manifests/migrations/configs/index.ts';
import { Upgrade } from '../../manifests/migrations/migration.ts';
import type { Finding } from '../../model/finding.ts';
import { type DistroId, isMap, type NativeConfig } from '../../model/spec.ts';
import { findApiVersion } from '../kubeadm/settings.ts';

/** These findings are about a file's format or pinned version. For a spec, kubeusher chooses both. */
const IGNORED_FINDING_IDS = /^(kind-(patch|default)|config-version-pinned)$/;

/** The keys by which `upgrade` recognises a distribution's config. */
const IDENTIFYING_KEYS: Partial<Record<DistroId, NativeConfig>> = {
  kind: { apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'Cluster' },
  rke: { nodes: [] },
};

/** Removes from a distribution's config file the settings that this minor version rejects, as `upgrade` does. */
export function migrateConfigFile(path: string, text: string, minor: number): { text: string; findings: Finding[] } {
  const file = new ManifestFile({ path, text });
  const upgrade = new Upgrade([file], { to: minor, from: minor });
  migrateConfigs(upgrade);
  return { text: file.render(), findings: upgrade.findings.filter(({ id }) => !IGNORED_FINDING_IDS.test(id)) };
}

interface MigratedConfig {
  config: NativeConfig | undefined;
  findings: Finding[];
}

function migrateDocument(identifyingKeys: NativeConfig, config: NativeConfig, minor: number): MigratedConfig {
  const original = stringify(
    { ...identifyingKeys, ...config },
    { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' },
  );
  const { text, findings } = migrateConfigFile('config', original, minor);
  if (findings.length === 0) return { config, findings };
  const migrated = new ManifestFile({ path: 'config', text }).roots[0]?.value;
  const entries = Object.entries(isMap(migrated) ? migrated : {}).filter(([key]) => key in config);
  return { config: entries.length > 0 ? Object.fromEntries(entries) : undefined, findings };
}

/** Each key of kubeadm's `config` is the kind of a document. */
function migrateKubeadmDocuments(config: NativeConfig, minor: number): MigratedConfig {
  const documents = Object.entries(config).map(([kind, document]) => {
    const identifyingKeys = { apiVersion: findApiVersion(kind, minor), kind };
    return {
      kind,
      ...(isMap(document) ? migrateDocument(identifyingKeys, document, minor) : { config: document, findings: [] }),
    };
  });
  const entries = documents.flatMap(({ kind, config: migrated }) => (migrated === undefined ? [] : [[kind, migrated]]));
  return {
    config: entries.length > 0 ? Object.fromEntries(entries) : undefined,
    findings: documents.flatMap(({ findings }) => findings),
  };
}

/** Removes unsupported flags, feature gates, plugins and APIs from the `config` of a spec or of one of its nodes. */
export function migrateSpecConfig(distro: DistroId, config: NativeConfig | undefined, minor: number): MigratedConfig {
  if (config === undefined || Object.keys(config).length === 0) return { config, findings: [] };
  return distro === 'kubeadm'
    ? migrateKubeadmDocuments(config, minor)
    : migrateDocument(IDENTIFYING_KEYS[distro] ?? {}, config, minor);
}
