import { joinWords } from '../../util/text.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import type { Upgrade, UpgradeTarget } from './migration.ts';

const OLD_GROUP = 'extensions';

const MOVED = [
  { group: 'apps', resources: ['daemonsets', 'deployments', 'replicasets'], removedIn: 16 },
  { group: 'networking.k8s.io', resources: ['networkpolicies'], removedIn: 16 },
  { group: 'policy', resources: ['podsecuritypolicies'], removedIn: 16 },
  { group: 'networking.k8s.io', resources: ['ingresses'], removedIn: 22 },
];

/** The other resources of each new group. Adding the group to a rule must not grant access to these. */
const OTHER_RESOURCES: Record<string, RegExp> = {
  apps: /^(\*|statefulsets|controllerrevisions)/,
  'networking.k8s.io': /^(\*|ingressclasses|ipaddresses|servicecidrs)/,
  policy: /^(\*|poddisruptionbudgets)/,
};

const listStrings = (list: Cursor): string[] => list.items().map(({ text }) => text ?? '');
const covers = (list: string[], value: string): boolean => list.includes(value) || list.includes('*');

function isGranted(rules: Cursor[], group: string, resource: string, original: Cursor): boolean {
  const names = listStrings(original.at('resourceNames'));
  return rules.some((rule) => {
    const ruleNames = listStrings(rule.at('resourceNames'));
    return (
      covers(listStrings(rule.at('apiGroups')), group) &&
      covers(listStrings(rule.at('resources')), resource) &&
      listStrings(original.at('verbs')).every((verb) => covers(listStrings(rule.at('verbs')), verb)) &&
      (ruleNames.length === 0 || (names.length > 0 && names.every((name) => ruleNames.includes(name))))
    );
  });
}

/** Returns, for each new group, the moved resources that the role no longer grants access to. */
function findLostResources(rule: Cursor, rules: Cursor[], { to, from }: UpgradeTarget): Map<string, string[]> {
  const named = listStrings(rule.at('resources'));
  const lost = new Map<string, string[]>();
  // From 1.25, no group has PodSecurityPolicy.
  for (const { group, resources } of MOVED.filter(
    ({ group, removedIn }) => removedIn <= to && (group !== 'policy' || from < 25),
  )) {
    const granted = named.includes('*')
      ? resources
      : named.filter((name) => resources.includes(name.split('/')[0] ?? ''));
    const missing = granted.filter((name) => !isGranted(rules, group, name, rule));
    if (missing.length > 0) lost.set(group, [...(lost.get(group) ?? []), ...missing]);
  }
  return lost;
}

/** Gives a rule for the group `extensions` the groups that its resources moved to, without adding any permission. */
export function updateRoleRules(upgrade: Upgrade, object: KubeObject): void {
  if (!object.kind.endsWith('Role') || !object.apiVersion.startsWith('rbac.')) return;
  const list = object.root.at('rules');
  for (const rule of list.items()) {
    const groups = rule.at('apiGroups');
    const position = listStrings(groups).indexOf(OLD_GROUP);
    const lost = position < 0 ? new Map<string, string[]>() : findLostResources(rule, list.items(), upgrade.target);
    const named = listStrings(rule.at('resources'));
    const needsSeparateRule = (group: string): boolean => named.some((name) => OTHER_RESOURCES[group]?.test(name));
    const stillServed = MOVED.filter(({ removedIn }) => removedIn > upgrade.target.from).flatMap(
      ({ resources }) => resources,
    );
    let isOldNeeded =
      [...lost.keys()].some(needsSeparateRule) || named.some((name) => stillServed.includes(name.split('/')[0] ?? ''));
    for (const [group, resources] of lost) {
      if (needsSeparateRule(group))
        list.append({
          apiGroups: [group],
          resources,
          resourceNames: rule.at('resourceNames').value,
          verbs: rule.at('verbs').value,
        });
      else if (isOldNeeded) groups.append(group);
      else groups.at(position).set(group);
      isOldNeeded = true;
    }
    if (lost.size === 0) continue;
    upgrade.reportChange(
      'role-outdated',
      object,
      groups,
      `Updated an RBAC rule to grant its resources in ${joinWords([...lost.keys()])}.`,
      `They have moved out of the group ${OLD_GROUP}.`,
    );
  }
}
