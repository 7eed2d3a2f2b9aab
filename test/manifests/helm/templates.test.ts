import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CASES, formatBudget, formatIngress, formatPortIngress, formatWorkload, SCAFFOLDED_INGRESS } from './cases.ts';
import { upgradeChartFiles } from './support.ts';

const upgradeTemplate = (text: string, options?: object) => upgradeChartFiles({ 'templates/a.yaml': text }, options);
const summarize = ({ problems }) =>
  problems.map(({ severity, id, file, line }) => `${severity} ${id} ${file.slice(2)}:${line}`);

const FAILS_FROM_25 = '{{- if semverCompare ">=1.25-0" .Capabilities.KubeVersion.Version }}{{ fail "No." }}{{ end }}\n';

describe('edits', () => {
  test.each(Object.entries(CASES))(
    '%s is edited without helm, and a second run finds nothing',
    async (_, { files }) => {
      const first = await upgradeChartFiles(files);
      expect(first.problems.filter(({ id }) => id !== 'values-not-converted')).toEqual([]);
      expect(first.changed).not.toEqual({});
      expect(await upgradeChartFiles(first.files)).toMatchObject({ changed: {}, findings: [] });
    },
  );

  test('only the lines that must change do, and a branch for older clusters stays', async () => {
    const { changed } = await upgradeChartFiles(CASES['an Ingress that is off by default'].files);
    expect(changed).toEqual({
      'templates/ingress.yaml': SCAFFOLDED_INGRESS.replace('networking.k8s.io/v1beta1', 'networking.k8s.io/v1').replace(
        / +backend:.*\$port }}\n/s,
        `            pathType: ImplementationSpecific
            backend:
              service:
                name: "{{ $.Release.Name }}-web" # the shop
                port:
                  number: {{ $port }}
`,
      ),
    });
  });

  test('a version is changed in its helper, or in the values', async () => {
    const { files } = CASES['a version from a helper'];
    expect((await upgradeChartFiles(files)).changed).toEqual({
      'templates/_h.tpl': files['templates/_h.tpl'].replace('policy/v1beta1', 'policy/v1'),
    });
    const { changed } = await upgradeChartFiles(CASES['a version from the values, and one from a variable'].files);
    expect(changed['values.yaml']).toBe('# Settings\n---\nrbac:\n  version: "v1" # for old clusters\n');
  });

  test('a helper that was not given stays, and the template names the version', async () => {
    const { changed } = await upgradeChartFiles(CASES['a version from a helper'].files, {
      notGiven: 'templates/_h.tpl',
    });
    expect(changed).toEqual({ 'templates/a.yaml': formatBudget('apiVersion: policy/v1') });
  });

  test.each([
    [
      'a value that is compared',
      '.Values.v',
      { 'values.yaml': 'v: policy/v1beta1', 'templates/b.yaml': '{{ if eq .Values.v "x" }}{{ end }}' },
    ],
    ['a global value', '.Values.global.v', { 'values.yaml': 'global: {v: policy/v1beta1}' }],
    [
      'a helper that a subchart calls',
      'include "v" .',
      {
        'templates/_h.tpl': '{{ define "v" }}policy/v1beta1{{ end }}',
        'charts/db/templates/a.yaml': '{{ include "v" . }}',
      },
    ],
  ])('%s stays, and the template names the version', async (_, action, files) => {
    const { changed } = await upgradeChartFiles({
      ...files,
      'templates/a.yaml': formatBudget(`apiVersion: {{ ${action} }}`),
    });
    expect(changed).toEqual({ 'templates/a.yaml': formatBudget('apiVersion: policy/v1') });
  });

  test('a helper that a PodSecurityPolicy shares stays', async () => {
    const header = 'apiVersion: {{ include "v" . }}';
    const result = await upgradeChartFiles({
      'templates/_h.tpl': '{{ define "v" }}policy/v1beta1{{ end }}',
      'templates/a.yaml': formatBudget(header),
      'templates/b.yaml': `${header}\nkind: PodSecurityPolicy\nmetadata: {name: a}\n`,
    });
    expect(result.changed).toEqual({ 'templates/a.yaml': formatBudget('apiVersion: policy/v1') });
    expect(summarize(result)).toEqual(['error template-outdated templates/b.yaml:1']);
  });

  test('an annotation that cannot be converted does not keep the object at its old version', async () => {
    const annotations =
      '\n        app: web\n      {{- if .Values.critical }}\n      annotations:\n        scheduler.alpha.kubernetes.io/critical-pod: ""\n      {{- end }}';
    const result = await upgradeTemplate(
      formatWorkload('apps/v1beta2 Deployment', '\n  selector: {matchLabels: {app: web}}', annotations),
    );
    expect(result.changed['templates/a.yaml']).toMatch(/^apiVersion: apps\/v1\n.*critical-pod/s);
    expect(summarize(result)).toEqual(['warning template-outdated templates/a.yaml:13']);
  });

  test('with --from, a change that the running cluster rejects is deferred', async () => {
    const result = await upgradeTemplate(formatBudget('apiVersion: policy/v1beta1'), { from: 20 });
    expect(result.changed).toEqual({});
    expect(summarize(result)).toEqual(['warning change-deferred templates/a.yaml:1']);
  });

  test("with --from, the running cluster's branch moves with the fields", async () => {
    const header =
      'apiVersion: {{ semverCompare "<1.22-0" .Capabilities.KubeVersion.Version | ternary "extensions/v1beta1" "networking.k8s.io/v1beta1" }}';
    const { changed } = await upgradeTemplate(
      formatIngress(header, '              serviceName: a\n              servicePort: 80'),
      { from: 20 },
    );
    expect(changed['templates/a.yaml']).not.toContain('beta');
  });

  test("a selector that repeats the chart's version is warned about", async () => {
    const result = await upgradeChartFiles({
      'templates/_h.tpl': '{{ define "chart" }}{{ .Chart.Name }}-{{ .Chart.Version }}{{ end }}',
      'templates/a.yaml': formatWorkload('apps/v1beta1 Deployment', '', '\n        chart: {{ template "chart" . }}'),
    });
    expect(summarize(result)).toEqual(['warning selector-not-stable templates/a.yaml:9']);
  });

  test('paths that the values may add are warned about', async () => {
    const text = formatPortIngress('80').replace(
      'paths:\n',
      'paths:\n{{- with .Values.extra }}\n{{ toYaml . | indent 10 }}\n{{- end }}\n',
    );
    const result = await upgradeTemplate(text);
    expect(result.changed['templates/a.yaml']).toContain('number: 80');
    expect(summarize(result)).toEqual(['warning values-not-converted templates/a.yaml:10']);
  });
});

