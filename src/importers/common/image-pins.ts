import { minorOf } from '../../catalog/versions.ts';
import { isMap, type NativeConfig, valueAt } from '../../model/spec.ts';

export interface ImagePin {
  /** The key that pins it, as the source spells it. */
  key: string;
  /** The Kubernetes minor that it was chosen for. */
  minor: number;
  remove(): void;
}

const RKE_SERVICES = ['kube-api', 'kube-controller', 'scheduler', 'kubelet', 'kubeproxy'];
const RKE2_IMAGE = /^(kube-(apiserver|controller-manager|scheduler|proxy)|runtime)-image$/;

/** The Kubernetes version in the tag of one of its own components' images. */
export function readImageVersion(image: unknown): string | undefined {
  return /:(v1\.\d+\.\d+[\w.-]*)(?:@|$)/.exec(String(image))?.[1];
}

/** The images in the `config` of RKE or RKE2 that belong to one Kubernetes minor. `sourceVersion` is the file's own. */
export function listImagePins(config: NativeConfig, sourceVersion: string | undefined): ImagePin[] {
  const pin = (owner: unknown, name: string, key: string, version: string | undefined): ImagePin[] =>
    isMap(owner) && name in owner && version !== undefined
      ? [{ key, minor: minorOf(version), remove: () => void delete owner[name] }]
      : [];
  const ofRke2 = Object.keys(config)
    .filter((key) => RKE2_IMAGE.test(key))
    .flatMap((key) => pin(config, key, key, readImageVersion(config[key])));
  const ofServices = RKE_SERVICES.flatMap((name) => {
    const service = valueAt(config, 'services', name);
    return pin(service, 'image', `services.${name}.image`, readImageVersion(valueAt(service, 'image')));
  });
  // RKE's system images are one set: those of etcd, DNS and the CNI were chosen for the same release.
  const setVersion = readImageVersion(valueAt(config, 'system_images', 'kubernetes')) ?? sourceVersion;
  return [...ofRke2, ...ofServices, ...pin(config, 'system_images', 'system_images', setVersion)];
}
