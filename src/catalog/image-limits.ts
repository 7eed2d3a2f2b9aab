import type { Minor } from './types.ts';

export interface ImageLimits {
  label: string;
  /** Matches the image's name, without its tag. */
  name: RegExp;
  /** Newest first: the last minor that each line of releases is known to work with. The last entry covers all older ones. */
  lines: readonly { version: string; to: Minor }[];
}

function listLines(limits: Record<string, Minor>): ImageLimits['lines'] {
  return Object.entries(limits).map(([version, to]) => ({ version, to }));
}

/**
 * Version limits for the images in users' manifests. The newest release line of each is never reported, because an
 * image can be too old only if there is a newer one. A test keeps Calico's and Cilium's lines in step with the releases
 * of those add-ons.
 */
export const IMAGE_LIMITS: readonly ImageLimits[] = [
  {
    label: 'flannel',
    name: /(^|[/-])flannel$/,
    // Upstream states no limits; these follow RKE's pairings.
    lines: [
      { version: '0.19', to: Number.POSITIVE_INFINITY },
      { version: '0', to: 24 },
    ],
  },
  {
    label: 'Calico',
    name: /calico[/-]node$/,
    lines: listLines({
      '3.32': 36,
      '3.31': 35,
      '3.30': 35,
      '3.29': 32,
      '3.28': 30,
      '3.27': 29,
      '3.26': 28,
      '3.25': 28,
      '3.24': 25,
      '0.0': 24,
    }),
  },
  {
    label: 'Cilium',
    name: /(^|\/)cilium\/cilium$/,
    lines: listLines({
      '1.20': 36,
      '1.19': 35,
      '1.18': 33,
      '1.17': 32,
      '1.16': 30,
      '1.15': 29,
      '1.14': 27,
      '1.13': 26,
      '1.12': 24,
      '0.0': 24,
    }),
  },
  {
    label: 'ingress-nginx',
    name: /ingress-nginx\/controller(-chroot)?$|nginx-ingress-controller(-\w+)?$/,
    lines: listLines({
      '1.15': 35,
      '1.14': 34,
      '1.13': 33,
      '1.12': 32,
      '1.10': 30,
      '1.9': 29,
      '1.7': 27,
      '1.5': 26,
      '1.4': 25,
      '1.0': 24,
      '0.0': 21,
    }),
  },
];