describe('branches that the target never takes', () => {
  test.each([
    '.Capabilities.APIVersions.Has "policy/v1"',
    '$.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget"',
    'not (.Capabilities.APIVersions.Has "policy/v1beta1")',
    'semverCompare ">=1.21-0" (default .Capabilities.KubeVersion.GitVersion .Values.kubeVersion)',
    '.Capabilities.KubeVersion.Version | trimPrefix "v" | semverCompare ">= 1.21.0"',
    'ge (int (regexFind "[0-9]+" .Capabilities.KubeVersion.Minor)) 21',
    'or .Values.new (.Capabilities.APIVersions.Has "policy/v1")',
    'eq (include "isNew" .) "true"',
  ])('the else of %s is no finding', async (condition) => {
    const result = await upgradeChartFiles({
      'templates/_h.tpl': `{{- define "version" -}}
{{- if .Values.global }}{{ .Values.global.kubeVersion }}{{ else }}{{ .Capabilities.KubeVersion.Version }}{{ end }}
{{- end -}}
{{- define "isNew" -}}{{ semverCompare "^1.21-0" (include "version" .) }}{{- end -}}`,
      'templates/a.yaml': formatBudget(
        `{{- if ${condition} }}\napiVersion: policy/v1\n{{- else }}\napiVersion: policy/v1beta1\n{{- end }}`,
      ),
    });
    expect(result).toMatchObject({ changed: {}, findings: [] });
  });

  test('a policy that fails on the target, and older branches for an add-on, are no findings', async () => {
    const result = await upgradeChartFiles({
      'templates/a.yaml': `{{- if .Values.psp }}\n${FAILS_FROM_25}apiVersion: policy/v1beta1\nkind: PodSecurityPolicy\n{{- end }}`,
      'templates/b.yaml':
        'apiVersion: cert-manager.io/{{ if .Capabilities.APIVersions.Has "cert-manager.io/v1" }}v1{{ else }}v1alpha2{{ end }}\nkind: Issuer\n',
    });
    expect(result).toMatchObject({ changed: {}, findings: [] });
  });

  test('a policy that a missing dependency may guard is a warning', async () => {
    const text = '{{- if include "common.hasPsp" . }}\napiVersion: policy/v1beta1\nkind: PodSecurityPolicy\n{{- end }}';
    expect(summarize(await upgradeTemplate(text))).toEqual(['warning template-outdated templates/a.yaml:2']);
  });

  test('a guarded policy, comments and the notes are no findings', async () => {
    const result = await upgradeChartFiles({
      'templates/a.yaml': `{{- if and .Values.psp (.Capabilities.APIVersions.Has "policy/v1beta1/PodSecurityPolicy") }}
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
{{- end }}
{{/* apiVersion: extensions/v1beta1 }} */}}
# apiVersion: extensions/v1beta1
`,
      'templates/NOTES.txt': formatBudget('apiVersion: policy/v1beta1'),
    });
    expect(result).toMatchObject({ changed: {}, findings: [] });
  });
});

