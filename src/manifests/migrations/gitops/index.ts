import type { KubeObject } from '../../edit/manifest-file.ts';
import { findArgoSpec, isHelmRelease } from '../kustomize/gitops.ts';
import type { Upgrade } from '../migration.ts';
import { updateArgoSettings } from './argo-settings.ts';
import { updateDriftRules } from './drift-rules.ts';
import { listTypesInGroup, updateGroupKinds } from './group-kinds.ts';
import { updateIgnoredPaths } from './ignored-paths.ts';

const PROJECT_LISTS = [
  ['clusterResourceWhitelist'],
  ['clusterResourceBlacklist'],
  ['namespaceResourceWhitelist'],
  ['namespaceResourceBlacklist'],
  ['orphanedResources', 'ignore'],
];

/** Updates the rules in which Flux and Argo CD name a kind or its fields, other than patches and references. */
export function updateGitOpsRules(upgrade: Upgrade, object: KubeObject): void {
  const { root, apiVersion, kind, name } = object;
  if (isHelmRelease(object)) updateDriftRules(upgrade, object);
  if (kind === 'ConfigMap' && name === 'argocd-cm') updateArgoSettings(upgrade, object);
  if (kind === 'AppProject' && apiVersion.startsWith('argoproj.io/'))
    for (const path of PROJECT_LISTS) updateGroupKinds(upgrade, object, root.at('spec', ...path));
  const ignored = findArgoSpec(object)?.at('ignoreDifferences');
  if (ignored === undefined) return;
  // The paths come first, so that the entry for the new group is copied, or compared, with its new paths.
  for (const entry of ignored.items()) {
    const types = listTypesInGroup(upgrade, entry.at('group').text ?? '', entry.at('kind').text ?? '');
    updateIgnoredPaths(upgrade, object, entry, types);
  }
  updateGroupKinds(upgrade, object, ignored);
}
