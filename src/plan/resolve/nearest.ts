import { CNIS, INGRESSES } from '../../addons/addons.ts';
import { minorOf } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { minorName } from '../../model/cluster.ts';
import { DISTRO_IDS, type Spec } from '../../model/spec.ts';
import { listed } from '../../util/text.ts';
import type { PlanInput } from '../input.ts';
import { type Foreseen, isImpossible } from '../predict.ts';
import { resolve } from './resolve.ts';

type Answers = Partial<Pick<Spec, 'distro' | 'kubernetes' | 'cni' | 'ingress'>>;

function nearMinors({ distro, kubernetes }: Spec): Answers[] {
  if (kubernetes === undefined) return [];
  const distance = (minor: number): number => Math.abs(minor - minorOf(kubernetes));
  const minors = [...new Set(DISTROS[distro].releases.map(({ minor }) => minor))];
  return minors.toSorted((a, b) => distance(a) - distance(b)).map((minor) => ({ kubernetes: minorName(minor) }));
}

/** Another distribution keeps the minor if it has it; an exact release belongs to one distribution. */
function withDistro(spec: Spec, answers: Answers): Answers[] {
  const { distro = spec.distro } = answers;
  if (distro === spec.distro || spec.kubernetes === undefined) return [answers];
  return nearMinors({ ...spec, distro }).map(({ kubernetes }) =>
    kubernetes === spec.kubernetes ? answers : { ...answers, kubernetes },
  );
}

/** The smallest change of answers with which nothing is impossible, tried out and not guessed. */
export function nearestThatWorks(input: PlanInput, foreseen: readonly Foreseen[]): string | undefined {
  if (foreseen.some(({ forecast }) => forecast.isBeyondAnswers)) return undefined;
  const { spec } = input;
  const changes: Answers[] = [
    ...foreseen.flatMap(({ forecast }) => forecast.instead ?? []),
    ...nearMinors(spec),
    ...CNIS.map((cni) => ({ cni })),
    ...INGRESSES.map((ingress) => ({ ingress })),
    // An existing cluster is no way to get a new one.
    ...DISTRO_IDS.filter((id) => DISTROS[id].provider !== 'existing').map((distro) => ({ distro })),
  ];
  const found = changes
    .flatMap((answers) => withDistro(spec, answers))
    .find((answers) => {
      const isOtherDistro = (answers.distro ?? spec.distro) !== spec.distro;
      // `config` is in one distribution's words.
      if (isOtherDistro && Object.keys(spec.config ?? {}).length > 0) return false;
      return !resolve({ ...input, spec: { ...spec, ...answers } }).foreseen.some(isImpossible);
    });
  return (
    found && `The nearest that works is ${listed(Object.entries(found).map(([key, value]) => `${key}: ${value}`))}.`
  );
}
