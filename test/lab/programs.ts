import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const CACHE = process.env.KUBEUSHER_LAB_CACHE || join(homedir(), '.cache', 'kubeusher-lab');

const kubernetes = (version: string) => [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd'];

/** The conda-forge packages of each folder in the cache. */
export const PACKAGES = {
  'kubernetes-1.17.5': kubernetes('1.17.5'),
  'kubernetes-1.20.3': kubernetes('1.20.3'),
  'kubernetes-1.23.6': kubernetes('1.23.6'),
  'kubernetes-1.25.3': kubernetes('1.25.3'),
  'kubernetes-1.34.3': kubernetes('1.34.3'),
  // Helm 4 is in `tools`.
  'helm-3': ['kubernetes-helm=3.19'],
  // The oldest that package.json allows, and the newest line with long-term support.
  'node-20': ['nodejs=20.17'],
  'node-26': ['nodejs=26'],
  opentofu: ['opentofu'],
  tools: ['kubernetes-kind=0.31.0', 'kubernetes-helm=4.2.0', 'shellcheck'],
};

/** Debian's packages that are only unpacked into the folder `debian`, because installing them would change the boot. */
export const DEBIAN_PACKAGES = ['cloud-init', 'ignition'];
export const DEBIAN = join(CACHE, 'debian');

/** The other minors that conda-forge has. Only `npm run lab:charts` installs them. */
export const PACKAGES_FOR_CHARTS = {
  'kubernetes-1.18.8': kubernetes('1.18.8'),
  'kubernetes-1.21.2': kubernetes('1.21.2'),
  'kubernetes-1.22.4': kubernetes('1.22.4'),
  'kubernetes-1.24.3': kubernetes('1.24.3'),
  'kubernetes-1.29.4': kubernetes('1.29.4'),
  'kubernetes-1.30.3': kubernetes('1.30.3'),
  'kubernetes-1.31.4': kubernetes('1.31.4'),
  'kubernetes-1.32.3': kubernetes('1.32.3'),
  'kubernetes-1.33.4': kubernetes('1.33.4'),
};
export type LabFolder = keyof typeof PACKAGES | keyof typeof PACKAGES_FOR_CHARTS;

export const MINORS = {
  17: 'kubernetes-1.17.5',
  18: 'kubernetes-1.18.8',
  20: 'kubernetes-1.20.3',
  21: 'kubernetes-1.21.2',
  22: 'kubernetes-1.22.4',
  23: 'kubernetes-1.23.6',
  24: 'kubernetes-1.24.3',
  25: 'kubernetes-1.25.3',
  29: 'kubernetes-1.29.4',
  30: 'kubernetes-1.30.3',
  31: 'kubernetes-1.31.4',
  32: 'kubernetes-1.32.3',
  33: 'kubernetes-1.33.4',
  34: 'kubernetes-1.34.3',
} as const;
export type LabMinor = keyof typeof MINORS;

/** The folder of each major version of helm. */
export const HELMS = { 3: 'helm-3', 4: 'tools' } as const;
export type HelmMajor = keyof typeof HELMS;

/** Returns the path of a binary in the lab's cache. Throws if it is not installed. */
export function getLabBinary(folder: LabFolder, name: string): string {
  const path = join(CACHE, folder, 'bin', name);
  if (!existsSync(path))
    throw new Error(`${name} is not in ${join(CACHE, folder)}; npm test installs it where micromamba is on PATH`);
  return path;
}
