import { configSetsAdmission, hasCisProfile } from '../../distros/common/config-pod-security.ts';
import { UNMANAGED_CNI_PLUGINS } from '../../distros/rke/config.ts';
import { type Cluster, formatMinor } from '../../model/cluster.ts';
import { getValueAt, isMap } from '../../model/spec.ts';
import { predictRancherConfig } from '../helpers/rancher-config.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const FIRST_WITH_V1BETA4 = 31;
const ONLY_IN_V1BETA4 =
  /^(dryRun|timeouts|encryptionAlgorithm|(ca)?[cC]ertificateValidityPeriod|proxy|dns\.disabled|nodeRegistration\.imagePullSerial)$/;

function predictNewerKubeadmKeys({ config, nodes, release }: Cluster): Prediction[] {
  if (release.minor >= FIRST_WITH_V1BETA4) return [];
  const documents = [config, ...nodes.map((node) => node.config ?? {})]
    .flatMap(Object.entries)
    .filter(([kind]) => /^(Init|Cluster|Join)Configuration$/.test(kind));
  const keys = documents.flatMap(([, document]) =>
    Object.entries(isMap(document) ? document : {}).flatMap(([key, value]) => [
      key,
      ...Object.keys(isMap(value) ? value : {}).map((inner) => `${key}.${inner}`),
    ]),
  );
  const key = keys.find((name) => ONLY_IN_V1BETA4.test(name));
  const message = `config has ${key}, which the kubeadm of ${formatMinor(release.minor)} does not know.`;
  return key === undefined ? [] : [{ kind: 'impossible', message, fix: 'Remove it from config.' }];
}

export const configUndermines: Pitfall = {
  id: 'config-undermines',
  title: 'A key under `config` does not fit this release or host, or contradicts the rest of the spec',
  predict(cluster, distro): Prediction[] {
    const { config, cni, manifests, charts, podSecurity, bringsOwnCni } = cluster;
    const predictions = [...predictNewerKubeadmKeys(cluster), ...predictRancherConfig(cluster, distro)];
    const addRisk = (message: string, fix: string): number => predictions.push({ kind: 'risk', message, fix });
    if (
      cni === null &&
      distro.provider !== 'existing' &&
      !UNMANAGED_CNI_PLUGINS.includes(getValueAt(config, 'network', 'plugin')) &&
      manifests.length + charts.length === 0
    ) {
      addRisk(
        `${bringsOwnCni ? 'The spec has no CNI' : 'config disables the pod network'}, so no node becomes Ready.`,
        'Choose a cni, or list your own under charts or manifests.',
      );
    }
    if (configSetsAdmission(cluster)) {
      if (podSecurity !== 'privileged') {
        addRisk(
          `config has its own Pod Security configuration, so ${podSecurity} may not be the level that is enforced.`,
          'Remove that configuration from config, or set podSecurity: privileged to let it decide the level.',
        );
      }
    } else if (hasCisProfile(cluster) && podSecurity !== 'restricted') {
      addRisk(
        podSecurity === 'privileged'
          ? 'The CIS profile enforces restricted, although podSecurity is privileged.'
          : 'podSecurity: baseline admits pods that the CIS profile would refuse.',
        'Set podSecurity: restricted.',
      );
    }
    return predictions;
  },
};