describe('what cannot be edited is an error, and the file stays', () => {
  const inTemplate = (text: string, values = '') => ({ 'templates/a.yaml': text, 'values.yaml': values });
  const withHelper = (helper: string, text: string) => ({
    'templates/_h.tpl': `{{- define "h" -}}\n${helper}\n{{- end }}`,
    'templates/a.yaml': text,
  });
  const INGRESS_HEAD = 'apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: a\n';
  test.each<[string, Record<string, string>, string, RegExp]>([
    [
      'no branch for the target',
      inTemplate(
        formatBudget(
          '{{- if .Capabilities.APIVersions.Has "policy/v1beta1" }}\napiVersion: policy/v1beta1\n{{- end }}',
        ),
      ),
      'templates/a.yaml:4',
      /No branch gives/,
    ],
    [
      'a helper with no branch for the target',
      {
        'templates/_h.tpl':
          '{{ define "v" }}{{ if semverCompare "<1.20" .Capabilities.KubeVersion.Version }}policy/v1beta1{{ end }}{{ end }}',
        'templates/a.yaml': formatBudget('apiVersion: {{ include "v" . }}'),
      },
      'templates/a.yaml:2',
      /No branch gives/,
    ],
    ['a test that fails on the target', inTemplate(FAILS_FROM_25), 'templates/a.yaml:1', /excludes Kubernetes 1.34/],
    [
      'a kind that the values choose',
      inTemplate(formatWorkload('extensions/v1beta1 {{.Values.kind}}', ''), 'kind: Deployment'),
      'templates/a.yaml:1',
      /choose its kind/,
    ],
    [
      'a spec that a helper prints',
      withHelper('spec:\n  backend: {serviceName: a, servicePort: 80}', `${INGRESS_HEAD}{{ include "h" . }}\n`),
      'templates/a.yaml:1',
      /line 5 prints a helper, which has fields/,
    ],
    [
      'a head that a helper prints',
      withHelper(INGRESS_HEAD, '{{ include "h" . }}\nspec:\n  rules: []\n'),
      'templates/_h.tpl:2',
      /only a part/,
    ],
    [
      'an object that is merged with another',
      withHelper(formatPortIngress('80'), '{{ merge .Values.more (include "h" . | fromYaml) | toYaml }}'),
      'templates/_h.tpl:2',
      /only a part/,
    ],
    [
      'a random pod label from a helper',
      withHelper(
        'run: {{ uuidv4 }}',
        formatWorkload('apps/v1beta1 Deployment', '', '\n        {{- include "h" . | nindent 8 }}'),
      ),
      'templates/a.yaml:1',
      /random/,
    ],
    [
      'old metrics in the values',
      inTemplate(
        'apiVersion: autoscaling/v2beta1\nkind: HorizontalPodAutoscaler\nspec:\n  metrics:\n{{ toYaml .Values.m | indent 4 }}',
        'm: [{resource: {targetAverageValue: 1}}]',
      ),
      'templates/a.yaml:1',
      /the value m, which has fields/,
    ],
    [
      "a budget's selector that is empty by default",
      inTemplate(
        `${formatBudget('apiVersion: policy/v1beta1')}  selector:\n    matchLabels: {{ toYaml .Values.s | nindent 6 }}`,
        's: {}',
      ),
      'templates/a.yaml:1',
      /selects every pod/,
    ],
    [
      'a failure policy that may be empty',
      inTemplate(
        'apiVersion: admissionregistration.k8s.io/v1beta1\nkind: MutatingWebhookConfiguration\nwebhooks:\n- sideEffects: None\n  failurePolicy: {{ .Values.p }}\n',
      ),
      'templates/a.yaml:1',
      /lose its old default/,
    ],
    [
      'an object in a dict',
      inTemplate('\n{{ dict "apiVersion" "policy/v1beta1" "kind" .Values.k | toYaml }}'),
      'templates/a.yaml:2',
      /put together/,
    ],
    [
      'a kind from a range',
      inTemplate('{{- range .Values.k }}\napiVersion: policy/v1beta1\nkind: {{ . }}\n{{- end }}'),
      'templates/a.yaml:2',
      /put together/,
    ],
    [
      'a version that cannot be traced to the values',
      inTemplate(formatBudget('apiVersion: {{ index .Values "all" "budget" }}'), 'all:\n  budget: policy/v1beta1\n'),
      'values.yaml:2',
      /policy\/v1beta1/,
    ],
    [
      'a backend from a helper',
      inTemplate(
        formatIngress('apiVersion: extensions/v1beta1', '              {{- include "backend" . | nindent 14 }}'),
      ),
      'templates/a.yaml:1',
      /line 11 prints a helper, which is not in the chart/,
    ],
    [
      'a strategy whose type the values choose',
      inTemplate(
        formatWorkload('extensions/v1beta1 Deployment', '\n  strategy:\n    type: {{ .Values.type }}'),
        'type: RollingUpdate',
      ),
      'templates/a.yaml:1',
      /the values choose its strategy/,
    ],
    [
      'a default strategy that lacks the old defaults',
      inTemplate(
        formatWorkload('extensions/v1beta1 Deployment', '\n  strategy: {{ toYaml .Values.s | nindent 4 }}'),
        's: {}',
      ),
      'templates/a.yaml:1',
      /the value s, which would need the old rollout defaults/,
    ],
    [
      'a random pod label',
      inTemplate(formatWorkload('apps/v1beta1 Deployment', '', '\n        run: {{ randAlpha 5 }}')),
      'templates/a.yaml:1',
      /random/,
    ],
    [
      'a port made of two actions',
      inTemplate(formatPortIngress('{{ .Values.a }}{{ .Values.b }}')),
      'templates/a.yaml:1',
      /number or a name/,
    ],
    [
      'a manifest in a ConfigMap',
      inTemplate(
        'apiVersion: v1\nkind: ConfigMap\ndata:\n{{- if .Values.a }}\n  a: |\n    apiVersion: batch/v1beta1\n    kind: CronJob\n{{- end }}\n',
      ),
      'templates/a.yaml:6',
      /batch\/v1beta1 CronJob/,
    ],
    [
      'a document that is not YAML',
      inTemplate(formatBudget('apiVersion: policy/v1beta1\n a: ]')),
      'templates/a.yaml:1',
      /policy\/v1beta1/,
    ],
    [
      'a block without an end',
      inTemplate(formatBudget('{{ if .Values.a }}\napiVersion: policy/v1beta1')),
      'templates/a.yaml:2',
      /policy\/v1beta1/,
    ],
    [
      'a manifest in the values',
      inTemplate('', 'extra:\n  - apiVersion: batch/v1beta1\n    kind: CronJob\n'),
      'values.yaml:2',
      /CronJob/,
    ],
    [
      'a limit on the version',
      { 'Chart.yaml': 'name: a\nkubeVersion: ">=1.9-0 <1.22-0"\n' },
      'Chart.yaml:2',
      /excludes Kubernetes 1.34/,
    ],
    [
      "a library's helper",
      {
        'Chart.yaml': 'name: a\ntype: library\n',
        'templates/_h.tpl': '\n{{- define "v" -}}{{- print "batch/v1beta1" -}}{{- end -}}',
      },
      'templates/_h.tpl:2',
      /gives batch\/v1beta1/,
    ],
  ])('%s', async (_, files, place, message) => {
    const { changed, problems } = await upgradeChartFiles(files);
    const errors = problems.filter(({ severity }) => severity === 'error');
    expect(changed).toEqual({});
    expect(errors.map(({ file, line }) => `${file}:${line}`)).toEqual([`c/${place}`]);
    expect(errors[0].message).toMatch(message);
  });
});

