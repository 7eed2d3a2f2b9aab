import type { Api } from '../api.ts';

export const CLASSES = '/apis/storage.k8s.io/v1/storageclasses';

export async function listDefaultClasses(api: Api) {
  return (await api.list(CLASSES))
    .filter(({ metadata }) => metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true')
    .map(({ metadata }) => metadata.name);
}
