import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { ManifestFile } from '../../src/manifests/edit/manifest-file.ts';
import { Upgrade } from '../../src/manifests/migrations/migration.ts';
import { migratePodSecurityPolicies } from '../../src/manifests/migrations/pod-security/index.ts';
import { findViolations, formatViolations } from '../../src/manifests/pod-security/violations.ts';
import type { PodSecurityLevel } from '../../src/model/spec.ts';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';

const NO_ACCOUNTS = '--disable-admission-plugins=ServiceAccount';
const DRY_RUN = ['create', '--dry-run=server', '--validate=false', '-f', '-'];
const toList = (items: object[]) => ({ apiVersion: 'v1', kind: 'List', items });

/** Generates the first value most of the time, so that a fair share of the pods pass. */
function mostly<T>(usual: T, ...others: unknown[]) {
  return fc.oneof({ arbitrary: fc.constant(usual), weight: 14 }, fc.constantFrom(...others));
}
const rarely = (...values: unknown[]) => mostly(undefined, ...values);

const PROFILES = [{ type: 'Unconfined' }, { type: 'RuntimeDefault' }, { type: 'Localhost', localhostProfile: 'own' }];
const shared = {
  runAsUser: rarely(0, 1000),
  appArmorProfile: rarely(...PROFILES),
  seLinuxOptions: rarely({ type: 'spc_t' }, { type: 'container_engine_t' }, { user: 'u', role: 'r' }, { level: 's0' }),
};
const container = (name: string, port: number) =>
  fc.record({
    name: fc.constant(name),
    image: fc.constant('pause'),
    ports: rarely([{ containerPort: port }], [{ containerPort: port, hostPort: port }]),
    livenessProbe:
      name === 'init'
        ? fc.constant(undefined)
        : rarely({ tcpSocket: { port, host: `${name}.test` } }, { httpGet: { port } }),
    securityContext: fc.record({
      ...shared,
      privileged: rarely(true, false),
      allowPrivilegeEscalation: mostly(false, true, undefined),
      capabilities: mostly(
        { drop: ['ALL'] },
        undefined,
        { add: ['SYS_ADMIN', 'NET_RAW', 'CHOWN'] },
        { drop: ['ALL'], add: ['NET_BIND_SERVICE'] },
        { drop: ['all'], add: ['KILL'] },
      ),
      procMount: rarely('Default', 'Unmasked'),
      runAsNonRoot: rarely(true, false),
      seccompProfile: rarely(...PROFILES),
    }),
  });
const sysctls = (...names: string[]) => names.map((name) => ({ name, value: '1' }));
const POD = fc.record({
  annotations: rarely(
    { 'container.apparmor.security.beta.kubernetes.io/web': 'unconfined' },
    { 'container.apparmor.security.beta.kubernetes.io/init': 'localhost/own' },
    { 'seccomp.security.alpha.kubernetes.io/pod': 'unconfined' },
    { 'container.seccomp.security.alpha.kubernetes.io/aid': 'unconfined' },
  ),
  spec: fc.record({
    hostNetwork: rarely(true),
    hostPID: rarely(true, false),
    hostIPC: rarely(true, false),
    hostUsers: rarely(false),
    securityContext: fc.record({
      ...shared,
      runAsNonRoot: mostly(true, false, undefined),
      seccompProfile: mostly({ type: 'RuntimeDefault' }, undefined, ...PROFILES),
      sysctls: rarely(sysctls('net.ipv4.tcp_rmem', 'kernel.msgmax'), sysctls('net.ipv4.tcp_fin_timeout')),
    }),
    volumes: rarely(
      [{ name: 'bare' }],
      [{ name: 'root', hostPath: { path: '/' } }],
      [
        { name: 'share', nfs: { server: 'nfs.test', path: '/' } },
        { name: 'log', hostPath: { path: '/var/log' } },
      ],
    ),
    initContainers: fc.tuple(container('init', 8080)),
    containers: fc.tuple(container('web', 443), container('aid', 90)),
  }),
});

