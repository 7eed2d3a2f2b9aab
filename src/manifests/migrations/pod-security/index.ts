import { type KubeObject, locateObject } from '../../edit/manifest-file.ts';
import type { Migration, Upgrade } from '../migration.ts';
import { findHiddenPods } from './hidden-pods.ts';
import { injectDefaults } from './inject-defaults.ts';
import { CHOICE_NEEDED, reportKeptPolicy } from './kept-policies.ts';
import { listCompleteObjects, PSP_REMOVED_IN } from './objects.ts';
import { removePolicies, reportOrphanedPatches, reportStrayGrants } from './remove.ts';

function replacePolicies(upgrade: Upgrade, policies: readonly KubeObject[]): void {
  const { from, enforce, skips } = upgrade.target;
  // This comes first, because it reads the grants, and because the defaults decide which level a workload passes.
  const inDoubt = injectDefaults(upgrade, policies).map(({ file }) => file);
  const withoutDefaults = [...inDoubt, ...findHiddenPods(upgrade, policies)].map(({ path }) => path);
  if (skips === 'policy-removal') return;
  const isDue = from >= PSP_REMOVED_IN;
  if (isDue && withoutDefaults.length > 0) {
    const reason = 'could not be given its defaults';
    upgrade.findings.push(...policies.map((policy) => reportKeptPolicy(locateObject(policy), withoutDefaults, reason)));
  } else if (isDue && enforce === undefined) {
    for (const policy of policies) {
      const message = `Kubernetes 1.${PSP_REMOVED_IN} no longer enforces PodSecurityPolicy ${policy.name}. The policy is kept until you choose what replaces it.`;
      const fix =
        'Run upgrade with --enforce to have each namespace enforce a Pod Security level, or with --no-enforce to only warn.';
      upgrade.report('error', CHOICE_NEEDED, policy, policy.root, message, fix);
    }
  } else {
    removePolicies(upgrade, policies);
  }
}

/** Removes PodSecurityPolicy. `labelNamespaces` replaces it with Pod Security admission. */
export const migratePodSecurityPolicies: Migration = (upgrade) => {
  if (upgrade.target.to < PSP_REMOVED_IN || upgrade.target.skips === 'policy-migration') return;
  const policies = listCompleteObjects(upgrade, 'PodSecurityPolicy');
  if (policies.length > 0) replacePolicies(upgrade, policies);
  else reportStrayGrants(upgrade);
  reportOrphanedPatches(upgrade);
};
