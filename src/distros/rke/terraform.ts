import terraform from '../../../templates/main.tf?raw';
import admissionAsFile from '../../../templates/rke-admission.tf?raw';
import { RKE_RELEASES } from '../../catalog/rke.ts';
import { atLeast } from '../../catalog/versions.ts';
import { fill } from '../../manifests/draft/template.ts';
import type { Cluster, Release } from '../../model/cluster.ts';
import { valueAt } from '../../model/spec.ts';

export const FIRST_WITH_CRI_DOCKERD = 24;
const FIRST_PROVIDER_WITH_CRI_ARGUMENT = '1.4.3';

/** A release of the provider that knows this one. The catalog comes first, since it may know more than an old lock. */
export function findProvider({ tag, rke }: Release): string | undefined {
  return RKE_RELEASES.find((listed) => listed.tag === tag)?.provider ?? rke?.provider ?? undefined;
}

/**
 * The provider parses cluster.yml, writes it out with a library that ignores the field names of Kubernetes types,
 * and parses that again. `admission_configuration` does not survive this, so main.tf takes it out of the config.
 */
export function terraformText({ release, config }: Cluster, hasLevel: boolean): string {
  const known = findProvider(release);
  const version = known ?? RKE_RELEASES.find(({ provider }) => provider !== null)?.provider ?? '';
  const hasAdmission = hasLevel || valueAt(config, 'services', 'kube-api', 'admission_configuration') !== undefined;
  return fill(terraform, {
    version,
    versionNote: known
      ? `The provider has rke built in, and this release knows ${release.tag}.`
      : `The provider has rke built in, and no release is known to have ${release.tag}: it may refuse it.`,
    admission: hasAdmission ? admissionAsFile : '',
    source: hasAdmission
      ? `  cluster_yaml = "\${local.cluster_yaml}\${local.checksums}"\n  depends_on   = [terraform_data.admission]`
      : `  cluster_yaml = "\${local.filled == local.source ? file("\${path.module}/cluster.yml") : yamlencode(local.config)}\${local.checksums}"`,
    criDockerd: atLeast(version, FIRST_PROVIDER_WITH_CRI_ARGUMENT)
      ? `  enable_cri_dockerd    = try(local.config.enable_cri_dockerd, ${release.minor >= FIRST_WITH_CRI_DOCKERD})\n`
      : '',
  });
}
