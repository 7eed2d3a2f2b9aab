import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import type { Migration, Upgrade } from '../migration.ts';
import { upgradeAdmissionConfig, upgradeAuditPolicy, upgradePodSecurityConfig } from './admission.ts';
import { upgradeKubeletConfig, upgradeProxyConfig } from './component-configs.ts';
import { ConfigContext } from './config-context.ts';
import { upgradeKind } from './kind.ts';
import { upgradeKubeadm } from './kubeadm.ts';
import { isK3sConfig, isRkeConfig, upgradeK3s, upgradeRke } from './rancher.ts';
import { upgradeStaticPod } from './static-pods.ts';

type Upgrader = (context: ConfigContext, root: Cursor) => void;

/** The key is an API group, or a group and a kind. */
const UPGRADERS = new Map<string, Upgrader>([
  ['kind.sigs.k8s.io', upgradeKind],
  ['kind.x-k8s.io', upgradeKind],
  ['kubeadm.k8s.io', upgradeKubeadm],
  ['kubelet.config.k8s.io KubeletConfiguration', upgradeKubeletConfig],
  ['kubeproxy.config.k8s.io KubeProxyConfiguration', upgradeProxyConfig],
  ['apiserver.k8s.io AdmissionConfiguration', upgradeAdmissionConfig],
  ['apiserver.config.k8s.io AdmissionConfiguration', upgradeAdmissionConfig],
  ['pod-security.admission.config.k8s.io', upgradePodSecurityConfig],
  ['audit.k8s.io Policy', upgradeAuditPolicy],
  ['v1 Pod', upgradeStaticPod],
]);

/** These files have no `kind`, so their findings name the distribution instead. */
function upgradeConfigWithoutKind(upgrade: Upgrade, file: ManifestFile, root: Cursor): void {
  const createContext = (kind: string): ConfigContext => {
    const object: KubeObject = { file, root, apiVersion: '', kind, name: '', namespace: undefined, isRemoved: false };
    return new ConfigContext(upgrade, object);
  };
  if (isK3sConfig(root)) upgradeK3s(createContext('k3s or RKE2 config'), root);
  else if (isRkeConfig(root)) upgradeRke(createContext('RKE config'), root);
}

/** Upgrades the config files that set up a cluster, as opposed to the objects that are applied to it. */
export const migrateConfigs: Migration = (upgrade) => {
  for (const object of upgrade.objects) {
    const [group = ''] = object.apiVersion.split('/', 1);
    const upgrader = UPGRADERS.get(group) ?? UPGRADERS.get(`${group} ${object.kind}`);
    if (!object.isRemoved) upgrader?.(new ConfigContext(upgrade, object), object.root);
  }
  for (const file of upgrade.files) {
    const known = new Set(file.objects.map(({ root }) => root));
    for (const root of file.roots) if (!known.has(root)) upgradeConfigWithoutKind(upgrade, file, root);
  }
};