test('a version from a helper that the chart lacks is reported as not judged', async () => {
  const result = await upgradeTemplate(formatBudget('apiVersion: {{ include "common.version" . }}'));
  expect(summarize(result)).toEqual(['warning template-not-judged templates/a.yaml:1']);
});

test('what actions print into a current CRD is no fault', async () => {
  const result = await upgradeTemplate(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  names:
    {{- toYaml .Values.names | nindent 4 }}
  versions:
    - schema:
        openAPIV3Schema:
          type: {{ .Values.type }}
`);
  expect(result.findings).toEqual([]);
});

test('helpers that call each other without end are given up', async () => {
  const result = await upgradeChartFiles({
    'templates/_h.tpl': '{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}',
    'templates/a.yaml': formatBudget('apiVersion: {{ include "a" . }}'),
  });
  expect(summarize(result)).toEqual(['warning template-not-judged templates/a.yaml:1']);
});

test('a template with lines in the wrong places is edited for good, or not at all', async () => {
  const index = fc.nat(60);
  const moves = fc.array(fc.tuple(index, index, fc.boolean()), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.values(CASES)), moves, async ({ files }, steps) => {
    const path = Object.keys(files).findLast((name) => name.startsWith('templates/'));
    const lines = files[path].split('\n');
    for (const [from, to, isKept] of steps) {
      const moved = lines.splice(from % lines.length, 1);
      if (isKept) lines.splice(to % lines.length, 0, ...moved);
    }
    const first = await upgradeChartFiles({ ...files, [path]: lines.join('\n') });
    const second = await upgradeChartFiles(first.files);
    const isInvalid = ({ findings }) => findings.some(({ id }) => id === 'invalid-template');
    expect([second.changed, isInvalid(second)]).toEqual([{}, isInvalid(first)]);
  });
  await fc.assert(property, { seed: 20261225, numRuns: 300 });
});
