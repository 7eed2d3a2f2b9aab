import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import type { Upgrade } from '../migration.ts';
import { formatDefaultNames, listAllPolicyDefaults } from './defaults.ts';
import { isPatchOf, listBuiltInObjects, listCompleteObjects, PSP_REMOVED_IN } from './objects.ts';
import { grantsUse, PSP_RESOURCE, refersTo } from './rbac.ts';

const REMOVAL_NOTE = `PodSecurityPolicy was removed in Kubernetes 1.${PSP_REMOVED_IN}.`;
const DELETE_LIVE = 'Applying the files does not delete it from a cluster, so use kubectl delete.';

const isPolicyResource = ({ text }: Cursor): boolean => text === PSP_RESOURCE;
const listRuleResources = (rule: Cursor): Cursor[] => rule.at('resources').items();

/**
 * Lists the rules that grant `use` on the resource by name. A rule with `*` also grants much else, so it is ignored.
 */
function listUseRules({ root }: KubeObject): Cursor[] {
  const rules = root.at('rules').items();
  return rules.filter(
    (rule) => listRuleResources(rule).some(isPolicyResource) && grantsUse(new ObjectField(rule.value)),
  );
}

function removePolicy(upgrade: Upgrade, policy: KubeObject): void {
  const { root, name } = policy;
  if (!upgrade.checkAvailable(PSP_REMOVED_IN, policy, root, `Removing PodSecurityPolicy ${name}`)) return;
  policy.isRemoved = true;
  upgrade.reportChange('psp-removed', policy, root, `Removed PodSecurityPolicy ${name}.`, REMOVAL_NOTE);
  const defaults = formatDefaultNames(listAllPolicyDefaults(new ObjectField(root.value)));
  const lost = defaults && ` Pods that these files do not bind to it lose the defaults that it added: ${defaults}.`;
  const fix = upgrade.target.enforce
    ? 'A Pod Security level is coarser than a policy. For finer rules, use a ValidatingAdmissionPolicy.'
    : 'Once the namespaces raise no warnings, upgrade again with --enforce.';
  const message = `The rules of PodSecurityPolicy ${name} are no longer enforced.${lost}`;
  upgrade.report('warning', 'psp-enforcement-lost', policy, root, message, fix);
}

function removeGrants(upgrade: Upgrade, role: KubeObject): void {
  const rules = listUseRules(role);
  const [first] = rules;
  if (
    first === undefined ||
    !upgrade.checkAvailable(PSP_REMOVED_IN, role, first, 'Removing the use of PodSecurityPolicy')
  )
    return;
  const policyOnlyRules = rules.filter((rule) => listRuleResources(rule).every(isPolicyResource));
  const isEmptied = policyOnlyRules.length === role.root.at('rules').items().length;
  if (isEmptied && !upgrade.partial.has(role) && !role.root.at('aggregationRule').isSet) {
    role.isRemoved = true;
    const message = `Removed ${role.kind} ${role.name}, which only granted the use of PodSecurityPolicy.`;
    upgrade.reportChange('psp-grant-removed', role, role.root, message, DELETE_LIVE);
    return;
  }
  for (const rule of rules.toReversed()) {
    upgrade.reportChange(
      'psp-grant-removed',
      role,
      rule,
      "Removed a role's permission to use PodSecurityPolicy.",
      REMOVAL_NOTE,
    );
    if (policyOnlyRules.includes(rule)) rule.remove();
    else for (const resource of listRuleResources(rule).filter(isPolicyResource).reverse()) resource.remove();
  }
}

function removeBindings(upgrade: Upgrade): void {
  const roles = listCompleteObjects(upgrade, 'Role', 'ClusterRole');
  const removed = roles.filter(({ isRemoved }) => isRemoved);
  for (const binding of listCompleteObjects(upgrade, 'RoleBinding', 'ClusterRoleBinding')) {
    const isBound = (role: KubeObject): boolean => refersTo(upgrade, binding, role);
    if (!removed.some(isBound) || roles.some((role) => !role.isRemoved && isBound(role))) continue;
    binding.isRemoved = true;
    const message = `Removed ${binding.kind} ${binding.name} with its role.`;
    upgrade.reportChange('psp-grant-removed', binding, binding.root, message, DELETE_LIVE);
  }
}

/** Removes the policies, their grants, and the roles and bindings that had no other purpose. */
export function removePolicies(upgrade: Upgrade, policies: readonly KubeObject[]): void {
  for (const policy of policies) removePolicy(upgrade, policy);
  for (const role of listBuiltInObjects(upgrade, 'Role', 'ClusterRole')) removeGrants(upgrade, role);
  removeBindings(upgrade);
}

/**
 * These grants are only reported: their policies are elsewhere and may still be in use, and an unused grant is
 * harmless.
 */
export function reportStrayGrants(upgrade: Upgrade): void {
  for (const role of listBuiltInObjects(upgrade, 'Role', 'ClusterRole')) {
    for (const rule of listUseRules(role)) {
      const message = `This rule grants the use of a PodSecurityPolicy that these files do not contain. ${REMOVAL_NOTE}`;
      const fix = "Upgrade this file together with the policy's file, or delete the grant.";
      upgrade.report('warning', 'psp-grant-left', role, rule, message, fix);
    }
  }
}

export function reportOrphanedPatches(upgrade: Upgrade): void {
  const removed = upgrade.objects.filter(({ isRemoved }) => isRemoved);
  for (const patch of upgrade.partial) {
    const isOfPolicy = patch.kind === 'PodSecurityPolicy' && upgrade.target.from >= PSP_REMOVED_IN;
    if (!isOfPolicy && !removed.some((object) => isPatchOf(patch, object))) continue;
    const message = `This patches ${patch.kind} ${patch.name}, which must be removed. ${REMOVAL_NOTE}`;
    const fix = 'Remove the patch from its kustomization, and upgrade again.';
    upgrade.report('error', 'patch-without-target', patch, patch.root, message, fix);
  }
}
