import { describe, expect, test } from 'vitest';
import { object, runUpgradeOnText } from '../../support/upgrades.ts';

const MASTER = 'node-role.kubernetes.io/master';
const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';

const listProblems = (text: string, to = 34) =>
  runUpgradeOnText(text, { to }).problems.map(({ id, severity, line }) => [id, severity, line]);

describe('what a migration leaves in a parsed file', () => {
  const cron = { apiVersion: 'batch/v1beta1', kind: 'CronJob', metadata: { name: 'a' } };
  const embedded = (line: number) => [['embedded-manifest-outdated', 'error', line]];

  test('a manifest in a string is an error, at its line from before the edits above it', () => {
    const ingress = object('extensions/v1beta1', 'Ingress', 'spec:\n  backend: { serviceName: a, servicePort: 1 }\n');
    const map = object('v1', 'ConfigMap', 'data:\n  a: |\n    kind: Ingress\n    apiVersion: extensions/v1beta1\n');
    expect(listProblems(`${ingress}---\n${map}`)).toEqual(embedded(15));
  });

  test('an edited object does not hide another use on its line', () => {
    const map = { apiVersion: 'v1', kind: 'ConfigMap', data: { a: JSON.stringify(cron) } };
    expect(listProblems(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [cron, map] }))).toEqual(embedded(1));
  });

  test("a document beside one of Flux's with patches is searched", () => {
    const flux = object(
      'kustomize.toolkit.fluxcd.io/v1',
      'Kustomization',
      'spec:\n  path: .\n  patches: [{ patch: "[]" }]\n',
    );
    const map = object('v1', 'ConfigMap', `data:\n  a: '${JSON.stringify(cron)}'\n`);
    expect(listProblems(`${map}---\n${flux}`)).toEqual(embedded(6));
  });

  test("an Ansible task's definition is an error", () => {
    expect(listProblems(`- name: a\n  k8s:\n    definition: ${JSON.stringify(cron)}\n`)).toEqual(embedded(3));
  });

  test.each([`|\n      ${JSON.stringify(cron)}`, `'${JSON.stringify(cron)}'`, JSON.stringify(JSON.stringify(cron))])(
    "kubectl's record of the last apply is no finding: %j",
    (value) => {
      const annotations = `  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: ${value}\n`;
      expect(listProblems(object('batch/v1beta1', 'CronJob', annotations))).toEqual([]);
    },
  );

  test.each([
    ['node.k8s.io/v1alpha1', 'RuntimeClass'],
    ['kubescheduler.config.k8s.io/v1beta2', 'KubeSchedulerConfiguration'],
    ['auditregistration.k8s.io/v1alpha1', 'AuditSink'],
  ])('%s has no converter, and is an error', (apiVersion, kind) => {
    expect(listProblems(object(apiVersion, kind, ''))).toEqual([['removed-api-version', 'error', 1]]);
  });

  test("an add-on's object is reported once, and is not edited", () => {
    const text = object('source.toolkit.fluxcd.io/v1beta2', 'GitRepository', '');
    expect(runUpgradeOnText(text)).toMatchObject({
      text,
      problems: [{ severity: 'warning', object: 'GitRepository/web', message: expect.stringContaining('Flux 2.8') }],
    });
  });
});

describe('the master label', () => {
  const plan = (spec: string) => object('upgrade.cattle.io/v1', 'Plan', `spec:\n${spec}`);
  const term = (key: string) => `{ matchExpressions: [{ key: ${key}, operator: Exists }] }`;
  const application = (helm: string) =>
    object('argoproj.io/v1alpha1', 'Application', `spec:\n  source:\n    helm:\n${helm}`);

  test.each([
    [plan(`  nodeSelector: ${term(MASTER)}\n`), 'label', 6],
    [plan(`  tolerations:\n    - { key: ${MASTER} }\n  nodeSelector: { ${CONTROL_PLANE}: "" }\n`), 'toleration', 7],
    [`agent:\n  nodeSelector:\n    ${MASTER}: ""\n`, 'label', 3],
    [
      application(`      values: |\n        a: b\n        tolerations:\n          - key: ${MASTER}\n`),
      'toleration',
      11,
    ],
    [application('      parameters:\n        - name: nodeSelector.node-role\\.kubernetes\\.io/master\n'), 'label', 9],
    [object('v1', 'ConfigMap', `data:\n  values.yaml: |\n    nodeSelector: { ${MASTER}: "" }\n`), 'label', 7],
  ])('is a warning from 1.24 in %j', (text, what, line) => {
    expect([listProblems(text), listProblems(text, 23)]).toEqual([[[`${what}-outdated`, 'warning', line]], []]);
  });

  test.each([
    plan(`  tolerations: [{ key: ${MASTER} }, { key: ${CONTROL_PLANE} }]\n`),
    plan(`  tolerations: [{ key: ${MASTER} }, { operator: Exists }]\n`),
    `affinity:\n  nodeSelectorTerms: [${term(MASTER)}, ${term(CONTROL_PLANE)}]\n`,
    `# nodeSelector: { ${MASTER}: "" }\ntasks:\n  - shell: kubectl taint nodes a ${MASTER}-\n`,
  ])('is no finding in %j', (text) => {
    expect(listProblems(text)).toEqual([]);
  });
});

describe('a field that the target does not have', () => {
  test.each([
    ['apps/v1', 'Deployment', 'spec:\n  replicas: 1\n', '  rollbackTo: { revision: 2 }\n'],
    ['apps/v1', 'DaemonSet', 'spec:\n  minReadySeconds: 1\n', '  templateGeneration: 2\n'],
    ['v1', 'Pod', '', '  clusterName: a\n'],
    ['apps/v1', 'Deployment', 'spec:\n  template:\n    metadata:\n      name: a\n', '      clusterName: a\n'],
    ['v1', 'Secret', '', '  clusterName: ""\n'],
    ['v1', 'Secret', '', '  initializers: { pending: [] }\n'],
    ['v1', 'Service', 'spec:\n  type: ClusterIP\n', '  topologyKeys: []\n'],
  ])('is removed from %s %s if it had no effect', (apiVersion, kind, kept, removed) => {
    expect(runUpgradeOnText(object(apiVersion, kind, kept + removed))).toMatchObject({
      text: object(apiVersion, kind, kept),
      findings: [{ id: 'field-removed', severity: 'info' }],
    });
  });

  test.each([
    [object('v1', 'Service', 'spec:\n  topologyKeys: ["*"]\n'), 'field-removed', 22],
    [object('v1', 'Service', 'spec:\n  ipFamily: IPv6\n'), 'field-removed', 20],
    [object('v1', 'Pod', 'spec:\n  volumes: [{ name: a, glusterfs: { path: a } }]\n'), 'volume-removed', 26],
    [object('v1', 'PersistentVolume', 'spec:\n  rbd: { image: a }\n'), 'volume-removed', 31],
    [object('storage.k8s.io/v1', 'StorageClass', '\nprovisioner: kubernetes.io/quobyte\n'), 'volume-removed', 25],
  ])('is an error if it had one: %j', (text, id, minor) => {
    expect([listProblems(text, minor), listProblems(text, minor - 1)]).toEqual([[[id, 'error', 6]], []]);
  });

  test('stays in a custom kind', () => {
    const text = object('serving.knative.dev/v1', 'Service', '  clusterName: a\n');
    expect(runUpgradeOnText(text)).toMatchObject({ text, findings: [] });
  });
});
