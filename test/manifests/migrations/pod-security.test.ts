import { describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { ManifestFile } from '../../../src/manifests/edit/manifest-file.ts';
import { Upgrade, type UpgradeTarget } from '../../../src/manifests/migrations/migration.ts';
import { migratePodSecurityPolicies } from '../../../src/manifests/migrations/pod-security/index.ts';
import { labelNamespaces } from '../../../src/manifests/migrations/pod-security/labels.ts';
import { read } from '../../support/folders.ts';
import { getSharedPath } from '../../support/shared-data.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const USE = { apiGroups: ['policy'], resources: ['podsecuritypolicies'], verbs: ['use'] };
const label = (mode: string) => `pod-security.kubernetes.io/${mode}`;
const labelled = (level: string, ...modes: string[]) => Object.fromEntries(modes.map((mode) => [label(mode), level]));
const yaml = (objects: object[]) => objects.map((o) => stringify(o, { aliasDuplicateObjects: false })).join('---\n');

const namespace = (labels?: object, name = 'shop') => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels },
});
const policy = (spec: object, name = 'tight', annotations?: object) => ({
  apiVersion: 'policy/v1beta1',
  kind: 'PodSecurityPolicy',
  metadata: { name, annotations },
  spec,
});
const role = (...rules: object[]) => ({ apiVersion: RBAC, kind: 'ClusterRole', metadata: { name: 'use' }, rules });
const binding = (subject: object = { kind: 'ServiceAccount', name: 'default' }, namespaceName = 'shop') => ({
  apiVersion: RBAC,
  kind: 'RoleBinding',
  metadata: { name: 'use', namespace: namespaceName },
  roleRef: { kind: 'ClusterRole', name: 'use' },
  subjects: [subject],
});
const app = (spec: object = {}, namespaceName = 'shop') => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: namespaceName },
  spec: { template: { spec: { containers: [{ name: 'web', image: 'web' }], ...spec } } },
});

const SECCOMP = {
  'seccomp.security.alpha.kubernetes.io/defaultProfileName': 'runtime/default',
  'seccomp.security.alpha.kubernetes.io/allowedProfileNames': 'runtime/default',
};
const TIGHT = policy(
  { runAsUser: { rule: 'MustRunAsNonRoot' }, allowPrivilegeEscalation: false, requiredDropCapabilities: ['ALL'] },
  'tight',
  SECCOMP,
);
const SHOP = [namespace(), TIGHT, role(USE), binding(), app()];

function migrateOnce(text: string, target: Partial<UpgradeTarget>, patches: object[]) {
  const [file, patch] = [text, yaml(patches)].map(
    (content, index) => new ManifestFile({ path: `${index}.yaml`, text: content }),
  );
  if (!file || !patch) throw new Error('two files were made');
  const upgrade = new Upgrade([file, patch], { to: 34, from: target.to ?? 34, enforce: false, ...target });
  for (const object of patch.objects) upgrade.partial.add(object);
  migratePodSecurityPolicies(upgrade);
  labelNamespaces(upgrade);
  return { text: file.render(), findings: upgrade.findings };
}

/** Migrates the input, and also checks that a second run changes nothing. */
function migrated(input: string | object[], target: Partial<UpgradeTarget> = {}, patches: object[] = []) {
  const before = typeof input === 'string' ? input : yaml(input);
  const { text, findings } = migrateOnce(before, target, patches);
  expect(migrateOnce(text, target, patches).text).toBe(text);
  const objects = parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
  const findKind = (kind: string) => objects.find((object) => object.kind === kind);
  return {
    text,
    findings,
    of: findKind,
    isSame: text === before,
    kinds: objects.map(({ kind }) => kind),
    warnings: findings.filter(({ severity }) => severity === 'warning').map(({ id }) => id),
    labels: findKind('Namespace')?.metadata.labels,
    template: (findKind('Deployment') ?? findKind('DaemonSet'))?.spec.template,
  };
}

