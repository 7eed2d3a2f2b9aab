import type { Capabilities } from '../capabilities.ts';
import type { Chart, Template } from '../chart.ts';
import type { Branch } from '../go-template/syntax.ts';
import { type RenderedDocument, splitDocuments } from './documents.ts';
import type { Variant } from './interpreter.ts';
import type { Placeholders } from './placeholders.ts';
import { type Rendering, renderPartially } from './render.ts';

export interface RenderedVariant extends Pick<Rendering, 'failsAt' | 'actions'> {
  /** The helper that was rendered, or `undefined` for the template itself. */
  helper: string | undefined;
  variant: Variant;
  documents: RenderedDocument[];
  /** The keys of the values that switch its branches on, and are off by default. */
  switches: (readonly string[])[];
}

/**
 * Renders a template so that each branch that this cluster can take is both taken and left out at least once. The
 * first variant takes as few branches as possible, each later one differs from an earlier one in one condition, and the
 * last takes all that it can.
 */
export function renderVariants(
  chart: Chart,
  template: Template,
  helper: string | undefined,
  capabilities: Capabilities,
  placeholders: Placeholders,
): RenderedVariant[] {
  const queue: Variant[] = [{ capabilities, choices: new Map(), takesBranches: false }];
  const flipped = new Set<Branch>();
  const rendered: RenderedVariant[] = [];
  for (const variant of queue) {
    const { lines, forks, failsAt, actions } = renderPartially(chart, template, helper, variant, placeholders);
    const switches = forks
      .flatMap(({ values }) => values)
      .flatMap(({ value, valuesKey }) => (value === false && valuesKey ? [valuesKey] : []));
    rendered.push({ helper, variant, documents: splitDocuments(lines), switches, failsAt, actions });
    if (variant.takesBranches) break;
    for (const { branch, key } of forks) {
      if (flipped.has(branch)) continue;
      flipped.add(branch);
      queue.push({ ...variant, choices: new Map(variant.choices).set(key, !variant.choices.get(key)) });
    }
    if (rendered.length === queue.length && flipped.size > 1)
      queue.push({ capabilities, choices: new Map(), takesBranches: true });
  }
  return rendered;
}
