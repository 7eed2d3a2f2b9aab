import { parseMinor } from '../../catalog/versions.ts';
import { getValueAt, isMap, type NativeConfig } from '../../model/spec.ts';

export interface ImagePin {
  /** The key that pins the image, as it is written in the source. */
  key: string;
  /** The Kubernetes minor version that the image belongs to. */
  minor: number;
  remove(): void;
}

const RKE_SERVICES = ['kube-api', 'kube-controller', 'scheduler', 'kubelet', 'kubeproxy'];
const RKE2_IMAGE = /^(kube-(apiserver|controller-manager|scheduler|proxy)|runtime)-image$/;

/** Reads the Kubernetes version from the tag of a component's image. */
export function readImageVersion(image: unknown): string | undefined {
  return /:(v1\.\d+\.\d+[\w.-]*)(?:@|$)/.exec(String(image))?.[1];
}

/**
 * Lists the images in an RKE or RKE2 `config` that belong to one Kubernetes minor version. `sourceVersion` is the
 * version that the imported file names.
 */
export function listImagePins(config: NativeConfig, sourceVersion: string | undefined): ImagePin[] {
  const findPin = (owner: unknown, name: string, key: string, version: string | undefined): ImagePin[] =>
    isMap(owner) && name in owner && version !== undefined
      ? [{ key, minor: parseMinor(version), remove: () => void delete owner[name] }]
      : [];
  const rke2Pins = Object.keys(config)
    .filter((key) => RKE2_IMAGE.test(key))
    .flatMap((key) => findPin(config, key, key, readImageVersion(config[key])));
  const servicePins = RKE_SERVICES.flatMap((name) => {
    const service = getValueAt(config, 'services', name);
    return findPin(service, 'image', `services.${name}.image`, readImageVersion(getValueAt(service, 'image')));
  });
  // RKE's system images form one set: the etcd, DNS and CNI images were chosen for the same release.
  const systemImagesVersion = readImageVersion(getValueAt(config, 'system_images', 'kubernetes')) ?? sourceVersion;
  return [...rke2Pins, ...servicePins, ...findPin(config, 'system_images', 'system_images', systemImagesVersion)];
}
