/** A chart with old APIs that `upgrade` must repair, and the sets of values under which it must then be right. */
export interface ChartCase {
  files: Record<string, string>;
  values?: object[];
}

export const CHART_YAML = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n';

export const CONTAINERS = `    spec:
      containers:
        - name: web
          image: web
`;

export const formatIngress = (header: string, backend: string) => `${header}
kind: Ingress
metadata:
  name: {{ .Release.Name }}
spec:
  rules:
    - http:
        paths:
          - path: /
            backend:
${backend}
`;

export const formatPortIngress = (port: string) =>
  formatIngress('apiVersion: extensions/v1beta1', `              serviceName: web\n              servicePort: ${port}`);

export const formatWorkload = (
  type: string,
  spec: string,
  labels = '\n        app: web',
) => `apiVersion: ${type.split(' ')[0]}
kind: ${type.split(' ')[1]}
metadata:
  name: web
spec:${spec}
  template:
    metadata:
      labels:${labels}
${CONTAINERS}`;

export const formatBudget = (header: string) => `${header}
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  minAvailable: 1
`;

const LABELS_HELPER = `{{- define "shop.labels" -}}
app: {{ .Chart.Name }}
release: {{ .Release.Name | quote }}
{{- end }}
`;

export const SCAFFOLDED_INGRESS = `{{- if .Values.ingress.enabled -}}
{{- $port := .Values.service.port -}}
{{- if semverCompare ">=1.14-0" .Capabilities.KubeVersion.GitVersion -}}
apiVersion: networking.k8s.io/v1beta1
{{- else -}}
apiVersion: extensions/v1beta1
{{- end }}
kind: Ingress
metadata:
  name: {{ .Release.Name }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  rules:
    {{- /* One rule for each host. */}}
    {{- range .Values.ingress.hosts }}
    - host: {{ .host | quote }}
      http:
        paths:
          {{- range .paths }}
          - path: {{ . }}
            backend:
              serviceName: "{{ $.Release.Name }}-web" # the shop
              servicePort: {{ $port }}
          {{- end }}
    {{- end }}
{{- end }}
`;

