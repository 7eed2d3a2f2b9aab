import { OLD_API_VERSIONS } from '../../../catalog/api-lifetimes.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { findSuccessor } from '../apis/index.ts';
import type { Upgrade } from '../migration.ts';
import { findGitOpsPatches } from './gitops.ts';
import { matchesType } from './selection.ts';

function listTargets(object: KubeObject): Cursor[] {
  const spec = object.root.at('spec');
  const isHelmRelease = object.kind === 'HelmRelease' && object.apiVersion.startsWith('helm.toolkit.fluxcd.io/');
  const roots = isHelmRelease
    ? spec
        .at('postRenderers')
        .items()
        .map((renderer) => renderer.at('kustomize'))
    : findGitOpsPatches(object).map(({ root }) => root);
  const entries = roots.flatMap((root) => [...root.at('patches').items(), ...root.at('patchesJson6902').items()]);
  const ignored = isHelmRelease ? spec.at('driftDetection', 'ignore').items() : [];
  return [...entries, ...ignored].map((entry) => entry.at('target'));
}

/** Reports patch targets that could not be updated, because their objects come from a chart or another repository. */
export function reportOutdatedTargets(upgrade: Upgrade, object: KubeObject): void {
  for (const target of listTargets(object)) {
    const kind = target.at('kind').text ?? '';
    const next = OLD_API_VERSIONS.filter((old) => matchesType(target, kind, old))
      .map((old) => findSuccessor(old, kind, upgrade.target))
      .find(Boolean);
    if (next === undefined || next.since > upgrade.target.from || matchesType(target, kind, next.apiVersion)) continue;
    const message = `This target does not select a ${kind} of ${next.apiVersion}, and the objects that it selects are not in these files. Once they are upgraded, the target is ignored without an error.`;
    const fix = `Upgrade this file together with those objects, or change the target to ${next.apiVersion} when they are upgraded.`;
    upgrade.report('warning', 'target-outdated', object, target, message, fix);
  }
}
