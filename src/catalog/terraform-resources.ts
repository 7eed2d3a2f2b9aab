export interface TerraformResource {
  /** The API that the provider calls for this type. */
  apiVersion: string;
  kind: string;
  /** The type that calls the API's successor. */
  successor?: string;
  /** The provider calls the old API only if the resource has one of these blocks. */
  onlyWith?: readonly string[];
}

const AUTOSCALER = {
  apiVersion: 'autoscaling/v2beta2',
  kind: 'HorizontalPodAutoscaler',
  successor: 'kubernetes_horizontal_pod_autoscaler_v2',
};
const POLICY = { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy' };

const withV1Successor = (type: string, apiVersion: string, kind: string): [string, TerraformResource] => [
  type,
  { apiVersion, kind, successor: `${type}_v1` },
];

/**
 * The resource types of hashicorp/kubernetes that are tied to a beta API, from the provider's source. Its webhook
 * configurations are not among them, because they ask the cluster which version it serves.
 */
export const TERRAFORM_RESOURCES: ReadonlyMap<string, TerraformResource> = new Map([
  withV1Successor('kubernetes_certificate_signing_request', 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'),
  withV1Successor('kubernetes_cron_job', 'batch/v1beta1', 'CronJob'),
  withV1Successor('kubernetes_csi_driver', 'storage.k8s.io/v1beta1', 'CSIDriver'),
  withV1Successor('kubernetes_ingress', 'extensions/v1beta1', 'Ingress'),
  withV1Successor('kubernetes_pod_disruption_budget', 'policy/v1beta1', 'PodDisruptionBudget'),
  ['kubernetes_horizontal_pod_autoscaler', { ...AUTOSCALER, onlyWith: ['metric', 'behavior'] }],
  ['kubernetes_horizontal_pod_autoscaler_v2beta2', AUTOSCALER],
  ['kubernetes_pod_security_policy', POLICY],
  ['kubernetes_pod_security_policy_v1beta1', POLICY],
]);
