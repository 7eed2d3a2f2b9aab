import { climb, type Ladder } from './api-versions.ts';
import { mapsToLists } from './argument-forms.ts';
import { argumentHolders, dropV1beta2Fields, KUBEADM_GROUP, moveTimeouts, upgradeSettings } from './kubeadm-fields.ts';
import type { Scope } from './scope.ts';

const V1BETA3 = { apiVersion: `${KUBEADM_GROUP}/v1beta3`, since: 22 };
const V1BETA4 = { apiVersion: `${KUBEADM_GROUP}/v1beta4`, since: 31 };
const VERSIONS: Ladder = [
  { apiVersion: `${KUBEADM_GROUP}/v1beta1`, since: 13 },
  { apiVersion: `${KUBEADM_GROUP}/v1beta2`, since: 15 },
  V1BETA3,
  V1BETA4,
];

export function upgradeKubeadm(scope: Scope): void {
  const { object } = scope;
  const { root, apiVersion, kind, file } = object;
  if (apiVersion.includes('/v1alpha')) {
    const fix = 'Convert it with `kubeadm config migrate` of that time, to v1beta1 or later, and upgrade it again.';
    scope.report('error', 'config-too-old', root.at('apiVersion'), `${scope.target} cannot read ${apiVersion}.`, fix);
    return;
  }
  if (kind === 'ClusterStatus' && scope.from >= V1BETA3.since) {
    scope.changed('kubeadm-field', root, 'Dropped ClusterStatus, which v1beta3 and later lack.');
    object.isRemoved = true;
    return;
  }
  upgradeSettings(scope, root);
  const entered = climb(scope, root, VERSIONS);
  if (entered.includes(V1BETA3.apiVersion)) dropV1beta2Fields(scope, root);
  if (!entered.includes(V1BETA4.apiVersion)) return;
  const maps = argumentHolders(root).filter(({ isMap }) => isMap);
  for (const map of maps)
    scope.changed('kubeadm-field', map, `Turned ${map.path.join('.')} into a list of names and values.`);
  mapsToLists(maps);
  moveTimeouts(scope, root, file.roots);
}
