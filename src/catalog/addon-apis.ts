export interface AddonApiRemoval {
  addon: string;
  /** The add-on's first release that no longer serves these API versions. */
  release: string;
  apiVersions: readonly string[];
  successor: string;
}

/** The day on which each row was checked against its project's release notes or CRDs. */
export const ADDON_APIS_DATE = '2027-01-04';

const CERT_MANAGER_VERSIONS = ['v1alpha2', 'v1alpha3', 'v1beta1'];
const FLUX_NOTIFICATIONS = 'notification.toolkit.fluxcd.io/v1beta3, or v1 for a Receiver';

const row = (addon: string, release: string, group: string, old: string[], successor: string): AddonApiRemoval => ({
  addon,
  release,
  apiVersions: old.map((version) => `${group}/${version}`),
  successor: successor.includes('/') ? successor : `${group}/${successor}`,
});

export const ADDON_API_REMOVALS: readonly AddonApiRemoval[] = [
  row('cert-manager', '0.11', 'certmanager.k8s.io', ['v1alpha1'], 'cert-manager.io/v1'),
  row('cert-manager', '1.6', 'cert-manager.io', CERT_MANAGER_VERSIONS, 'v1'),
  row('cert-manager', '1.6', 'acme.cert-manager.io', CERT_MANAGER_VERSIONS, 'v1'),
  row('CSI external-snapshotter', '2.0', 'snapshot.storage.k8s.io', ['v1alpha1'], 'v1'),
  row('CSI external-snapshotter', '6.0', 'snapshot.storage.k8s.io', ['v1beta1'], 'v1'),
  row('External Secrets Operator', '0.16', 'external-secrets.io', ['v1alpha1'], 'v1'),
  row('External Secrets Operator', '0.17', 'external-secrets.io', ['v1beta1'], 'v1'),
  row('Flux', '2.7', 'helm.toolkit.fluxcd.io', ['v2beta1'], 'v2'),
  row('Flux', '2.7', 'image.toolkit.fluxcd.io', ['v1beta1'], 'v1'),
  row('Flux', '2.7', 'kustomize.toolkit.fluxcd.io', ['v1beta1'], 'v1'),
  row('Flux', '2.7', 'notification.toolkit.fluxcd.io', ['v1beta1'], FLUX_NOTIFICATIONS),
  row('Flux', '2.7', 'source.toolkit.fluxcd.io', ['v1beta1'], 'v1'),
  row('Flux', '2.8', 'helm.toolkit.fluxcd.io', ['v2beta2'], 'v2'),
  row('Flux', '2.8', 'kustomize.toolkit.fluxcd.io', ['v1beta2'], 'v1'),
  row('Flux', '2.8', 'source.toolkit.fluxcd.io', ['v1beta2'], 'v1'),
  row('Flux', '2.9', 'image.toolkit.fluxcd.io', ['v1beta2'], 'v1'),
  row('Flux', '2.9', 'notification.toolkit.fluxcd.io', ['v1beta2'], FLUX_NOTIFICATIONS),
  row('Traefik', '3.0', 'traefik.containo.us', ['v1alpha1'], 'traefik.io/v1alpha1'),
];

const BY_API_VERSION = new Map(
  ADDON_API_REMOVALS.flatMap((removal) => removal.apiVersions.map((apiVersion) => [apiVersion, removal])),
);

export function findAddonApiRemoval(apiVersion: string, kind: string | undefined): AddonApiRemoval | undefined {
  // External Secrets Operator still serves these two kinds in v1alpha1.
  return kind?.endsWith('PushSecret') ? undefined : BY_API_VERSION.get(apiVersion);
}
