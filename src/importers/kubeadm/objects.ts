import type { ConfigEntry } from '../common/entry.ts';

/** Replaces each `List`, as kubectl prints one, with its items. */
export function listObjects(documents: readonly ConfigEntry[]): ConfigEntry[] {
  return documents.flatMap((document) =>
    document.at('kind').text === 'List' ? document.at('items').remaining : document,
  );
}

/** Lists the keys of a ConfigMap in which kubeadm stores a cluster's configs. */
export function listStoredConfigs(object: ConfigEntry): ConfigEntry[] {
  if (object.at('kind').text !== 'ConfigMap') return [];
  const pattern = /\b(kubeadm|kubelet\.config|kubeproxy\.config)\.k8s\.io\//;
  return object.at('data').remaining.filter(({ text = '' }) => pattern.test(text));
}

export function hasKubeadmConfig(documents: readonly ConfigEntry[]): boolean {
  return listObjects(documents).some(
    (object) =>
      object.at('apiVersion').text?.startsWith('kubeadm.k8s.io/') ||
      listStoredConfigs(object).some(({ text }) => text?.includes('kubeadm.k8s.io/')),
  );
}