export const CASES: Record<string, ChartCase> = {
  'an Ingress that is off by default': {
    files: {
      'values.yaml':
        'service: {port: 80}\ningress:\n  enabled: false\n  hosts: [{host: a.example.com, paths: [/, /b]}]\n',
      'templates/ingress.yaml': SCAFFOLDED_INGRESS,
      'templates/service.yaml':
        'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n    - port: {{ .Values.service.port }}\n',
    },
    values: [{ ingress: { enabled: true, annotations: { a: 'b' } } }],
  },
  'a port that may be a number or a name': {
    files: { 'values.yaml': 'port: http\n', 'templates/a.yaml': formatPortIngress('{{ .Values.port | quote }}') },
    values: [{ port: 8080 }, { port: '8080' }, { port: 'h2c' }],
  },
  'a port from a helper': {
    files: {
      'templates/_h.tpl': '{{- define "port" }}{{ .Values.port | default 80 }}{{ end }}',
      'templates/a.yaml': formatPortIngress('"{{ template "port" . }}"'),
    },
    values: [{ port: 'web' }],
  },
  'ports in flow style, with a trim marker, and with white space': {
    files: {
      'values.yaml': 'port: 80\n',
      'templates/_h.tpl': '{{- define "port" }} {{ .Values.port }}\n{{ end }}',
      'templates/a.yaml': formatIngress(
        'apiVersion: extensions/v1beta1',
        '              { serviceName: a, servicePort: {{ .Values.port }} }',
      ),
      'templates/b.yaml': formatPortIngress('{{ .Values.port -}}').replace('{{ .Release.Name }}', 'b'),
      'templates/c.yaml': formatPortIngress('{{ include "port" . }}').replace('{{ .Release.Name }}', 'c'),
    },
    values: [{ port: 'web' }],
  },
  'a switch between the old and the new API': {
    files: {
      'templates/a.yaml': formatIngress(
        'apiVersion: {{ if .Values.old }}extensions/v1beta1{{ else }}networking.k8s.io/v1{{ end }}',
        `              {{- if .Values.old }}
              serviceName: a
              servicePort: 80
              {{- else }}
              service: {name: a, port: {number: 80}}
              {{- end }}
            {{- if not .Values.old }}
            pathType: Prefix
            {{- end }}`,
      ),
    },
    values: [{ old: true }],
  },
  'a schema for the values that lists the old version': {
    files: {
      'values.yaml': 'version: policy/v1beta1\n',
      'values.schema.json': '{"properties": {"version": {"enum": ["policy/v1beta1"]}}}',
      'templates/a.yaml': formatBudget('apiVersion: {{ .Values.version }}'),
    },
  },
  'a port that a block chooses': {
    files: { 'templates/a.yaml': formatPortIngress('{{ if .Values.tls }}443{{ else }}80{{ end }}') },
    values: [{ tls: true }],
  },
  'a port in each of two branches': {
    files: {
      'templates/a.yaml': formatIngress(
        'apiVersion: networking.k8s.io/v1beta1',
        `              serviceName: web
              {{- if .Values.tls }}
              servicePort: https
              {{- else }}
              servicePort: 80
              {{- end }}`,
      ),
    },
    values: [{ tls: true }],
  },
  'a default backend, an optional path and a path type on newer clusters': {
    files: {
      'templates/a.yaml': `apiVersion: {{ if .Capabilities.APIVersions.Has "networking.k8s.io/v1beta1" }}networking.k8s.io/v1beta1{{ else }}extensions/v1beta1{{ end }}
kind: Ingress
metadata:
  name: web
spec:
  backend:
    servicePort: 80
    serviceName: {{ .Release.Name }}
  rules:
  - http:
      paths:
      - backend: {serviceName: a, servicePort: 80}
        {{- with .Values.path }}
        path: {{ . }}
        {{- end }}
      - path: /b
        {{- if .Values.pathType }}
        pathType: {{ .Values.pathType }}
        {{- end }}
        backend:
          serviceName: b
          servicePort: web
`,
    },
    values: [{ path: '/a' }, { pathType: 'Prefix' }],
  },
  'a selector from a helper and optional labels': {
    files: {
      'templates/_h.tpl': LABELS_HELPER,
      'templates/a.yaml': formatWorkload(
        'extensions/v1beta1 Deployment',
        '\n  replicas: {{ .Values.replicas | default 1 }}',
        `
        {{- include "shop.labels" . | nindent 8 }}
        {{- range $key, $value := .Values.labels }}
        {{ $key }}: {{ $value | quote }}
        {{- end }}
{{- with .Values.more }}
{{ toYaml . | indent 8 }}
{{- end }}`,
      ),
    },
    values: [{ labels: { a: 1 }, more: { b: 'c', d: 'e' } }],
  },
  'a selector from a helper on the line of its key': {
    files: {
      'templates/_h.tpl': LABELS_HELPER,
      'templates/a.yaml': formatWorkload(
        'apps/v1beta1 StatefulSet',
        '\n  serviceName: web',
        ' {{- include "shop.labels" . | nindent 8 }}',
      ),
    },
  },
  'a selector from a helper that indents its own lines': {
    files: {
      'templates/_h.tpl': '{{- define "labels" }}\n        app: web\n        tier: front\n{{- end }}',
      'templates/a.yaml': formatWorkload('extensions/v1beta1 DaemonSet', '', '\n{{- template "labels" . }}'),
    },
  },
  'a pod that a helper prints': {
    files: {
      'templates/_h.tpl': '{{- define "pod" -}}\ncontainers: [{name: web, image: web}]\n{{- end }}',
      'templates/a.yaml': formatWorkload('extensions/v1beta1 Deployment', '').replace(
        CONTAINERS,
        '    spec: {{- include "pod" . | nindent 6 }}\n',
      ),
    },
  },
  'a strategy that the values may set': {
    files: {
      'templates/a.yaml': formatWorkload(
        'extensions/v1beta1 Deployment',
        '\n  {{- with .Values.strategy }}\n  strategy:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}',
      ),
    },
    values: [{ strategy: { type: 'Recreate' } }],
  },
  'a strategy from the default values': {
    files: {
      'values.yaml': 'strategy: {type: RollingUpdate}\n',
      'templates/a.yaml': formatWorkload(
        'extensions/v1beta1 DaemonSet',
        '\n  updateStrategy:\n{{ toYaml .Values.strategy | indent 4 }}',
      ),
    },
  },
  'a workload that ends in branches': {
    files: {
      'templates/a.yaml': `${formatWorkload('extensions/v1beta1 Deployment', '')}      volumes:
        - name: data
        {{- if .Values.claim }}
          persistentVolumeClaim: {claimName: data}
        {{- else }}
          emptyDir: {}
        {{- end -}}
`,
    },
    values: [{ claim: true }],
  },
  'a version from a helper': {
    files: {
      'templates/_h.tpl': `{{- define "budget.version" -}}
{{- if semverCompare "<1.5-0" .Capabilities.KubeVersion.Version -}}
{{- print "policy/v1alpha1" -}}
{{- else -}}
{{- print "policy/v1beta1" -}}
{{- end -}}
{{- end -}}
`,
      'templates/a.yaml': formatBudget('apiVersion: {{ template "budget.version" . }}'),
    },
  },
  'one helper for two kinds that move to different versions': {
    files: {
      'templates/_h.tpl': '{{- define "version" -}}\nextensions/v1beta1\n{{- end -}}\n',
      'templates/a.yaml': formatWorkload('VERSION DaemonSet', '').replace('VERSION', '{{ include "version" . }}'),
      'templates/b.yaml': formatPortIngress('80').replace('extensions/v1beta1', '{{ include "version" . | quote }}'),
    },
  },
  'a version from the values, and one from a variable': {
    files: {
      'values.yaml': '# Settings\n---\nrbac:\n  version: "v1beta1" # for old clusters\n',
      'templates/a.yaml': `{{- range list "a" "b" }}
---
apiVersion: rbac.authorization.k8s.io/{{ required "a version" $.Values.rbac.version }}
kind: Role
metadata:
  name: {{ . }}
rules:
  - apiGroups: [extensions]
    resources: [deployments]
    verbs: [get]
{{- end }}
`,
      'templates/b.yaml': formatBudget(
        '{{- $version := "policy/v1alpha1" }}\n{{- if ge (int .Capabilities.KubeVersion.Minor) 5 }}{{ $version = "policy/v1beta1" }}{{ end }}\napiVersion: {{ $version }}',
      ),
    },
  },
  'an autoscaler with optional metrics': {
    files: {
      'values.yaml': 'cpu: 80\n',
      'templates/a.yaml': `apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef:
    apiVersion: {{ "apps/v1beta2" }}
    kind: Deployment
    name: web
  maxReplicas: 3
  metrics:
    {{- if .Values.cpu }}
    - type: Resource
      resource:
        name: cpu
        targetAverageUtilization: {{ .Values.cpu }}
    {{- end }}
    {{- with .Values.memory }}
    - type: Resource
      resource:
        name: memory
        targetAverageValue: {{ . | quote }}
    {{- end }}
`,
    },
    values: [{ memory: '1Gi' }],
  },
  'a CRD, with Windows line endings': {
    files: {
      'templates/a.yaml': `apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: cups.{{ .Values.group | default "example.com" }}
spec:
  group: {{ .Values.group | default "example.com" }}
  version: v1
  names: {kind: Cup, plural: cups}
  validation:
    openAPIV3Schema:
      properties:
        spec:
          description: |
            A cup.

            # Sizes
          {{- if .Values.strict }}
          required: [size]
          {{- end }}
          properties:
            size:
              type: integer
`.replaceAll('\n', '\r\n'),
    },
    values: [{ strict: true }],
  },
  'a webhook that ends in a branch': {
    files: {
      'templates/a.yaml': `apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingWebhookConfiguration
metadata:
  name: web
webhooks:
- name: a.example.com
  sideEffects: {{ .Values.effects | default "None" }}
  clientConfig:
    url: https://example.invalid/
{{- if .Values.strict }}
  failurePolicy: Fail
{{- end }}
`,
    },
    values: [{ strict: true }],
  },
  'pod labels that all come from the values': {
    files: {
      'values.yaml': 'labels: {app: web}\n',
      'templates/a.yaml': formatWorkload(
        'apps/v1beta1 Deployment',
        '',
        '\n        {{- range $k, $v := .Values.labels }}\n        {{ $k }}: {{ $v }}\n        {{- end }}',
      ),
    },
  },
  'an object that a helper prints': {
    files: {
      'templates/_h.tpl': `{{- define "ingress" -}}\n${formatPortIngress('80')}{{- end -}}\n`,
      'templates/a.yaml': '{{ include "ingress" . }}\n',
    },
  },
  'a random password beside an old object': {
    files: {
      'templates/a.yaml': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  a: {{ randAlpha 9 | quote }}\n---\n${formatBudget('apiVersion: policy/v1beta1')}`,
    },
  },
  'old labels and annotations of a current workload': {
    files: {
      'templates/a.yaml': `${formatWorkload(
        'apps/v1 DaemonSet',
        '\n  selector: {matchLabels: {app: web}}',
        `
        app: web
      annotations:
        scheduler.alpha.kubernetes.io/critical-pod: ""
        {{- with .Values.annotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}`,
      )}      nodeSelector:
        beta.kubernetes.io/os: {{ .Values.os | default "linux" }}
`,
    },
    values: [{ annotations: { a: 'b' } }],
  },
};
