import type { KubeObject } from '../../edit/manifest-file.ts';
import { Field } from '../../pod-security/field.ts';
import type { Upgrade } from '../migration.ts';
import { namespaceOf, wholeObjectsOf } from './scope.ts';

export const PSP_RESOURCE = 'podsecuritypolicies';

/** A binding that lets its subjects use some policies. */
export interface Grant {
  /** `undefined` if the grant applies to all namespaces. */
  namespace: string | undefined;
  subjects: Field[];
  policies: string[];
}

export function grantsUse(rule: Field): boolean {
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
  return role.kind === 'ClusterRole' || namespaceOf(upgrade, binding) === namespaceOf(upgrade, role);
}

/** Lists the bindings that grant the use of a policy. A rule that names no policy grants `allPolicies`. */
export function grantsIn(upgrade: Upgrade, allPolicies: string[]): Grant[] {
  const listGrantedNames = (rule: Field): string[] => {
    const names = rule.at('resourceNames').texts();
    return names.length > 0 ? names : allPolicies;
  };
  const roles = wholeObjectsOf(upgrade, 'Role', 'ClusterRole')
    .map((role) => ({
      role,
      names: new Field(role.root.at('rules').value).items().filter(grantsUse).flatMap(listGrantedNames),
    }))
    .filter(({ names }) => names.length > 0);
  return wholeObjectsOf(upgrade, 'RoleBinding', 'ClusterRoleBinding')
    .map((binding) => ({
      namespace: binding.kind === 'RoleBinding' ? namespaceOf(upgrade, binding) : undefined,
      subjects: new Field(binding.root.at('subjects').value).items(),
      policies:
        binding.root.at('roleRef', 'name').text === 'cluster-admin'
          ? allPolicies
          : roles.filter(({ role }) => refersTo(upgrade, binding, role)).flatMap(({ names }) => names),
    }))
    .filter(({ policies }) => policies.length > 0);
}

/** Lists the policies that a workload may use, sorted by name, which is the order in which admission tries them. */
export function policiesFor(upgrade: Upgrade, grants: readonly Grant[], object: KubeObject, spec: Field): string[] {
  const namespace = namespaceOf(upgrade, object);
  const account = spec.at('serviceAccountName').text || spec.at('serviceAccount').text || 'default';
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  const isAccount = (subject: Field, grant: Grant): boolean => {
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
