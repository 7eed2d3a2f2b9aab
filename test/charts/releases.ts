import { CALICO, CILIUM, FLANNEL, INGRESS_NGINX, TRAEFIK } from '../../src/catalog/addons.ts';
import { type LabMinor, MINORS } from '../lab/programs.ts';
import type { AddonName, Upstream } from './upstream.ts';

export const LAB_MINORS = Object.keys(MINORS).map(Number) as LabMinor[];

/** Newest first. */
const PINS = {
  flannel: FLANNEL,
  traefik: TRAEFIK,
  nginx: INGRESS_NGINX,
  cilium: CILIUM,
  calico: CALICO,
  canal: CALICO,
};

export interface Release {
  addon: AddonName;
  pinned: string;
  /** What the clone has: the pinned version, another patch release, or nothing. */
  version: string | undefined;
  /** The version as test names give it. */
  label: string;
  /** The oldest and the newest minor that the catalog claims for it. */
  from: number;
  to: number;
  /** Those of them that the lab has, oldest first. */
  minors: LabMinor[];
  images?: { main: string; plugin: string };
}

/** The catalog's releases of an add-on, newest first. */
export function listReleases(upstream: Upstream, addon: AddonName): Release[] {
  return PINS[addon].map(({ version: pinned, from, to, image, pluginImage }) => {
    const version = upstream.findNearest(addon, pinned);
    return {
      addon,
      pinned,
      version,
      label: version === pinned ? pinned : `${version} (in place of ${pinned})`,
      from,
      to,
      minors: LAB_MINORS.filter((minor) => from <= minor && minor <= to),
      images: image && { main: image, plugin: pluginImage },
    };
  });
}

export const ADDON_NAMES = Object.keys(PINS) as AddonName[];
export const isIngress = (addon: AddonName) => addon === 'traefik' || addon === 'nginx';
