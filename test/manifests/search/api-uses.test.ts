import { describe, expect, test } from 'vitest';
import { findApiUses } from '../../../src/manifests/search/api-uses.ts';
import { reportApiUse } from '../../../src/manifests/search/report-uses.ts';

const search = (text: string, to = 34, from = to) =>
  findApiUses(text).flatMap((use) => reportApiUse(use, 'a', 'text', { to, from }));

const CRON = 'apiVersion: batch/v1beta1\nkind: CronJob\n';

describe('an error with its line and the replacement', () => {
  test.each([
    ['a heredoc', `#!/bin/sh\nkubectl apply -f - <<EOF\n${CRON}EOF\n`, 3, 'batch/v1'],
    ['CRLF line endings', `x\r\n${CRON.replaceAll('\n', '\r\n')}`, 2, 'batch/v1'],
    ['a kind above its version', 'kind: NetworkPolicy\napiVersion: extensions/v1beta1\n', 2, 'networking.k8s.io/v1'],
    [
      'a kind after nested kinds',
      'apiVersion: policy/v1beta1\nspec:\n  ref:\n    kind: Eviction\nkind: PodDisruptionBudget\n',
      1,
      'policy/v1',
    ],
    [
      'the second of two heredocs',
      'cat <<A\napiVersion: v1\nkind: Service\nA\ncat <<B\napiVersion: apps/v1beta2\nmetadata: {}\nspec: {}\nx: y\nkind: DaemonSet\nB\n',
      6,
      'apps/v1',
    ],
    ['a Terraform object', 'manifest = {\n  "apiVersion" = "batch/v1beta1"\n  "kind" = "CronJob"\n}', 2, 'batch/v1'],
    ['a Terraform argument', 'data "x" "y" {\n  api_version = "batch/v1beta1"\n  kind = "CronJob"\n}', 2, 'batch/v1'],
    ['a Terraform variable', 'variable "pdb_api" {\n  type = string\n  default = "policy/v1beta1"\n}', 3, 'policy/v1'],
    ['Jsonnet', "{ kind: 'Ingress', apiVersion:: 'extensions/v1beta1', spec: {} }", 1, 'networking.k8s.io/v1'],
    ['a Jsonnet call', 'Job(name): $._Object("batch/v1beta1", "CronJob", name) {', 1, 'batch/v1'],
    ['a Jsonnet library', '\nlocal ingress = k.networking.v1beta1.ingress;', 2, 'networking.k8s.io/v1'],
    ['an Ansible task', '- k8s_info:\n    api_version: extensions/v1beta1\n    kind: deployment\n', 2, 'apps/v1'],
    ["Ansible's short form", '- k8s: state=absent api_version=batch/v1beta1 kind=CronJob name=a', 1, 'batch/v1'],
    ["Jinja's default", "apiVersion: {{ api | default('batch/v1beta1') }}\nkind: CronJob", 1, 'batch/v1'],
    ["the shell's default", `apiVersion: $\{API:-batch/v1beta1}\nkind: CronJob`, 1, 'batch/v1'],
    ['a Makefile variable', 'INGRESS_API ?= networking.k8s.io/v1beta1\n', 1, 'networking.k8s.io/v1'],
    ['a variable that is used as one', 'GV=batch/v1beta1\ncat <<E\napiVersion: $GV\nE', 1, 'batch/v1'],
    ['a string with escaped lines', 'printf "---\\napiVersion: batch/v1beta1\\nkind: CronJob\\n"', 1, 'batch/v1'],
    ['lines that are echoed', '\techo "apiVersion: apps/v1beta1" > a\n\techo "kind: Deployment" >> a', 1, 'apps/v1'],
    [
      'JSON in a string',
      '{"a":"x # y","b":"{\\"apiVersion\\":\\"batch\\/v1beta1\\",\\"kind\\":\\"CronJob\\"}"}',
      1,
      'batch/v1',
    ],
    ['a Helm flag', 'helm install a b --set ingress.apiVersion=extensions/v1beta1', 1, 'networking.k8s.io/v1'],
    ['a request', 'curl $API/apis/extensions/v1beta1/namespaces/a/daemonsets', 1, 'apps/v1'],
    ['Go', 'm := metav1.TypeMeta{Kind: "Role", APIVersion: "rbac.authorization.k8s.io/v1beta1"}', 1, 'k8s.io/v1'],
    [
      'a line that a diff adds',
      '@@ -1 +1 @@\n-apiVersion: batch/v2alpha1\n+apiVersion: batch/v1beta1\n kind: CronJob',
      3,
      'batch/v1',
    ],
    ['a branch on a setting', `{% if backup_version is defined %}\n${CRON}{% endif %}`, 2, 'batch/v1'],
    [
      'a version test with no served branch',
      `{% if kube_version %}\napiVersion: batch/v1beta1\n{% else %}\nx: batch/v2alpha1\n{% endif %}\nkind: CronJob`,
      2,
      'batch/v1',
    ],
    ['what follows a closed version test', `{% if kube_version %}\na\n{% endif %}\n${CRON}`, 4, 'batch/v1'],
    ['what follows a glob', `rm -r /tmp/*\necho $\{#a}\ncat <<E\n${CRON}E\nls */ #}`, 4, 'batch/v1'],
    ["kubeadm's config", 'apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration', 1, 'kubeadm.k8s.io/v1beta4'],
    ['a credential plugin', 'exec {\n  api_version = "client.authentication.k8s.io/v1alpha1"\n}', 2, 'k8s.io/v1beta1'],
  ])('%s', (_, text, line, replacement) => {
    expect(search(text)).toMatchObject([{ severity: 'error', line, fix: expect.stringContaining(`${replacement} `) }]);
  });
});

