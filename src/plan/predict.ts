import type { Distro } from '../distros/distro.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding, Severity } from '../model/finding.ts';
import type { Pitfall, Prediction, PredictionKind } from '../pitfalls/pitfall.ts';
import { PITFALLS } from '../pitfalls/pitfalls.ts';

export interface PredictedPitfall {
  id: string;
  prediction: Prediction;
}

/** Turns the prediction of a pitfall that the spec skips into a warning with no remedy. */
function applySkip(id: string, prediction: Prediction): Prediction {
  const { kind, message, node, at, remedy } = prediction;
  if (remedy === undefined && kind !== 'fixable') return prediction;
  return { kind: 'risk', message, node, at, fix: `kubeusher does nothing about this, because skip lists ${id}.` };
}

function appliesTo({ providers, distros }: Pitfall, { provider, id }: Distro): boolean {
  return (providers?.includes(provider) ?? true) && (distros?.includes(id) ?? true);
}

export function predictAll(
  cluster: Cluster,
  distro: Distro,
  pitfalls: readonly Pitfall[] = PITFALLS,
): PredictedPitfall[] {
  return pitfalls
    .filter((pitfall) => appliesTo(pitfall, distro))
    .flatMap(({ id, predict, isUnskippable }) =>
      (predict?.(cluster, distro) ?? []).map((prediction) => ({
        id,
        prediction: cluster.skip.includes(id) && !isUnskippable ? applySkip(id, prediction) : prediction,
      })),
    );
}

export function isImpossible({ prediction }: PredictedPitfall): boolean {
  return prediction.kind === 'impossible';
}

export function toFinding({ id, prediction }: PredictedPitfall, applying: boolean): Finding {
  const severities: Record<PredictionKind, Severity> = {
    prevented: 'info',
    note: 'info',
    risk: 'warning',
    fixable: applying ? 'error' : 'warning',
    impossible: 'error',
  };
  const { kind, resolution, fix, node } = prediction;
  const severity = severities[kind];
  const message = severity === 'info' ? (resolution ?? prediction.message) : prediction.message;
  return { id, severity, message, fix, ...(node && { host: node.name }) };
}
