import { getAddon } from '../../src/addons/addons.ts';
import { type LabMinor, MINORS } from '../lab/programs.ts';
import type { AddonName, Upstream } from './upstream.ts';

export const LAB_MINORS = Object.keys(MINORS).map(Number) as LabMinor[];

export interface Release {
  addon: AddonName;
  pinned: string;
  /** The version that the clone has: the pinned one, another patch release, or none. */
  version: string | undefined;
  /** The version as it appears in test names. */
  label: string;
  /** The oldest and the newest minor that the release supports, according to the catalog. */
  from: number;
  to: number;
  /** The supported minors that the lab has, oldest first. */
  minors: LabMinor[];
  images?: { main: string; plugin: string };
}

/** The catalog's releases of an add-on, newest first. */
export function listReleases(upstream: Upstream, addon: AddonName): Release[] {
  return getAddon(addon).releases.map(({ version: pinned, from, to, images }) => {
    const version = upstream.findNearest(addon, pinned);
    return {
      addon,
      pinned,
      version,
      label: version === pinned ? pinned : `${version} (in place of ${pinned})`,
      from,
      to,
      minors: LAB_MINORS.filter((minor) => from <= minor && minor <= to),
      images,
    };
  });
}

export const ADDON_NAMES = ['flannel', 'traefik', 'nginx', 'cilium', 'calico', 'canal'] as AddonName[];
export const isIngress = (addon: AddonName) => getAddon(addon).slot === 'ingress';
