import { migrateConfigFile, migrateSpecConfig } from '../distros/common/migrate-config.ts';
import { listImagePins } from '../importers/common/image-pins.ts';
import { dropRepeatedFindings, type ImportedConfig } from '../importers/import-config.ts';
import { ManifestFile } from '../manifests/edit/manifest-file.ts';
import { formatMinor } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { resolve } from './resolve/resolve.ts';

/** Removes from an imported spec the flags, feature gates and images that do not work with the release it will get. */
export function fitImport(imported: ImportedConfig, file: string): ImportedConfig {
  const spec = structuredClone(imported.spec);
  const minor = resolve({ spec }).cluster?.release.minor;
  if (minor === undefined) return imported;

  const { originals } = imported;
  const root = new ManifestFile({ path: file, text: originals[0]?.text ?? '' }).roots.find(({ isSet }) => isSet);
  const places = new Map(
    originals
      .flatMap(({ text, locate }) =>
        migrateConfigFile(file, text, minor).findings.map(({ message, line = 1 }) => [message, locate(line)] as const),
      )
      .reverse(),
  );
  const versionHint =
    spec.kubernetes === undefined
      ? ` The file names no version, so ${formatMinor(minor)} is assumed. For an older version, set kubernetes in the spec and restore the setting.`
      : '';
  const findings: Finding[] = [];
  for (const owner of [spec, ...(spec.nodes ?? [])]) {
    for (const pin of listImagePins(owner.config ?? {}, root?.at('kubernetes_version').text)) {
      if (pin.minor === minor) continue;
      pin.remove();
      const place = root && originals[0]?.locate(root.at(...pin.key.split('.')).line);
      findings.push({
        id: 'import-dropped',
        severity: 'warning',
        message: `${pin.key} is left out: it pins images of Kubernetes ${formatMinor(pin.minor)}, and the spec gets ${formatMinor(minor)}.`,
        fix: `The release's own images are used.${versionHint}`,
        file: place?.file ?? file,
        line: place?.line,
      });
    }
    const fitted = migrateSpecConfig(spec.distro, owner.config, minor);
    owner.config = fitted.config;
    for (const { id, severity, message, fix } of fitted.findings) {
      const place = places.get(message);
      // A setting that has no effect in the default release may still matter in the release that the cluster runs.
      const mayStillMatter = severity === 'info' && versionHint !== '';
      findings.push({
        id,
        severity: mayStillMatter ? 'warning' : severity,
        message,
        fix: mayStillMatter ? versionHint.trim() : fix + versionHint,
        file: place?.file ?? file,
        line: place?.line,
      });
    }
  }
  return { ...imported, spec, findings: dropRepeatedFindings([...imported.findings, ...findings]) };
}
