import { ADDONS } from '../addons/addons.ts';
import type { Spec } from '../model/spec.ts';
import { dropAddons } from '../spec/layers.ts';
import { parseSpec } from '../spec/parse-spec.ts';
import type { Preset } from '../spec/presets.ts';

/** `ingress` is the user's choice. With `none`, the preset's add-ons that need an ingress are left out. */
export function parsePreset(preset: Preset, ingress?: string): Partial<Spec> {
  const { spec } = parseSpec(preset.text, `preset ${preset.id}`, ADDONS);
  return dropAddons(
    spec,
    ADDONS.filter(({ needsIngress }) => needsIngress && ingress === 'none'),
  );
}
