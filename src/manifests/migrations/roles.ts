import { listed } from '../../util/text.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import type { Target, Upgrade } from './migration.ts';

const OLD_GROUP = 'extensions';

const MOVED = [
  { group: 'apps', resources: ['daemonsets', 'deployments', 'replicasets'], goneIn: 16 },
  { group: 'networking.k8s.io', resources: ['networkpolicies'], goneIn: 16 },
  { group: 'policy', resources: ['podsecuritypolicies'], goneIn: 16 },
  { group: 'networking.k8s.io', resources: ['ingresses'], goneIn: 22 },
];

/** What the new groups hold beside the moved resources. Naming the group must not grant these. */
const NEIGHBOURS: Record<string, RegExp> = {
  apps: /^(\*|statefulsets|controllerrevisions)/,
  'networking.k8s.io': /^(\*|ingressclasses|ipaddresses|servicecidrs)/,
  policy: /^(\*|poddisruptionbudgets)/,
};

const wordsOf = (list: Cursor): string[] => list.items().map(({ text }) => text ?? '');
const covers = (list: string[], word: string): boolean => list.includes(word) || list.includes('*');

function isGranted(rules: Cursor[], group: string, resource: string, by: Cursor): boolean {
  const names = wordsOf(by.at('resourceNames'));
  return rules.some((rule) => {
    const own = wordsOf(rule.at('resourceNames'));
    return (
      covers(wordsOf(rule.at('apiGroups')), group) &&
      covers(wordsOf(rule.at('resources')), resource) &&
      wordsOf(by.at('verbs')).every((verb) => covers(wordsOf(rule.at('verbs')), verb)) &&
      (own.length === 0 || (names.length > 0 && names.every((name) => own.includes(name))))
    );
  });
}

/** For each new group, the resources that the role no longer reaches. */
function lostBy(rule: Cursor, rules: Cursor[], { to, from }: Target): Map<string, string[]> {
  const named = wordsOf(rule.at('resources'));
  const lost = new Map<string, string[]>();
  // From 1.25 no group has policies.
  for (const { group, resources } of MOVED.filter(
    ({ group, goneIn }) => goneIn <= to && (group !== 'policy' || from < 25),
  )) {
    const reached = named.includes('*')
      ? resources
      : named.filter((name) => resources.includes(name.split('/')[0] ?? ''));
    const missing = reached.filter((name) => !isGranted(rules, group, name, rule));
    if (missing.length > 0) lost.set(group, [...(lost.get(group) ?? []), ...missing]);
  }
  return lost;
}

/** A rule for the group `extensions` gets the groups that its resources moved to, and no right that it did not have. */
export function followRoles(upgrade: Upgrade, object: KubeObject): void {
  if (!object.kind.endsWith('Role') || !object.apiVersion.startsWith('rbac.')) return;
  const list = object.root.at('rules');
  for (const rule of list.items()) {
    const groups = rule.at('apiGroups');
    const position = wordsOf(groups).indexOf(OLD_GROUP);
    const lost = position < 0 ? new Map<string, string[]>() : lostBy(rule, list.items(), upgrade.target);
    const named = wordsOf(rule.at('resources'));
    const isApart = (group: string): boolean => named.some((name) => NEIGHBOURS[group]?.test(name));
    const stillServed = MOVED.filter(({ goneIn }) => goneIn > upgrade.target.from).flatMap(
      ({ resources }) => resources,
    );
    let isOldNeeded =
      [...lost.keys()].some(isApart) || named.some((name) => stillServed.includes(name.split('/')[0] ?? ''));
    for (const [group, resources] of lost) {
      if (isApart(group))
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
    upgrade.changed(
      'role-outdated',
      object,
      groups,
      `A rule grants resources of the group ${OLD_GROUP} that have moved.`,
      `It now grants them in ${listed([...lost.keys()])}.`,
    );
  }
}
