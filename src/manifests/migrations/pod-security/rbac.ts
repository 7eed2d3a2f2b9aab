import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import type { Upgrade } from '../migration.ts';
import { getEffectiveNamespace, listCompleteObjects } from './objects.ts';

export const PSP_RESOURCE = 'podsecuritypolicies';

/** A binding that lets its subjects use some policies. */
export interface PolicyGrant {
  /** `undefined` if the grant applies to all namespaces. */
  namespace: string | undefined;
  subjects: ObjectField[];
  policies: string[];
}

export function grantsUse(rule: ObjectField): boolean {
  const has = (key: string, ...names: string[]): boolean =>
    rule
      .at(key)
      .texts()
      .some((text) => text === '*' || names.includes(text));
  return has('apiGroups', 'policy', 'extensions') && has('resources', PSP_RESOURCE) && has('verbs', 'use');
}

export function refersTo(upgrade: Upgrade, binding: KubeObject, role: KubeObject): boolean {
  const reference = binding.root.at('roleRef');
  if (reference.at('name').text !== role.name || reference.at('kind').text !== role.kind) return false;
  return (
    role.kind === 'ClusterRole' || getEffectiveNamespace(upgrade, binding) === getEffectiveNamespace(upgrade, role)
  );
}

/** Lists the bindings that grant the use of a policy. A rule that names no policy grants `allPolicies`. */
export function listPolicyGrants(upgrade: Upgrade, allPolicies: string[]): PolicyGrant[] {
  const listGrantedNames = (rule: ObjectField): string[] => {
    const names = rule.at('resourceNames').texts();
    return names.length > 0 ? names : allPolicies;
  };
  const roles = listCompleteObjects(upgrade, 'Role', 'ClusterRole')
    .map((role) => ({
      role,
      names: new ObjectField(role.root.at('rules').value).items().filter(grantsUse).flatMap(listGrantedNames),
    }))
    .filter(({ names }) => names.length > 0);
  return listCompleteObjects(upgrade, 'RoleBinding', 'ClusterRoleBinding')
    .map((binding) => ({
      namespace: binding.kind === 'RoleBinding' ? getEffectiveNamespace(upgrade, binding) : undefined,
      subjects: new ObjectField(binding.root.at('subjects').value).items(),
      policies:
        binding.root.at('roleRef', 'name').text === 'cluster-admin'
          ? allPolicies
          : roles.filter(({ role }) => refersTo(upgrade, binding, role)).flatMap(({ names }) => names),
    }))
    .filter(({ policies }) => policies.length > 0);
}

/** Lists the policies that a workload may use, sorted by name, which is the order in which admission tries them. */
export function listUsablePolicies(
  upgrade: Upgrade,
  grants: readonly PolicyGrant[],
  object: KubeObject,
  spec: ObjectField,
): string[] {
  const namespace = getEffectiveNamespace(upgrade, object);
  const account = spec.at('serviceAccountName').text || spec.at('serviceAccount').text || 'default';
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  const isAccount = (subject: ObjectField, grant: PolicyGrant): boolean => {
    const [kind, name] = [subject.at('kind').text, subject.at('name').text];
    if (kind === 'Group') return groups.includes(name);
    if (kind === 'User') return name === `system:serviceaccount:${namespace}:${account}`;
    // kustomize moves a subject to the new namespace with its service account, so the original namespace counts too.
    const subjectNamespace = subject.at('namespace').text || grant.namespace || namespace;
    return name === account && [namespace, object.namespace ?? 'default'].includes(subjectNamespace);
  };
  const names = grants
    .filter((grant) => (grant.namespace ?? namespace) === namespace)
    .filter((grant) => grant.subjects.some((subject) => isAccount(subject, grant)))
    .flatMap(({ policies }) => policies);
  return [...new Set(names)].sort();
}