describe('policies and grants', () => {
  test('are removed, with the role and binding that had no other purpose', () => {
    expect(migrated(SHOP)).toMatchObject({ kinds: ['Namespace', 'Deployment'], warnings: ['psp-enforcement-lost'] });
  });

  test('leave other resources, other verbs and wildcards alone', () => {
    const others = [
      { ...USE, verbs: ['list'] },
      { apiGroups: ['*'], resources: ['*'], verbs: ['*'] },
    ];
    const mixed = { ...USE, resources: ['podsecuritypolicies', 'poddisruptionbudgets'] };
    const { of: findKind, kinds } = migrated([TIGHT, role(USE, mixed, ...others), binding()]);
    expect(findKind('ClusterRole').rules).toEqual([{ ...USE, resources: ['poddisruptionbudgets'] }, ...others]);
    expect(kinds).toContain('RoleBinding');
  });

  test('are kept for a target that still has PodSecurityPolicy', () => {
    expect(migrated(SHOP, { to: 24 })).toMatchObject({ isSame: true, findings: [] });
  });

  test('are kept while the cluster still enforces them, but labels are added', () => {
    const { kinds, warnings, labels } = migrated(SHOP, { from: 24 });
    expect(kinds).toEqual(SHOP.map(({ kind }) => kind));
    expect(warnings).toEqual(['change-deferred', 'change-deferred']);
    expect(labels).toEqual(labelled('restricted', 'audit', 'warn'));
  });

  test('a grant without its policy is only reported', () => {
    expect(migrated([namespace(), role(USE), app()])).toMatchObject({ isSame: true, warnings: ['psp-grant-left'] });
  });

  test('a patch to a removed object is an error', () => {
    const errors = migrated(SHOP, {}, [role()]).findings.filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject([{ id: 'patch-without-target', file: '1.yaml', object: 'ClusterRole/use' }]);
  });
});

describe("a policy's defaults", () => {
  test.each([
    { kind: 'ServiceAccount', name: 'default', namespace: 'shop' },
    { kind: 'Group', name: 'system:serviceaccounts:shop' },
    { kind: 'User', name: 'system:serviceaccount:shop:default' },
  ])('are written into a workload that is bound as a $kind', (subject) => {
    const { spec } = migrated([TIGHT, role(USE), binding(subject), app()]).template;
    expect(spec.securityContext).toEqual({ seccompProfile: { type: 'RuntimeDefault' } });
    expect(spec.containers[0].securityContext).toEqual({
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
    });
  });

  test.each([
    ['another account', [role(USE), binding({ kind: 'ServiceAccount', name: 'other' })]],
    ['a binding in another namespace', [role(USE), binding({ kind: 'Group', name: 'system:authenticated' }, 'other')]],
    ['a policy that takes the pod as it is', [role(USE), binding(), policy({}, 'wide')]],
  ])('are not written given %s', (_, objects) => {
    expect(migrated([TIGHT, ...objects, app()]).of('Deployment')).toEqual(app());
  });

  test('come from the first policy by name that admits the pod', () => {
    const group = (min: number) => ({ fsGroup: { rule: 'MustRunAs', ranges: [{ min, max: 9 }] } });
    const policies = [policy(group(1), 'a'), ...[3, 2].map((id) => policy({ ...group(id), hostPID: true }, `b${id}`))];
    const { spec } = migrated([...policies, role(USE), binding(), app({ hostPID: true })]).template;
    expect(spec.securityContext).toEqual({ fsGroup: 2 });
  });

  test.each([
    ['a policy elsewhere', role({ ...USE, resourceNames: ['tight', 'absent'] }), app(), []],
    ['a pod that the policy refuses', role(USE), app({ hostPID: true }), []],
    ['a patch', role(USE), app(), [app({ securityContext: { runAsUser: 7 } })]],
  ])('are only reported if %s makes them uncertain', (_, granted, workload, patches) => {
    const { of: findKind, warnings } = migrated([TIGHT, granted, binding(), workload], {}, patches);
    expect(findKind('Deployment')).toEqual(workload);
    expect(warnings).toContain('psp-default-not-written');
  });

  test('an AppArmor profile is written in the form that the cluster supports', () => {
    const appArmorPolicy = policy({}, 'own', {
      'apparmor.security.beta.kubernetes.io/defaultProfileName': 'localhost/web',
    });
    const input = [appArmorPolicy, role(USE), binding(), app()];
    expect(migrated(input, { to: 29 }).template.metadata.annotations).toEqual({
      'container.apparmor.security.beta.kubernetes.io/web': 'localhost/web',
    });
    expect(migrated(input).template.spec.containers[0].securityContext).toEqual({
      appArmorProfile: { type: 'Localhost', localhostProfile: 'web' },
    });
  });
});

