import type { ResolvedAddon } from '../distro.ts';

/** Resolves the spec's `cni` or `ingress`. `bundled` lists the distribution's own add-ons, its default first. */
export function resolveAddonName(setting: string, bundled: readonly string[]): ResolvedAddon {
  const name = setting === 'default' ? bundled[0] : setting;
  return name === undefined || name === 'none' ? null : { name, bundled: bundled.includes(name) };
}
