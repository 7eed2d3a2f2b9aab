import type { Finding } from '../../model/finding.ts';
import { LEVELS, type Level } from '../../model/spec.ts';
import { type KubeObject, placeOf } from '../edit/manifest-file.ts';
import { refusalText } from './verdict.ts';
import type { Workload } from './workload.ts';

export interface Need {
  /** The strictest Pod Security level that all the workloads pass. */
  level: Level;
  /** The violations at the next stricter level. */
  obstacles: Finding[];
}

const getNamespace = ({ namespace }: KubeObject): string => namespace || 'default';

/** Returns an error for each workload that the level rejects. Without `minor`, the policy version is `latest`. */
export function auditWorkloads(workloads: readonly Workload[], level: Level, minor: number | undefined): Finding[] {
  return workloads.flatMap((workload): Finding[] => {
    const { object, pod } = workload;
    const violations = workload.violations(level, minor);
    const [first] = violations;
    if (first === undefined) return [];
    const place = { ...placeOf(object, pod.at(...first.path)), ...first.place };
    const places = violations.map(({ reason, path, place: patchPlace }) => {
      const { file, line } = patchPlace ?? { file: object.file.path, line: pod.at(...path).line };
      return `${reason} at line ${line}${file === place.file ? '' : ` of ${file}`}`;
    });
    return [
      {
        id: 'podsecurity-violation',
        severity: 'error',
        message: `${place.object} ${refusalText(violations, level, minor)}.`,
        fix: `Fix ${places.join(', ')}; or run the workload in a namespace with a less strict Pod Security level.`,
        ...place,
        namespace: getNamespace(object),
      },
    ];
  });
}

/** Returns the strictest Pod Security level that all the workloads pass. */
export function levelOf(workloads: readonly Workload[], minor: number | undefined): Level {
  const fails = (level: Level): boolean => workloads.some(({ violations }) => violations(level, minor).length > 0);
  return fails('baseline') ? 'privileged' : fails('restricted') ? 'baseline' : 'restricted';
}

function computeRequirement(workloads: readonly Workload[], minor: number | undefined): Need {
  const level = levelOf(workloads, minor);
  const stricter = LEVELS[LEVELS.indexOf(level) + 1];
  return { level, obstacles: stricter === undefined ? [] : auditWorkloads(workloads, stricter, minor) };
}

export function groupedBy<T>(items: readonly T[], getKey: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/**
 * The result is sorted by namespace. A partial object cannot prove that a level passes, so it counts only if it fails.
 */
export function namespaceNeeds(workloads: readonly Workload[], minor: number | undefined): [string, Need][] {
  const conclusive = workloads.filter(
    ({ isPart: isPartial, violations }) => !isPartial || violations('restricted', minor).length > 0,
  );
  return [...groupedBy(conclusive, ({ object }) => getNamespace(object))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, group]) => [name, computeRequirement(group, minor)]);
}
