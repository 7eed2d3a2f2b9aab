import { CNIS, INGRESSES } from '../../addons/addons.ts';
import { parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { formatMinor } from '../../model/cluster.ts';
import { DISTRO_IDS, type Spec } from '../../model/spec.ts';
import { joinWords } from '../../util/text.ts';
import type { PlanInput } from '../input.ts';
import { isImpossible, type PredictedPitfall } from '../predict.ts';
import { resolve } from './resolve.ts';

type Settings = Partial<Pick<Spec, 'distro' | 'kubernetes' | 'cni' | 'ingress'>>;

function listMinorsByDistance({ distro, kubernetes }: Spec): Settings[] {
  if (kubernetes === undefined) return [];
  const distance = (minor: number): number => Math.abs(minor - parseMinor(kubernetes));
  const minors = [...new Set(DISTROS[distro].releases.map(({ minor }) => minor))];
  return minors.toSorted((a, b) => distance(a) - distance(b)).map((minor) => ({ kubernetes: formatMinor(minor) }));
}

/**
 * A change of distribution keeps the minor if possible, but not an exact release, which belongs to one distribution.
 */
function listVersionVariants(spec: Spec, settings: Settings): Settings[] {
  const { distro = spec.distro } = settings;
  if (distro === spec.distro || spec.kubernetes === undefined) return [settings];
  return listMinorsByDistance({ ...spec, distro }).map(({ kubernetes }) =>
    kubernetes === spec.kubernetes ? settings : { ...settings, kubernetes },
  );
}

/**
 * Suggests the smallest change to the spec that makes the cluster possible. Each candidate is resolved to confirm it.
 */
export function suggestWorkingSettings(input: PlanInput, predictions: readonly PredictedPitfall[]): string | undefined {
  if (predictions.some(({ prediction }) => prediction.hasNoAlternative)) return undefined;
  const { spec } = input;
  const candidates: Settings[] = [
    ...predictions.flatMap(({ prediction }) => prediction.alternative ?? []),
    ...listMinorsByDistance(spec),
    // Without a CNI, no node would become Ready.
    ...CNIS.filter((cni) => cni !== 'none').map((cni) => ({ cni })),
    ...INGRESSES.map((ingress) => ({ ingress })),
    // `existing` is never suggested, because it does not create a cluster.
    ...DISTRO_IDS.filter((id) => DISTROS[id].provider !== 'existing').map((distro) => ({ distro })),
  ];
  const working = candidates
    .flatMap((settings) => listVersionVariants(spec, settings))
    .find((settings) => {
      const isOtherDistro = (settings.distro ?? spec.distro) !== spec.distro;
      // `config` is specific to one distribution.
      if (isOtherDistro && Object.keys(spec.config ?? {}).length > 0) return false;
      return !resolve({ ...input, spec: { ...spec, ...settings } }).predictions.some(isImpossible);
    });
  return (
    working &&
    `The closest alternative that works is ${joinWords(Object.entries(working).map(([key, value]) => `${key}: ${value}`))}.`
  );
}
