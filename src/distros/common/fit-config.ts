import { stringify } from 'yaml';
import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { configMigration } from '../../manifests/migrations/configs/index.ts';
import { Upgrade } from '../../manifests/migrations/migration.ts';
import type { Finding } from '../../model/finding.ts';
import { type DistroId, isMap, type NativeConfig } from '../../model/spec.ts';
import { findApiVersion } from '../kubeadm/settings.ts';

/** Those about the form of a file, or about its version, which a spec settles by itself. */
const NOT_ABOUT_SETTINGS = /^(kind-(patch|default)|config-version-pinned)$/;

/** The keys by which `upgrade` recognises a distribution's config. */
const MARKS: Partial<Record<DistroId, NativeConfig>> = {
  kind: { apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'Cluster' },
  rke: { nodes: [] },
};

/** Takes out of a distribution's config file what this minor refuses, as `upgrade` does. */
export function fitConfigFile(path: string, text: string, minor: number): { text: string; findings: Finding[] } {
  const file = new ManifestFile({ path, text });
  const upgrade = new Upgrade([file], { to: minor, from: minor });
  configMigration(upgrade);
  return { text: file.render(), findings: upgrade.findings.filter(({ id }) => !NOT_ABOUT_SETTINGS.test(id)) };
}

interface FittedConfig {
  config: NativeConfig | undefined;
  findings: Finding[];
}

function fitDocument(marks: NativeConfig, config: NativeConfig, minor: number): FittedConfig {
  const given = stringify({ ...marks, ...config }, { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' });
  const { text, findings } = fitConfigFile('config', given, minor);
  if (findings.length === 0) return { config, findings };
  const fitted = new ManifestFile({ path: 'config', text }).roots[0]?.value;
  const entries = Object.entries(isMap(fitted) ? fitted : {}).filter(([key]) => key in config);
  return { config: entries.length > 0 ? Object.fromEntries(entries) : undefined, findings };
}

/** Each key of kubeadm's `config` is the kind of a document. */
function fitKubeadmDocuments(config: NativeConfig, minor: number): FittedConfig {
  const documents = Object.entries(config).map(([kind, document]) => {
    const marks = { apiVersion: findApiVersion(kind, minor), kind };
    return { kind, ...(isMap(document) ? fitDocument(marks, document, minor) : { config: document, findings: [] }) };
  });
  const entries = documents.flatMap(({ kind, config: fitted }) => (fitted === undefined ? [] : [[kind, fitted]]));
  return {
    config: entries.length > 0 ? Object.fromEntries(entries) : undefined,
    findings: documents.flatMap(({ findings }) => findings),
  };
}

/** The same for the `config` of a spec or of one of its nodes: its flags, feature gates, plugins and APIs. */
export function fitConfig(distro: DistroId, config: NativeConfig | undefined, minor: number): FittedConfig {
  if (config === undefined || Object.keys(config).length === 0) return { config, findings: [] };
  return distro === 'kubeadm' ? fitKubeadmDocuments(config, minor) : fitDocument(MARKS[distro] ?? {}, config, minor);
}
