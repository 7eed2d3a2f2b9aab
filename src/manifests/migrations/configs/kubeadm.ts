import { type ApiVersionHistory, advanceApiVersion } from './api-versions.ts';
import { convertMapsToLists } from './argument-forms.ts';
import type { ConfigContext } from './config-context.ts';
import {
  dropV1beta2Fields,
  KUBEADM_GROUP,
  listArgumentFields,
  moveTimeouts,
  upgradeSettings,
} from './kubeadm-fields.ts';

const V1BETA3 = { apiVersion: `${KUBEADM_GROUP}/v1beta3`, since: 22 };
const V1BETA4 = { apiVersion: `${KUBEADM_GROUP}/v1beta4`, since: 31 };
const VERSIONS: ApiVersionHistory = [
  { apiVersion: `${KUBEADM_GROUP}/v1beta1`, since: 13 },
  { apiVersion: `${KUBEADM_GROUP}/v1beta2`, since: 15 },
  V1BETA3,
  V1BETA4,
];

export function upgradeKubeadm(context: ConfigContext): void {
  const { object } = context;
  const { root, apiVersion, kind, file } = object;
  if (apiVersion.includes('/v1alpha')) {
    const fix =
      'Convert the config to v1beta1 or later with `kubeadm config migrate` from a kubeadm release that still reads it, and upgrade it again.';
    context.report(
      'error',
      'config-too-old',
      root.at('apiVersion'),
      `${context.targetName} cannot read ${apiVersion}.`,
      fix,
    );
    return;
  }
  if (kind === 'ClusterStatus' && context.from >= V1BETA3.since) {
    context.reportChange('kubeadm-field', root, 'Dropped ClusterStatus, which v1beta3 and later lack.');
    object.isRemoved = true;
    return;
  }
  upgradeSettings(context, root);
  const passed = advanceApiVersion(context, root, VERSIONS);
  if (passed.includes(V1BETA3.apiVersion)) dropV1beta2Fields(context, root);
  if (!passed.includes(V1BETA4.apiVersion)) return;
  const maps = listArgumentFields(root).filter(({ isMap }) => isMap);
  for (const map of maps)
    context.reportChange('kubeadm-field', map, `Turned ${map.path.join('.')} into a list of names and values.`);
  convertMapsToLists(maps);
  moveTimeouts(context, root, file.roots);
}
