import type { Offer } from '../distro.ts';

/** Resolves the spec's `cni` or `ingress`. `bundled` lists the distribution's own add-ons, its default first. */
export function offerAddon(setting: string, bundled: readonly string[]): Offer {
  const name = setting === 'default' ? bundled[0] : setting;
  return name === undefined || name === 'none' ? null : { name, bundled: bundled.includes(name) };
}
