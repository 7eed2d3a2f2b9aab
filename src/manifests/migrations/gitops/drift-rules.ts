import type { KubeObject } from '../../edit/manifest-file.ts';
import { filterLostTypes, listSelectedTypes } from '../kustomize/old-types.ts';
import { setApiVersion } from '../kustomize/selection.ts';
import type { Upgrade } from '../migration.ts';
import { moveIgnoredPaths } from './ignored-paths.ts';

/** Updates what a HelmRelease's drift detection ignores. Its chart may render either version while both are served. */
export function updateDriftRules(upgrade: Upgrade, object: KubeObject): void {
  for (const rule of object.root.at('spec', 'driftDetection', 'ignore').items()) {
    const target = rule.at('target');
    const types = listSelectedTypes(target, upgrade.target);
    const [type, ...others] = filterLostTypes(target, types);
    if (type !== undefined) {
      const { kind, apiVersion, removedIn, next } = type;
      if (!upgrade.checkAvailable(removedIn, object, target, `Changing this target for ${apiVersion} ${kind}`))
        continue;
      const reason = `${apiVersion} ${kind} was removed in 1.${removedIn}.`;
      if (next === undefined || others.some((other) => other.kind !== kind)) {
        const fix = 'Select each kind in its current group and version, or remove the rule.';
        upgrade.report('error', 'target-outdated', object, target, reason, fix);
        continue;
      }
      setApiVersion(target, next.apiVersion);
      const message = `Changed a drift detection target to ${next.apiVersion}.`;
      upgrade.reportChange('reference-outdated', object, target, message, reason);
    }
    moveIgnoredPaths(upgrade, object, rule.at('paths'), 'pointer', types);
  }
}
