import { migrateSpecConfig } from '../../distros/common/migrate-config.ts';
import { type Cluster, formatMinor } from '../../model/cluster.ts';
import type { Prediction } from '../pitfall.ts';

/** Reports the settings in `config` that `upgrade` would drop or rename for this release. `ids` selects its findings. */
export function predictRefusedSettings(cluster: Cluster, ids: RegExp): Prediction[] {
  const { distro, release } = cluster;
  const findings = [cluster, ...cluster.nodes].flatMap(
    ({ config }) => migrateSpecConfig(distro, config, release.minor).findings,
  );
  const settings = findings
    .filter(({ id }) => ids.test(id))
    .map(({ message }) => message.replace(/^(?:Dropped|Renamed) (.*? from 1\.\d+).*/, '$1'));
  return [...new Set(settings)].map((setting) => ({
    kind: 'fixable',
    message: `config has ${setting}, so Kubernetes ${formatMinor(release.minor)} does not start with it.`,
    fix: 'Remove it from config.',
  }));
}
