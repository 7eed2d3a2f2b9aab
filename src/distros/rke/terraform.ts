import template from '../../../templates/main.tf?raw';
import admissionAsFile from '../../../templates/rke-admission.tf?raw';
import { RKE_RELEASES } from '../../catalog/rke.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import type { Cluster, Release } from '../../model/cluster.ts';
import { getValueAt } from '../../model/spec.ts';

export const FIRST_WITH_CRI_DOCKERD = 24;
const FIRST_PROVIDER_WITH_CRI_ARGUMENT = '1.4.3';

/** Finds a provider version that supports this release. The catalog comes first, as it may be newer than the lock. */
export function findTerraformProviderVersion({ tag, rke }: Release): string | undefined {
  return RKE_RELEASES.find((listed) => listed.tag === tag)?.provider ?? rke?.provider ?? undefined;
}

/**
 * The provider parses cluster.yml, writes it out with a library that ignores the field names of Kubernetes types,
 * and parses that again. `admission_configuration` does not survive this, so main.tf takes it out of the config.
 */
export function renderTerraform({ release, config }: Cluster, hasPodSecurity: boolean): string {
  const knownVersion = findTerraformProviderVersion(release);
  const version = knownVersion ?? RKE_RELEASES.find(({ provider }) => provider !== null)?.provider ?? '';
  const hasAdmission =
    hasPodSecurity || getValueAt(config, 'services', 'kube-api', 'admission_configuration') !== undefined;
  return fillTemplate(template, {
    version,
    versionNote: knownVersion
      ? `The provider has rke built in, and this version supports ${release.tag}.`
      : `The provider has rke built in, and may reject ${release.tag}: no provider version is known to support it.`,
    admission: hasAdmission ? admissionAsFile : '',
    source: hasAdmission
      ? `  cluster_yaml = "\${local.cluster_yaml}\${local.checksums}"\n  depends_on   = [terraform_data.admission]`
      : `  cluster_yaml = "\${local.filled == local.source ? file("\${path.module}/cluster.yml") : yamlencode(local.config)}\${local.checksums}"`,
    criDockerd: isAtLeast(version, FIRST_PROVIDER_WITH_CRI_ARGUMENT)
      ? `  enable_cri_dockerd    = try(local.config.enable_cri_dockerd, ${release.minor >= FIRST_WITH_CRI_DOCKERD})\n`
      : '',
  });
}
