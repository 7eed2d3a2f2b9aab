import type { Finding } from '../../model/finding.ts';
import { POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../model/spec.ts';
import { groupBy } from '../../util/group-by.ts';
import { type KubeObject, locateObject } from '../edit/manifest-file.ts';
import { formatViolations } from './violations.ts';
import type { Workload } from './workload.ts';

export interface LevelRequirement {
  /** The strictest Pod Security level that all the workloads pass. */
  level: PodSecurityLevel;
  /** The violations at the next stricter level. */
  obstacles: Finding[];
}

const getNamespace = ({ namespace }: KubeObject): string => namespace || 'default';

/** Returns an error for each workload that the level rejects. Without `minor`, the policy version is `latest`. */
export function auditWorkloads(
  workloads: readonly Workload[],
  level: PodSecurityLevel,
  minor: number | undefined,
): Finding[] {
  return workloads.flatMap((workload): Finding[] => {
    const { object, pod } = workload;
    const violations = workload.violations(level, minor);
    const [first] = violations;
    if (first === undefined) return [];
    const place = { ...locateObject(object, pod.at(...first.path)), ...first.place };
    const places = violations.map(({ reason, path, place: patchPlace }) => {
      const { file, line } = patchPlace ?? { file: object.file.path, line: pod.at(...path).line };
      return `${reason} at line ${line}${file === place.file ? '' : ` of ${file}`}`;
    });
    return [
      {
        id: 'podsecurity-violation',
        severity: 'error',
        message: `${place.object} ${formatViolations(violations, level, minor)}.`,
        fix: `Fix ${places.join(', ')}; or run the workload in a namespace with a less strict Pod Security level.`,
        ...place,
        namespace: getNamespace(object),
      },
    ];
  });
}

/** Returns the strictest Pod Security level that all the workloads pass. */
export function findStrictestLevel(workloads: readonly Workload[], minor: number | undefined): PodSecurityLevel {
  const fails = (level: PodSecurityLevel): boolean =>
    workloads.some(({ violations }) => violations(level, minor).length > 0);
  return fails('baseline') ? 'privileged' : fails('restricted') ? 'baseline' : 'restricted';
}

function computeRequirement(workloads: readonly Workload[], minor: number | undefined): LevelRequirement {
  const level = findStrictestLevel(workloads, minor);
  const stricter = POD_SECURITY_LEVELS[POD_SECURITY_LEVELS.indexOf(level) + 1];
  return { level, obstacles: stricter === undefined ? [] : auditWorkloads(workloads, stricter, minor) };
}

/**
 * The result is sorted by namespace. A partial object cannot prove that a level passes, so it counts only if it fails.
 */
export function listNamespaceRequirements(
  workloads: readonly Workload[],
  minor: number | undefined,
): [string, LevelRequirement][] {
  const conclusive = workloads.filter(
    ({ isPartial, violations }) => !isPartial || violations('restricted', minor).length > 0,
  );
  return [...groupBy(conclusive, ({ object }) => getNamespace(object))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, group]) => [name, computeRequirement(group, minor)]);
}