describe('a 1.34 server', () => {
  const server = useComponent('Kubernetes 1.34', () => startControlPlane(34, [NO_ACCOUNTS]));

  test.each<[PodSecurityLevel, number]>([
    ['baseline', 34],
    ['restricted', 34],
    ['baseline', 18],
    ['restricted', 21],
    ['restricted', 30],
  ])('gives random pods the same result, word for word, at %s:v1.%i', async (level, minor) => {
    const namespace = `${level}-${minor}`;
    const labels = {
      'pod-security.kubernetes.io/enforce': level,
      'pod-security.kubernetes.io/enforce-version': `v1.${minor}`,
    };
    await server().create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } });
    const pods = fc.sample(POD, { seed: minor, numRuns: 200, unbiased: true }).map(({ annotations, spec }, index) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `p${index}`, namespace, annotations },
      spec,
    }));
    const { stdout, stderr } = await server().attempt(DRY_RUN, toList(pods));
    const admitted = [...stdout.matchAll(/^pod\/(\w+) created/gm)].map(([, name]) => [name, 'admitted']);
    const refused = [...stderr.matchAll(/pods "(\w+)" is forbidden: (.*)/g)].map(([, name, why]) => [name, why]);
    // The remaining pods are invalid, and never reach admission.
    const serverResults = Object.fromEntries([...admitted, ...refused]);
    const ownResults = pods
      .filter(({ metadata }) => metadata.name in serverResults)
      .map((pod) => {
        const violations = findViolations(pod, level, minor);
        return [pod.metadata.name, violations.length > 0 ? formatViolations(violations, level, minor) : 'admitted'];
      });
    expect(Object.fromEntries(ownResults)).toEqual(serverResults);
    expect(admitted.length).toBeGreaterThan(10);
    expect(refused.length).toBeGreaterThan(50);
  });
});

describe('a 1.20 server with PodSecurityPolicy', () => {
  const flags = [NO_ACCOUNTS, '--enable-admission-plugins=PodSecurityPolicy'];
  const server = useComponent('Kubernetes 1.20', () => startControlPlane(20, flags));
  const mustRunAsFrom = (min: number) => ({ rule: 'MustRunAs', ranges: [{ min, max: 9000 }] });
  const anything = { rule: 'RunAsAny' };

  test.each([
    {
      runAsUser: mustRunAsFrom(10),
      runAsGroup: mustRunAsFrom(20),
      fsGroup: mustRunAsFrom(30),
      supplementalGroups: mustRunAsFrom(40),
      seLinux: { rule: 'MustRunAs', seLinuxOptions: { level: 's0:c1,c2' } },
      defaultAddCapabilities: ['CHOWN', 'KILL'],
      readOnlyRootFilesystem: true,
      defaultAllowPrivilegeEscalation: false,
    },
    {
      runAsUser: { rule: 'MustRunAsNonRoot' },
      fsGroup: { ...mustRunAsFrom(30), rule: 'MayRunAs' },
      supplementalGroups: anything,
      seLinux: anything,
      requiredDropCapabilities: ['NET_RAW'],
      allowPrivilegeEscalation: false,
    },
  ])('adds to a pod what upgrade writes into it (policy %#)', async (rules) => {
    const annotations = {
      'seccomp.security.alpha.kubernetes.io/defaultProfileName': 'runtime/default',
      'seccomp.security.alpha.kubernetes.io/allowedProfileNames': 'runtime/default',
    };
    const metadata = { name: 'only' };
    const policy = {
      apiVersion: 'policy/v1beta1',
      kind: 'PodSecurityPolicy',
      metadata: { ...metadata, annotations },
      spec: rules,
    };
    const binding = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'Group', name: 'system:authenticated' }],
    };
    const securityContext = { runAsUser: 500, capabilities: { drop: ['KILL'] } };
    const containers = [
      { name: 'bare', image: 'pause' },
      { name: 'own', image: 'pause', securityContext },
    ];
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers } };
    const file = new ManifestFile({
      path: 'a.yaml',
      text: [policy, binding, pod].map((o) => stringify(o)).join('---\n'),
    });
    migratePodSecurityPolicies(new Upgrade([file], { to: 25, from: 25, enforce: false }));
    const written = parseAllDocuments(file.render()).at(-1)?.toJS();

    type Spec = { securityContext?: object; containers: { securityContext?: object }[] };
    const contexts = ({ spec }: { spec: Spec }) => [spec, ...spec.containers].map((owner) => owner.securityContext);
    const admitted = async () => contexts(JSON.parse(await server().kubectl([...DRY_RUN, '--output=json'], pod)));
    await server().kubectl(['delete', 'podsecuritypolicies', '--all']);
    await server().create(policy);
    // The admission plugin sees the new policy only after a short delay.
    await expect.poll(admitted, { timeout: 20_000 }).toEqual(contexts(written));
  });
});
