import { expect } from 'vitest';
import { ManifestFile } from '../../src/manifests/edit/manifest-file.ts';
import type { UpgradeTarget } from '../../src/manifests/migrations/migration.ts';
import { upgradeFiles } from '../../src/manifests/migrations/upgrade-files.ts';

function upgradeOnce(files: Record<string, string>, target: UpgradeTarget) {
  const { groups, findings } = upgradeFiles(
    Object.entries(files).map(([path, text]) => ({ path, text })),
    [],
    target,
  );
  return {
    files: { ...files, ...Object.fromEntries(groups.flat().map(({ source, text }) => [source.path, text])) },
    findings,
  };
}

/** Upgrades the files, and asserts that a second upgrade changes nothing. */
export function runUpgradeOnFiles(
  files: Record<string, string>,
  { to = 34, from = to, enforce = false }: Partial<UpgradeTarget> = {},
) {
  const result = upgradeOnce(files, { to, from, enforce });
  expect(upgradeOnce(result.files, { to, from, enforce }).files).toEqual(result.files);
  return { ...result, problems: result.findings.filter(({ severity }) => severity !== 'info') };
}

export function runUpgradeOnText(text: string, target?: Partial<UpgradeTarget>) {
  const { files, ...rest } = runUpgradeOnFiles({ 'a.yaml': text }, target);
  const values = new ManifestFile({ path: '', text: files['a.yaml'] }).roots.map(({ value }) =>
    JSON.parse(JSON.stringify(value)),
  );
  return { ...rest, text: files['a.yaml'], values, value: values[0] };
}

export function object(apiVersion: string, kind: string, body: string, name = 'web') {
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${body}`;
}

export const POD_TEMPLATE_YAML = `  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web
`;

const WEBHOOKS = `webhooks:
  - name: a.example.com
    sideEffects: None
    clientConfig: { url: "https://example.invalid/" }
`;

/** One object of each kind whose fields change, keyed by a minor version that serves both API versions. */
export const OLD_OBJECTS = {
  17: [
    object('extensions/v1beta1', 'Deployment', `spec:\n  replicas: 2\n${POD_TEMPLATE_YAML}`),
    object(
      'extensions/v1beta1',
      'Deployment',
      `spec:\n  strategy:\n    rollingUpdate:\n      maxSurge: 3\n${POD_TEMPLATE_YAML}`,
      'surge',
    ),
    object('apps/v1beta1', 'Deployment', `spec:\n  strategy: { type: Recreate }\n${POD_TEMPLATE_YAML}`, 'recreate'),
    object('extensions/v1beta1', 'DaemonSet', `spec:\n  templateGeneration: 3\n${POD_TEMPLATE_YAML}`),
    object('extensions/v1beta1', 'ReplicaSet', `spec:\n${POD_TEMPLATE_YAML}`, 'replicas'),
    object('apps/v1beta1', 'StatefulSet', `spec:\n  serviceName: web\n${POD_TEMPLATE_YAML}`),
    object('extensions/v1beta1', 'NetworkPolicy', 'spec:\n  podSelector: {}\n'),
  ],
  20: [
    object(
      'extensions/v1beta1',
      'Ingress',
      `spec:
  backend: { serviceName: fallback, servicePort: http }
  rules:
    - http:
        paths:
          - path: /
            backend:
              serviceName: web # the shop
              servicePort: 80
`,
    ),
    object('admissionregistration.k8s.io/v1beta1', 'ValidatingWebhookConfiguration', WEBHOOKS),
    object(
      'admissionregistration.k8s.io/v1beta1',
      'MutatingWebhookConfiguration',
      `${WEBHOOKS}    failurePolicy: Fail\n`,
    ),
    object(
      'apiextensions.k8s.io/v1beta1',
      'CustomResourceDefinition',
      `spec:
  group: example.com
  scope: Cluster
  names: { plural: cups, kind: Cup }
  preserveUnknownFields: false
  versions:
    - { name: v1, served: true, storage: true }
    - { name: v2, served: true, storage: false }
  subresources:
    status: {}
  additionalPrinterColumns:
    - { name: Size, type: integer, JSONPath: .spec.size }
  validation:
    openAPIV3Schema:
      type: object # always
  conversion:
    strategy: Webhook
    webhookClientConfig:
      url: https://example.invalid/
`,
      'cups.example.com',
    ),
  ],
  23: [
    object(
      'autoscaling/v2beta1',
      'HorizontalPodAutoscaler',
      `spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: cpu
        targetAverageUtilization: 50 # half
    - type: Resource
      resource: { name: memory, targetAverageValue: 100Mi }
    - type: Pods
      pods:
        metricName: packets
        selector: { matchLabels: { verb: GET } }
        targetAverageValue: 1k
    - type: Object
      object:
        metricName: requests
        target: { apiVersion: v1, kind: Service, name: web }
        targetValue: 10k
    - type: External
      external:
        metricName: queue
        metricSelector:
          matchLabels: { queue: work }
        targetValue: "30"
`,
    ),
    object(
      'policy/v1beta1',
      'PodDisruptionBudget',
      'spec:\n  minAvailable: 1\n  selector: { matchLabels: { app: web } }\n',
    ),
    object(
      'batch/v1beta1',
      'CronJob',
      'spec:\n  schedule: "* * * * *"\n  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: a, image: a }] } } } }\n',
    ),
  ],
  34: [
    object(
      'resource.k8s.io/v1beta1',
      'ResourceClaimTemplate',
      'spec:\n  spec:\n    devices:\n      requests:\n        - name: gpu\n          deviceClassName: gpu.example.com\n          count: 2\n',
    ),
    object(
      'resource.k8s.io/v1beta1',
      'ResourceSlice',
      'spec:\n  driver: example.com\n  nodeName: a\n  pool: { name: a, generation: 1, resourceSliceCount: 1 }\n  devices:\n    - name: gpu\n      basic:\n        attributes:\n          model: { string: big }\n',
    ),
  ],
};
