import type { Offer } from '../distro.ts';

/** Gives the add-on that a spec's answer stands for. `bundled` lists the distribution's own, its default first. */
export function offerAddon(answer: string, bundled: readonly string[]): Offer {
  const name = answer === 'default' ? bundled[0] : answer;
  return name === undefined || name === 'none' ? null : { name, bundled: bundled.includes(name) };
}