test.each([
  ['comments', `# ${CRON}// apiVersion: batch/v1beta1\nimage: a # apiVersion: batch/v1beta1`],
  ['block comments', `/*\n${CRON}*/\n{#\n${CRON}#}\n{{/*\n${CRON}*/}}\n<!--\n${CRON}-->`],
  ['an import path', 'import (\n\tapi "k8s.io/api/extensions/v1beta1"\n\t"k8s.io/kubernetes/pkg/apis/apps/v1beta1"\n)'],
  [
    'a list of versions',
    'apiVersions: ["apps/v1beta1", "apps/v1beta2"]\nOLD = (\n  "extensions/v1beta1",\n)\n- batch/v1beta1',
  ],
  [
    'a comparison',
    'if obj.apiVersion == "batch/v1beta1" {\n[ "$API_VERSION" = "batch/v1beta1" ]\ncase "apps/v1beta1":',
  ],
  [
    'a test of what is served',
    'kubectl api-versions | grep -q batch/v1beta1\n{{ if .Capabilities.APIVersions.Has "batch/v1beta1" }}',
  ],
  ['a pattern', `sed -i 's|apiVersion: batch/v1beta1|apiVersion: batch/v1|' a\ngrep -r "apiVersion: apps/v1beta1" .`],
  ['a sentence', 'We once had apiVersion: batch/v1beta1\necho "apiVersion: batch/v1beta1 is no longer served"'],
  [
    'a table of removals',
    '- apiVersion: batch/v1beta1\n  kind: CronJob\n  removedIn: 25\n- deprecatedAPI: apps/v1beta1\n  replacement-api: policy/v1beta1',
  ],
  ["an exported object's history", '- apiVersion: extensions/v1beta1\n  fieldsType: FieldsV1\n  manager: kubectl'],
  ['a kind that stays in its version', 'apiVersion: storage.k8s.io/v1beta1\nkind: VolumeAttributesClass'],
  ['a current Terraform type', 'resource "kubernetes_ingress_v1" "a" {}\nx = kubernetes_ingress.a.id'],
  ['an autoscaler without metrics', 'resource "kubernetes_horizontal_pod_autoscaler" "a" {\n  spec {}\n}\nmetric {'],
])('no finding for %s', (_, text) => {
  expect(search(text)).toEqual([]);
});

test.each([
  [`{% if kube_version is version('1.21', '<') %}\n${CRON}{% endif %}`],
  [`if kubectl api-versions | grep -qx batch/v1; then\n  a\nelse\n  cat <<E\n${CRON}E\nfi`],
  ['apiVersion = var.cluster_minor < 21 ? "batch/v1beta1" : "batch/v1"'],
  ['- name: a\n  k8s:\n    api_version: batch/v1beta1\n    kind: CronJob\n  when: k8s_minor < 21\n'],
  ['apiVersion: storage.k8s.io/v1beta1\nkind: $KIND'],
])('a use that the target may never get is a warning: %j', (text) => {
  expect(search(text)).toMatchObject([{ id: 'template-outdated', severity: 'warning' }]);
});

test.each([
  ['resource "kubernetes_cron_job" "a" {\n}', 'kubernetes_cron_job_v1'],
  ['data "kubernetes_ingress" "a" {}', 'kubernetes_ingress_v1'],
  ['{"resource":{"kubernetes_pod_disruption_budget":{"a":{}}}}', 'kubernetes_pod_disruption_budget_v1'],
  ['resource "kubernetes_horizontal_pod_autoscaler" "a" {\n  spec {\n    metric {}\n  }\n}', 'autoscaler_v2 '],
  ['resource "kubernetes_pod_security_policy" "a" {}', 'Pod Security admission'],
])("Terraform's typed resources name their successor: %j", (text, successor) => {
  expect(search(text)).toMatchObject([
    { id: 'terraform-resource-outdated', severity: 'error', line: 1, fix: expect.stringContaining(successor) },
  ]);
});

test('only what the target has removed is reported, and what the running cluster cannot take yet is deferred', () => {
  expect([search(CRON, 24), search(CRON, 25, 20), search(CRON, 25, 21)]).toMatchObject([
    [],
    [{ id: 'change-deferred', severity: 'warning' }],
    [{ severity: 'error' }],
  ]);
});

test('without a kind, the replacement of each kind is named', () => {
  expect(search('apiVersion: extensions/v1beta1\nkind: {{ kind }}')[0]?.fix).toMatch(
    /apps\/v1 \(Deployment.*networking\.k8s\.io\/v1 \(NetworkPolicy, Ingress/,
  );
});

test("an add-on's API is a warning that names the release", () => {
  expect(search('apiVersion = "traefik.containo.us/v1alpha1"', 20)).toMatchObject([
    { id: 'addon-api-removed', severity: 'warning', message: expect.stringContaining('Traefik 3.0') },
  ]);
});
