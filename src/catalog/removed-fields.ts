import type { Minor } from './types.ts';

export interface RemovedField {
  /** `*` stands for every built-in kind, and `pod` for the pod of any workload. */
  kinds: string;
  /** `*` stands for every item of a list. */
  path: string;
  /** The first minor whose API does not have the field. */
  removedIn: Minor;
  /** What to do about a field that had an effect. Without this, the field had none, and can be dropped. */
  fix?: string;
}

/**
 * The fields that an API version lost while it was served, or that only its predecessor had. From the tombstones in
 * kubernetes/api, and the differences between the OpenAPI documents of 1.17, 1.20, 1.23, 1.25 and 1.34.
 */
export const REMOVED_FIELDS: readonly RemovedField[] = [
  { kinds: 'Deployment', path: 'spec.rollbackTo', removedIn: 16 },
  { kinds: 'DaemonSet', path: 'spec.templateGeneration', removedIn: 16 },
  {
    kinds: '*',
    path: 'metadata.initializers',
    removedIn: 16,
    fix: 'Remove the field, and move what the initializers did to a mutating admission webhook.',
  },
  { kinds: 'Event', path: 'series.state', removedIn: 19 },
  {
    kinds: 'Service',
    path: 'spec.ipFamily',
    removedIn: 20,
    fix: "List the family under spec.ipFamilies, or remove the field to get the cluster's first family.",
  },
  {
    kinds: 'pod',
    path: 'spec.volumes.*.ephemeral.readOnly',
    removedIn: 21,
    fix: "Set readOnly in the volume's mounts instead.",
  },
  {
    kinds: 'Service',
    path: 'spec.topologyKeys',
    removedIn: 22,
    fix: 'Remove the field. To keep traffic on the node, set internalTrafficPolicy: Local. To prefer the zone, use topology aware routing.',
  },
  { kinds: '*', path: 'metadata.clusterName', removedIn: 25 },
  { kinds: 'NetworkPolicy', path: 'status', removedIn: 28 },
  { kinds: 'PersistentVolumeClaim', path: 'status.resizeStatus', removedIn: 28 },
  {
    kinds: 'pod',
    path: 'spec.resourceClaims.*.source',
    removedIn: 31,
    fix: 'Move the field below source up by one level.',
  },
  { kinds: 'pod', path: 'spec.workloadRef', removedIn: 36, fix: 'Use spec.schedulingGroup instead.' },
];

export interface RemovedVolumePlugin {
  /** The key in a pod's volume or in a PersistentVolume. */
  field: string;
  /** The name in a StorageClass. */
  provisioner: string;
  /** The first minor in which such a volume does not work, although the API still accepts it. */
  removedIn: Minor;
}

/** From the warnings that the API server returns for these volumes. */
export const REMOVED_VOLUME_PLUGINS: readonly RemovedVolumePlugin[] = [
  { field: 'photonPersistentDisk', provisioner: 'kubernetes.io/photon-pd', removedIn: 16 },
  { field: 'scaleIO', provisioner: 'kubernetes.io/scaleio', removedIn: 22 },
  { field: 'flocker', provisioner: 'kubernetes.io/flocker', removedIn: 25 },
  { field: 'quobyte', provisioner: 'kubernetes.io/quobyte', removedIn: 25 },
  { field: 'storageos', provisioner: 'kubernetes.io/storageos', removedIn: 25 },
  { field: 'glusterfs', provisioner: 'kubernetes.io/glusterfs', removedIn: 26 },
  { field: 'cephfs', provisioner: 'kubernetes.io/cephfs', removedIn: 31 },
  { field: 'rbd', provisioner: 'kubernetes.io/rbd', removedIn: 31 },
];
