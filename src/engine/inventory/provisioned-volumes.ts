import { findInstaller } from '../../addons/addons.ts';
import { getValueAt } from '../../model/spec.ts';
import type { ClusterApi } from './cluster-api.ts';
import type { ReleaseRef } from './helm-releases.ts';
import { formatObjectName, type ResourceObject, toObjectRef } from './objects.ts';

/** Lists the volumes whose data a storage add-on keeps. Any other release has none. */
export async function listProvisionedVolumes(api: ClusterApi, release: ReleaseRef): Promise<ResourceObject[]> {
  const storage = findInstaller(release)?.storage;
  if (storage === undefined) return [];
  const { provisioner, volumeResource } = storage;
  const volumes = (await api.get('persistentvolumes')).filter((volume) =>
    [
      getValueAt(volume, 'spec', 'csi', 'driver'),
      volume.metadata.annotations?.['pv.kubernetes.io/provisioned-by'],
    ].includes(provisioner),
  );
  const isServed = api.types.some(({ name }) => name === volumeResource);
  const own =
    volumeResource !== undefined && isServed ? await api.get(volumeResource, `--namespace=${release.namespace}`) : [];
  const handles = volumes.map((volume) => getValueAt(volume, 'spec', 'csi', 'volumeHandle'));
  return [...volumes, ...own.filter(({ metadata }) => !handles.includes(metadata.name))];
}

/** Whether the provisioner deletes this volume once the claims with these UIDs are gone. */
export function isDeletedWithClaim(volume: ResourceObject, claimUids: ReadonlySet<string>): boolean {
  const isDeleted = getValueAt(volume, 'spec', 'persistentVolumeReclaimPolicy') === 'Delete';
  return isDeleted && claimUids.has(String(getValueAt(volume, 'spec', 'claimRef', 'uid')));
}

/** A bound volume is named by its claim, which is what the user knows. */
export function describeVolume(volume: ResourceObject): string {
  const [namespace, name] = ['namespace', 'name'].map((key) => String(getValueAt(volume, 'spec', 'claimRef', key)));
  const isBound = getValueAt(volume, 'status', 'phase') === 'Bound';
  return isBound ? `${namespace}/PersistentVolumeClaim/${name}` : formatObjectName(toObjectRef(volume));
}
