import { getAddon } from '../../../src/addons/addons.ts';
import type { Plan } from '../../../src/model/plan.ts';
import type { Spec } from '../../../src/model/spec.ts';
import { plan } from '../../../src/plan/plan.ts';
import type { HelmMajor, LabMinor } from '../../lab/programs.ts';
import { buildTestInput } from '../../support/plans.ts';
import { LAB_MINORS } from '../releases.ts';
import { type Distro, getFacts, makeBareSpec } from '../specs.ts';
import type { Entry } from './entry.ts';

export interface OptionalCase {
  addon: string;
  entry: Entry;
  distro: Distro;
  minor: LabMinor;
  helm: HelmMajor;
  /** The release to install, and the one to upgrade to. An add-on without releases has one empty version. */
  versions: string[];
  removal?: 'prune' | 'destroy';
}

/** Each release is reached by an upgrade from the one before, on the newest Kubernetes that both support. */
export function listOptionalCases(addon: string, entry: Entry): OptionalCase[] {
  const { releases = [{ version: '', from: 25, to: 38 }] } = getAddon(addon);
  const [first, ...others] = entry.distros;
  return releases.flatMap((release, index) => {
    const older = releases[index + 1] ?? (entry.previous && { ...release, version: entry.previous });
    const minors = LAB_MINORS.filter((minor) => Math.max(release.from, 25) <= minor && minor <= release.to);
    const common = minors.filter((minor) => older && older.from <= minor && minor <= older.to);
    // The catalog's own pair may have no Kubernetes in common that the lab has.
    const [upgradeOn, upgraded] = older
      ? [common.at(-1) ?? minors[0], [older.version, release.version]]
      : [minors.at(-1), [release.version]];
    const variants = [
      { distro: first, minor: upgradeOn, versions: upgraded },
      { distro: first, minor: minors[0], versions: [release.version] },
      ...(index === 0 ? others.map((distro) => ({ distro, minor: minors.at(-1), versions: upgraded })) : []),
    ];
    return variants.map((variant, position) => {
      const removal = variant.distro === 'existing' && position === 0 ? 'destroy' : 'prune';
      const helm = (index + position) % 2 === 0 ? 4 : 3;
      return { addon, entry, ...variant, helm, removal: entry.isForLife ? undefined : removal } as OptionalCase;
    });
  });
}

export function nameOptionalCase({ addon, distro, minor, helm, versions: [first, next], removal }: OptionalCase) {
  const stages = ['apply twice', next && `upgrade to ${next}`, removal].filter(Boolean);
  return `${`${addon} ${first}`.trim()}, ${distro} 1.${minor}, helm${helm}: ${stages.join(', ')}`;
}

/** Plans the cluster with this release of the add-on, or without the add-on if there is no version. */
export function planOptional({ addon, entry, distro, minor }: OptionalCase, version?: string): Plan {
  const settings = version !== undefined && (entry.settings ?? { addons: { [addon]: {} } });
  const spec: Spec = {
    ...makeBareSpec(distro, minor),
    // kind's own CNI is not in the lab.
    ...(['kubeadm', 'kind'].includes(distro) && { cni: 'flannel' }),
    ...(distro === 'k3s' && { ingress: 'none' }),
    ...entry.base?.(distro),
    ...settings,
  };
  const { cluster, findings } = plan(buildTestInput(spec, getFacts(spec)));
  if (cluster === null) throw new Error(findings.map(({ message }) => message).join('\n'));
  const addons = cluster.addons.map((choice) => (choice.name === addon && version ? { ...choice, version } : choice));
  return plan(buildTestInput(spec, getFacts(spec), { lock: { ...cluster, addons } }));
}
