import { fitConfig, fitConfigFile } from '../distros/common/fit-config.ts';
import { listImagePins } from '../importers/common/image-pins.ts';
import type { Source } from '../importers/common/job.ts';
import type { Imported } from '../importers/import-config.ts';
import { ManifestFile } from '../manifests/edit/manifest-file.ts';
import { minorName } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { resolve } from './resolve/resolve.ts';

/** Leaves out of an imported spec the flags, feature gates and images that do not fit the release it will get. */
export function fitImport(imported: Imported, { file, text }: Pick<Source, 'file' | 'text'>): Imported {
  const spec = structuredClone(imported.spec);
  const minor = resolve({ spec }).cluster?.release.minor;
  if (minor === undefined) return imported;

  const root = new ManifestFile({ path: file, text }).roots.find(({ isSet }) => isSet);
  const inSource = fitConfigFile(file, text, minor).findings;
  const ifOpen =
    spec.kubernetes === undefined
      ? ` The file names no version, so this is for ${minorName(minor)}: for an older one, set kubernetes in the spec and put the setting back.`
      : '';
  const findings: Finding[] = [];
  for (const owner of [spec, ...(spec.nodes ?? [])]) {
    for (const pin of listImagePins(owner.config ?? {}, root?.at('kubernetes_version').text)) {
      if (pin.minor === minor) continue;
      pin.remove();
      findings.push({
        id: 'import-dropped',
        severity: 'warning',
        message: `${pin.key} is left out: it pins images of Kubernetes ${minorName(pin.minor)}, and the spec gets ${minorName(minor)}.`,
        fix: `The release's own images are used.${ifOpen}`,
        file,
        line: root?.at(...pin.key.split('.')).line,
      });
    }
    const fitted = fitConfig(spec.distro, owner.config, minor);
    owner.config = fitted.config;
    for (const { id, severity, message, fix } of fitted.findings) {
      const line = inSource.find((finding) => finding.message === message)?.line;
      // What is idle in the default release may still decide something in the one that the cluster runs.
      const isInDoubt = severity === 'info' && ifOpen !== '';
      findings.push({
        id,
        severity: isInDoubt ? 'warning' : severity,
        message,
        fix: isInDoubt ? ifOpen.trim() : fix + ifOpen,
        file,
        line,
      });
    }
  }
  return { ...imported, spec, findings: [...imported.findings, ...findings] };
}
