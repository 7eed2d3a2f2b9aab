import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { OLD_OBJECTS, object, POD_TEMPLATE_YAML, runUpgradeOnText } from '../../support/upgrades.ts';

const deployment = (spec = '') => object('extensions/v1beta1', 'Deployment', `spec:\n${spec}${POD_TEMPLATE_YAML}`);
const pod = (metadata: string, spec = '') =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n${metadata}spec:\n  containers:\n    - name: main\n${spec}`;
const role = (rules: string) => object('rbac.authorization.k8s.io/v1', 'Role', `rules:\n${rules}`);
const crd = (spec: string, group = 'example.com') =>
  object(
    'apiextensions.k8s.io/v1beta1',
    'CustomResourceDefinition',
    `spec:\n  group: ${group}\n  version: v1 # first\n${spec}`,
  );
const [INGRESS] = OLD_OBJECTS[20];

describe('upgrade makes the smallest diff', () => {
  test('for a Deployment', () => {
    expect(runUpgradeOnText(`# mine\n${deployment('  replicas: 2   # two\n')}`).text).toBe(`# mine
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2   # two
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 1
  selector:
    matchLabels:
      app: web
${POD_TEMPLATE_YAML}`);
  });

  test('for an Ingress', () => {
    expect(
      runUpgradeOnText(INGRESS).text,
    ).toContain(`  defaultBackend: { service: {name: fallback, port: {name: http}} }
  rules:
    - http:
        paths:
          - path: /
            pathType: ImplementationSpecific
            backend:
              service:
                name: web # the shop
                port:
                  number: 80
`);
  });

  test.each(
    Object.values(OLD_OBJECTS)
      .flat()
      .map((text) => [/kind: (\w+)/.exec(text)?.[1], text]),
  )('%s is upgraded the same way as JSON, in a List and with CRLF, and keeps its comments', (_, text) => {
    const { value, text: after, problems } = runUpgradeOnText(text, { to: 38 });
    expect([value.apiVersion.includes('beta'), problems]).toEqual([false, []]);
    for (const comment of text.match(/# .*/g) ?? []) expect(after).toContain(comment);
    expect(runUpgradeOnText(text.replaceAll('\n', '\r\n'), { to: 38 }).text).toBe(after.replaceAll('\n', '\r\n'));
    const commented = JSON.stringify(parse(text), null, 2).replace(/\n/g, (_, at) => ` # c${at}.\n`);
    const flow = runUpgradeOnText(commented, { to: 38 });
    const listComments = (source: string) => new Set(source.match(/# c\d+\./g));
    expect([flow.value, listComments(flow.text)]).toEqual([value, listComments(commented)]);
    for (const indent of [0, 2]) {
      const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(text)] }, null, indent);
      expect(JSON.parse(runUpgradeOnText(list, { to: 38 }).text).items).toEqual([value]);
    }
  });

  test('for a List, whose items keep their lines and comments', () => {
    const item = (text: string) => text.trimEnd().replace(/^/gm, '  ').replace(' ', '-');
    const list = (...texts: string[]) => `apiVersion: v1\nitems:\n${texts.map(item).join('\n')} # last\nkind: List\n`;
    const { text, findings } = runUpgradeOnText(
      list(INGRESS, object('policy/v1beta1', 'PodSecurityPolicy', ''), INGRESS),
    );
    expect(text).toBe(list(runUpgradeOnText(INGRESS).text, runUpgradeOnText(INGRESS).text));
    expect(findings.filter((finding) => finding.object === 'Ingress/web').map(({ line }) => line)).toEqual([3, 20]);
  });

  const job = JSON.stringify({ apiVersion: 'batch/v1beta1', kind: 'CronJob', metadata: { name: '}"{' } });
  test.each([
    ['a bare list', `[${job}, ${job}]`],
    ['JSON objects that follow each other', `${job}\n${job}${job}\n`],
    ['an item that inherits its version', `kind: List\nitems:\n- &first ${job}\n- <<: *first\n  metadata: {name: b}\n`],
  ])('for %s', (_, text) => {
    expect(runUpgradeOnText(text)).toMatchObject({ text: text.replaceAll('v1beta1', 'v1'), problems: [] });
  });

  test.each([
    'name: a\non: push\nmode: 0644\n',
    object('apps/v1', 'Deployment', `spec:\n  selector: {matchLabels: {app: web}}\n${POD_TEMPLATE_YAML}`),
    '',
    '# only\n---\n',
  ])('and changes nothing in %j', (text) => {
    expect(runUpgradeOnText(text)).toMatchObject({ text, findings: [] });
  });
});

describe('versions', () => {
  const flow = object(
    'flowcontrol.apiserver.k8s.io/v1beta1',
    'PriorityLevelConfiguration',
    'spec:\n  limited:\n    assuredConcurrencyShares: 0\n',
  );

  test('nothing moves to an API that the target lacks, or before the old API is removed', () => {
    expect(runUpgradeOnText(INGRESS, { to: 21 }).text).toBe(INGRESS);
    expect(runUpgradeOnText(flow, { to: 26 }).value).toMatchObject({
      apiVersion: expect.stringContaining('v1beta3'),
      spec: { limited: { nominalConcurrencyShares: 0 } },
    });
    expect(runUpgradeOnText(flow, { to: 29 }).value.spec.limited).toEqual({ nominalConcurrencyShares: 30 });
    expect(runUpgradeOnText(object('extensions/v1beta1', 'PodSecurityPolicy', ''), { to: 16 }).value.apiVersion).toBe(
      'policy/v1beta1',
    );
  });

  test('--from makes the changes that the old cluster accepts, and names the version that the others need', () => {
    const { values, problems } = runUpgradeOnText(`${deployment()}---\n${INGRESS}---\n${OLD_OBJECTS[23][0]}`, {
      from: 18,
      to: 25,
    });
    expect(values.map(({ apiVersion }) => apiVersion)).toEqual([
      'apps/v1',
      'extensions/v1beta1',
      'autoscaling/v2beta2',
    ]);
    expect(problems).toMatchObject([
      { id: 'change-deferred', object: 'Ingress/web', message: expect.stringContaining('1.19') },
    ]);
  });
});

describe('CRDs', () => {
  test('get a structural schema that keeps unknown fields and comments', () => {
    const { value, text } = runUpgradeOnText(
      crd(`  validation:
    openAPIV3Schema:
      properties:
        metadata: { description: x }
        spec:
          # the cup
          properties:
            port: { anyOf: [{ type: string }, { type: integer }] }
            tags: { type: array }
            free: { description: anything }
            sizes: { additionalProperties: { type: integer } }
`),
    );
    const preserve = { 'x-kubernetes-preserve-unknown-fields': true };
    const properties = {
      port: { 'x-kubernetes-int-or-string': true },
      tags: { type: 'array', items: preserve },
      free: { description: 'anything', ...preserve },
      sizes: { type: 'object', additionalProperties: { type: 'integer' } },
    };
    const openAPIV3Schema = {
      type: 'object',
      ...preserve,
      properties: { metadata: { type: 'object' }, spec: { type: 'object', ...preserve, properties } },
    };
    expect(value.spec).toEqual({
      group: 'example.com',
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    });
    expect(text).toMatch(/# first[\s\S]*# the cup/);
  });

  test("in Kubernetes's own groups are marked unapproved", () => {
    expect(runUpgradeOnText(crd('', 'metrics.k8s.io')).value.metadata.annotations).toEqual({
      'api-approved.kubernetes.io': 'unapproved',
    });
  });
});

describe('references and outdated fields', () => {
  test("an autoscaler's scale target is updated", () => {
    const text = object(
      'autoscaling/v1',
      'HorizontalPodAutoscaler',
      'spec:\n  scaleTargetRef: { apiVersion: extensions/v1beta1, kind: Deployment }\n',
    );
    expect(runUpgradeOnText(text).value.spec.scaleTargetRef.apiVersion).toBe('apps/v1');
  });

  test('a role gets the new groups, without gaining a permission', () => {
    const rules = (resources: string, target = {}) =>
      runUpgradeOnText(role(`  - { apiGroups: [extensions], resources: [${resources}], verbs: [get] }\n`), target).value
        .rules;
    expect(rules('deployments/scale, ingresses')[0].apiGroups).toEqual(['apps', 'networking.k8s.io']);
    expect(rules('ingresses', { from: 19, to: 22 })[0].apiGroups).toEqual(['extensions', 'networking.k8s.io']);
    expect(rules('"*"').slice(1)).toEqual([
      { apiGroups: ['apps'], resources: ['daemonsets', 'deployments', 'replicasets'], verbs: ['get'] },
      { apiGroups: ['networking.k8s.io'], resources: ['networkpolicies', 'ingresses'], verbs: ['get'] },
    ]);
  });

  test('annotations become fields', () => {
    const annotations = `  annotations:
    scheduler.alpha.kubernetes.io/critical-pod: ""
    seccomp.security.alpha.kubernetes.io/pod: docker/default
    container.apparmor.security.beta.kubernetes.io/main: localhost/strict
    security.alpha.kubernetes.io/sysctls: kernel.shm_rmid_forced=1
`;
    expect(runUpgradeOnText(pod(annotations)).value).toMatchObject({
      metadata: expect.not.objectContaining({ annotations: expect.anything() }),
      spec: {
        priorityClassName: 'system-cluster-critical',
        securityContext: {
          seccompProfile: { type: 'RuntimeDefault' },
          sysctls: [{ name: 'kernel.shm_rmid_forced', value: '1' }],
        },
        containers: [{ securityContext: { appArmorProfile: { type: 'Localhost', localhostProfile: 'strict' } } }],
      },
    });
    expect(runUpgradeOnText(pod(annotations), { to: 29 }).text).toContain('container.apparmor');
  });

  test('node labels are renamed, and a master toleration gets a control-plane one', () => {
    const spec = `  nodeSelector: { beta.kubernetes.io/os: linux }
  topologySpreadConstraints: [{ topologyKey: failure-domain.beta.kubernetes.io/zone }]
  tolerations:
    - key: node-role.kubernetes.io/master
      effect: NoSchedule
`;
    expect(runUpgradeOnText(pod('', spec)).value.spec).toMatchObject({
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      topologySpreadConstraints: [{ topologyKey: 'topology.kubernetes.io/zone' }],
      tolerations: ['master', 'control-plane'].map((name) => ({
        key: `node-role.kubernetes.io/${name}`,
        effect: 'NoSchedule',
      })),
    });
  });

  test('a string that reads as a boolean or a number is quoted as it is written', () => {
    const { text } = runUpgradeOnText(
      pod(
        '  labels: { a: no, b: 1.20, c: 12:30 }\n',
        '      env: [{ name: A, value: 0644 }]\n  terminationGracePeriodSeconds: 010\n',
      ),
    );
    expect(text).toMatch(/a: "no", b: "1.20", c: 12:30[\s\S]*value: "0644"[\s\S]*Seconds: 010/);
  });

  test.each([
    ['apps/v1', 'StatefulSet', 'spec: { volumeClaimTemplates: [{ metadata: { labels: { a: @1@ } } }] }'],
    [
      'batch/v1',
      'CronJob',
      'spec: { jobTemplate: { metadata: { annotations: { a/b: @no@ } }, spec: { parallelism: 1 } } }',
    ],
    [
      'networking.k8s.io/v1',
      'NetworkPolicy',
      'spec: { ingress: [{ from: [{ podSelector: { matchLabels: { a: @1@ } } }] }] }',
    ],
    [
      'admissionregistration.k8s.io/v1',
      'ValidatingAdmissionPolicyBinding',
      'spec: { matchResources: { objectSelector: { matchExpressions: [{ values: [@0@, a] }] } } }',
    ],
    ['v1', 'Pod', 'spec:\n  containers:\n  - args:\n    - @80@\n    env:\n    - value:\n        @true@'],
    ['v1', 'Service', 'spec: { selector: { @on@: @yes@, @1.10@: a } }'],
    ['v1', 'ConfigMap', 'data: { 9000: a, true: b }'],
    ['example.com/v1', 'Widget', 'spec: { matchLabels: { a: 1 } }'],
    ['apps/v1', 'ControllerRevision', 'data: { metadata: { labels: { a: 1 } } }'],
  ])('in %s %s, only the marked values are quoted: %j', (apiVersion, kind, body) => {
    const text = object(apiVersion, kind, body);
    expect(runUpgradeOnText(text.replaceAll('@', '')).text).toBe(text.replaceAll('@', '"'));
  });

  test('a label key is the same in the template and in the new selector', () => {
    expect(runUpgradeOnText(deployment().replace('app: web', 'on: web')).text.match(/"on": web/g)).toHaveLength(2);
  });

  test("a Service's annotation becomes its field", () => {
    const annotated = (value: string) =>
      `  annotations:\n    service.alpha.kubernetes.io/tolerate-unready-endpoints: ${value}\nspec:\n  clusterIP: None\n`;
    const after = (value: string) => runUpgradeOnText(object('v1', 'Service', annotated(value))).text;
    expect(after('"true"')).toBe(
      object('v1', 'Service', 'spec:\n  clusterIP: None\n  publishNotReadyAddresses: true\n'),
    );
    expect(after('"false"')).toBe(object('v1', 'Service', 'spec:\n  clusterIP: None\n'));
  });

  test("a targetValue of 0 next to an object metric's averageValue is removed", () => {
    const metrics = 'spec:\n  metrics: [{ object: { metricName: a, targetValue: 0, averageValue: 5 } }]\n';
    const { value } = runUpgradeOnText(object('autoscaling/v2beta1', 'HorizontalPodAutoscaler', metrics));
    expect(value.spec.metrics[0].object.target).toEqual({ type: 'AverageValue', averageValue: 5 });
  });

  test('an empty selector, which matched no pod, does not start to match every pod', () => {
    expect(
      runUpgradeOnText(object('policy/v1beta1', 'PodDisruptionBudget', 'spec:\n  minAvailable: 1\n  selector: {}\n'))
        .value.spec,
    ).toEqual({ minAvailable: 1 });
  });
});

describe('a problem that needs a manual edit is a finding with its line', () => {
  const hook = OLD_OBJECTS[20][1].replace('None', 'Unknown');

  test.each([
    ['webhook-side-effects', hook, 7],
    ['schema-not-structural', crd('  validation:\n    openAPIV3Schema:\n      oneOf: [{ type: object }]\n'), 10],
    ['signer-missing', object('certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 'spec:\n  request: x\n'), 5],
    ['selector-missing', object('extensions/v1beta1', 'DaemonSet', 'spec:\n  template: {}\n'), 5],
    ['removed-api-version', object('extensions/v1beta1', 'ThirdPartyResource', ''), 1],
    ['template-outdated', '{{- if .Values.on }}\napiVersion: batch/v1beta1\nkind: CronJob\n{{- end }}\n', 2],
    [
      'embedded-manifest-outdated',
      object('v1', 'ConfigMap', 'data:\n  a.yaml: |\n    apiVersion: batch/v1beta1\n    kind: CronJob\n'),
      7,
    ],
    ['annotation-outdated', pod("  annotations:\n    pod.beta.kubernetes.io/init-containers: '[]'\n"), 6],
    ['image-too-old', pod('', '      image: quay.io/calico/node:v3.20.1\n'), 8],
    ['remote-manifest', 'nodes: []\naddons_include:\n  - https://example.invalid/a.yaml\n', 3],
    ['invalid-yaml', 'apiVersion: v1\n  kind: [\n', 2],
  ])('%s', (id, text, line) => {
    expect(runUpgradeOnText(text).problems[0]).toMatchObject({ id, file: 'a.yaml', line });
  });

  test('side effects are never guessed, and with --from the object is left unchanged', () => {
    expect(runUpgradeOnText(hook).text).toContain('sideEffects: Unknown');
    expect(runUpgradeOnText(hook, { from: 21, to: 22 }).text).toBe(hook);
  });
});

describe('anchors', () => {
  test('are kept, and a shared backend is converted once', () => {
    const paths =
      '          - { path: /a, backend: &web { serviceName: web, servicePort: 80 } }\n          - { path: /b, backend: *web }\n';
    const { text, value } = runUpgradeOnText(
      object('extensions/v1beta1', 'Ingress', `spec:\n  rules:\n    - http:\n        paths:\n${paths}`),
    );
    expect(text).toMatch(/&web [\s\S]*\*web/);
    expect(value.spec.rules[0].http.paths[1]).toEqual({
      path: '/b',
      pathType: 'ImplementationSpecific',
      backend: { service: { name: 'web', port: { number: 80 } } },
    });
  });

  test('a change that must not apply to an alias is refused', () => {
    const text = pod('  labels: &same { beta.kubernetes.io/os: linux }\n', '  nodeSelector: *same\n');
    expect(runUpgradeOnText(text)).toMatchObject({ text, problems: [{ id: 'anchor-shared', line: 9 }] });
  });
});
