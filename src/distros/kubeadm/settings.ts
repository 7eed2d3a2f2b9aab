// kind and kubeadm share these settings, because both are configured through kubeadm's documents.
import { append, type Change, set, type YamlLocation } from '../../manifests/draft/change.ts';

export const ADMISSION_PATH = '/etc/kubeusher/admission.yaml';
export const PLUGINS_WITH_PSP = 'NodeRestriction,PodSecurityPolicy';
export const KUBELET_API = 'kubelet.config.k8s.io/v1beta1';
export const KUBE_PROXY_API = 'kubeproxy.config.k8s.io/v1alpha1';

export function findApiVersion(kind: string, minor: number): string {
  if (kind === 'KubeletConfiguration') return KUBELET_API;
  if (kind === 'KubeProxyConfiguration') return KUBE_PROXY_API;
  return `kubeadm.k8s.io/${minor >= 31 ? 'v1beta4' : minor >= 22 ? 'v1beta3' : 'v1beta2'}`;
}

export function locateInClusterConfiguration(file: string, ...path: string[]): YamlLocation {
  return { file, document: 'ClusterConfiguration', path };
}

export function enablePsp(file: string): Change {
  const at = locateInClusterConfiguration(file, 'apiServer', 'extraArgs', 'enable-admission-plugins');
  return set(at, PLUGINS_WITH_PSP);
}

/** The API server is a pod, so it sees the file only through a volume. */
export function enableAdmission(file: string): Change[] {
  const volume = { name: 'admission', hostPath: ADMISSION_PATH, mountPath: ADMISSION_PATH };
  return [
    set(locateInClusterConfiguration(file, 'apiServer', 'extraArgs', 'admission-control-config-file'), ADMISSION_PATH),
    append(locateInClusterConfiguration(file, 'apiServer', 'extraVolumes'), {
      ...volume,
      readOnly: true,
      pathType: 'File',
    }),
  ];
}
