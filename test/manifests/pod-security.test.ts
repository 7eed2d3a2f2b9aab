import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type KubeObject, ManifestFile } from '../../src/manifests/edit/manifest-file.ts';
import { auditWorkloads } from '../../src/manifests/pod-security/audit.ts';
import { findViolations } from '../../src/manifests/pod-security/violations.ts';
import { toWorkload } from '../../src/manifests/pod-security/workload.ts';
import type { PodSecurityLevel } from '../../src/model/spec.ts';
import { readSharedRecords } from '../support/shared-data.ts';

const parseObjects = (text: string) => new ManifestFile({ path: 'app.yaml', text }).objects;
const auditObjects = (objects: KubeObject[], level: PodSecurityLevel, minor: number | undefined) =>
  auditWorkloads(
    objects.flatMap((object) => toWorkload(object) ?? []),
    level,
    minor,
  );
const reasons = (spec: object, level: PodSecurityLevel, minor?: number) =>
  findViolations({ spec }, level, minor).map(({ reason }) => reason);

const CRON_JOB = `apiVersion: batch/v1
kind: CronJob
metadata: { name: sweep, namespace: ops }
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sweep
              image: sweep
              securityContext:
                privileged: yes
`;

test("agrees with every result in Kubernetes's own fixtures", (context) => {
  type Fixture = { name: string; pod: object; pass: string[]; fail: string[] };
  const fixtures = readSharedRecords<Fixture>(context, 'data/pod-security.jsonl');
  const wrong = fixtures.flatMap(({ name, pod, pass, fail }) => {
    const objects = parseObjects(JSON.stringify(pod));
    const isRefused = (policy: string) => {
      const [level, minor] = policy.split(':v1.');
      return auditObjects(objects, level as PodSecurityLevel, Number(minor)).length > 0;
    };
    return [...pass.filter(isRefused), ...fail.filter((policy) => !isRefused(policy))].map((at) => `${name} ${at}`);
  });
  expect(fixtures).not.toEqual([]);
  expect(wrong).toEqual([]);
});

test("a violation has the API server's wording and the line to change", () => {
  expect(auditObjects(parseObjects(CRON_JOB), 'baseline', 30)).toMatchObject([
    {
      id: 'podsecurity-violation',
      severity: 'error',
      message:
        'CronJob/sweep violates PodSecurity "baseline:v1.30": privileged (container "sweep" must not set securityContext.privileged=true).',
      file: 'app.yaml',
      line: 13,
      object: 'CronJob/sweep',
      namespace: 'ops',
    },
  ]);
});

test('the privileged level rejects nothing', () => {
  expect(auditObjects(parseObjects(CRON_JOB), 'privileged', undefined)).toEqual([]);
});

test("a custom kind's pod template is checked", () => {
  const rollout = `apiVersion: argoproj.io/v1alpha1
kind: Rollout
spec: { template: { spec: { hostPID: true, containers: [{ name: a, image: a }] } } }`;
  expect(auditObjects(parseObjects(rollout), 'baseline', undefined)).toHaveLength(1);
});

test("the server's defaults count: host ports on the host's network, and emptyDir for a bare volume", () => {
  const containers = [{ name: 'a', ports: [{ containerPort: 80 }] }];
  expect(reasons({ hostNetwork: true, containers }, 'baseline')).toEqual(['host namespaces', 'hostPort']);
  expect(reasons({ volumes: [{ name: 'a' }, { name: 'b', emptyDir: null }] }, 'restricted')).toEqual([]);
});

test('the latest policy allows the newest sysctls, and no unknown one', () => {
  const withSysctl = (name: string) => ({ securityContext: { sysctls: [{ name }] } });
  expect(reasons(withSysctl('net.ipv4.tcp_notsent_lowat'), 'baseline')).toEqual([]);
  expect(reasons(withSysctl('net.ipv4.tcp_notsent_lowat'), 'baseline', 36)).toEqual(['forbidden sysctls']);
  expect(reasons(withSysctl('kernel.msgmax'), 'baseline')).toEqual(['forbidden sysctls']);
});

test('a pod of any shape can be checked', () => {
  const keys = fc.constantFrom(
    ...['containers', 'securityContext', 'volumes', 'ports', 'capabilities', 'add', 'drop', 'name', 'annotations'],
    ...['sysctls', 'seccompProfile', 'appArmorProfile', 'seLinuxOptions', 'lifecycle', 'hostNetwork', '__proto__'],
  );
  const { junk } = fc.letrec((tie) => ({
    junk: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, true, 0, 'x'),
      fc.array(tie('junk'), { maxLength: 2 }),
      fc.dictionary(keys, tie('junk'), { maxKeys: 6 }),
    ),
  }));
  const property = fc.property(junk, junk, (metadata, spec) => {
    const objects = parseObjects(JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata, spec }));
    for (const { message } of auditObjects(objects, 'restricted', undefined))
      expect(message).not.toMatch(/undefined|\[object/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