describe('a namespace', () => {
  test('is enforced only on request', () => {
    expect(migrated(SHOP).labels).toEqual(labelled('restricted', 'audit', 'warn'));
    expect(migrated(SHOP, { enforce: true }).labels).toEqual(labelled('restricted', 'enforce', 'audit', 'warn'));
  });

  test('is left alone with no policy and workloads that pass baseline', () => {
    expect(migrated([namespace(), app()], { enforce: true })).toMatchObject({ isSame: true, findings: [] });
  });

  test('keeps its own labels, and the pods that they refuse are reported', () => {
    const existing = labelled('baseline', 'enforce');
    const { labels, warnings } = migrated([namespace(existing), TIGHT, app({ hostPID: true })], { enforce: true });
    expect(labels).toEqual(existing);
    expect(warnings).toContain('podsecurity-violation');
  });

  test('is never tightened if it is kube-system, or if the files show none of its workloads', () => {
    const system = [namespace(undefined, 'kube-system'), TIGHT, app({}, 'kube-system')];
    expect(migrated(system, { enforce: true }).labels).toBeUndefined();
    const empty = migrated([namespace(), TIGHT], { enforce: true });
    expect([empty.labels, empty.warnings.at(-1)]).toEqual([undefined, 'namespace-not-labelled']);
  });

  test('is checked by what a patch sets, not by what it lacks', () => {
    expect(migrated(SHOP, {}, [app()]).labels[label('warn')]).toBe('restricted');
    expect(migrated(SHOP, { enforce: true }, [app({ hostPID: true })]).labels[label('enforce')]).toBe('privileged');
  });

  test("keeps OpenShift's controller from overwriting its labels", () => {
    const { labels } = migrated([namespace({ 'openshift.io/run-level': '1' }), app({ hostPID: true })], {
      enforce: true,
    });
    expect(labels['security.openshift.io/scc.podSecurityLabelSync']).toBe('false');
  });
});

test('the old flannel loses its policy, keeps what that added, and can run without AppArmor', (context) => {
  const { kinds, text, template, findings } = migrated(
    read(getSharedPath(context, 'data/legacy/flannel/kube-flannel.yml')),
  );
  expect(kinds).toEqual(['ClusterRole', 'ClusterRoleBinding', 'ServiceAccount', 'ConfigMap', 'DaemonSet']);
  expect(text).not.toMatch(/podsecuritypolic|apparmor/i);
  expect(template.spec.securityContext).toEqual({ seccompProfile: { type: 'RuntimeDefault' } });
  expect(template.spec.initContainers[0].securityContext).toEqual({ allowPrivilegeEscalation: false });
  expect(findings.find(({ id }) => id === 'namespace-not-labelled')?.fix).toContain(`${label('enforce')}=privileged`);
});

test('an infrastructure namespace becomes privileged on request, with no policy in the input', (context) => {
  const { labels, text } = migrated(read(getSharedPath(context, 'cases/infra-namespace.yaml')), { enforce: true });
  expect(labels).toEqual({
    ...labelled('privileged', 'enforce', 'audit', 'warn'),
    'security.openshift.io/scc.podSecurityLabelSync': 'false',
  });
  expect(text).toContain('# read as a boolean');
});
