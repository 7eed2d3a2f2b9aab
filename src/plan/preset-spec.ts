import { ADDONS } from '../addons/addons.ts';
import type { Spec } from '../model/spec.ts';
import { parseSpec } from '../spec/parse-spec.ts';
import type { Preset } from '../spec/presets.ts';

export function parsePreset(preset: Preset): Partial<Spec> {
  return parseSpec(preset.text, `preset ${preset.id}`, ADDONS).spec;
}
