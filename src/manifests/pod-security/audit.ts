import type { Finding } from '../../model/finding.ts';
import { LEVELS, type Level } from '../../model/spec.ts';
import { type KubeObject, placeOf } from '../edit/manifest-file.ts';
import { refusalText } from './verdict.ts';
import type { Workload } from './workload.ts';

export interface Need {
  /** The strictest that all the workloads pass. */
  level: Level;
  /** The refusals at the next stricter level. */
  obstacles: Finding[];
}

const namespaceOf = ({ namespace }: KubeObject): string => namespace || 'default';

/** One error for each that is refused. With no `minor`, the policy version is `latest`. */
export function auditWorkloads(workloads: readonly Workload[], level: Level, minor: number | undefined): Finding[] {
  return workloads.flatMap((workload): Finding[] => {
    const { object, pod } = workload;
    const violations = workload.violations(level, minor);
    const [first] = violations;
    if (first === undefined) return [];
    const place = { ...placeOf(object, pod.at(...first.path)), ...first.place };
    const places = violations.map(({ reason, path, place: given }) => {
      const { file, line } = given ?? { file: object.file.path, line: pod.at(...path).line };
      return `${reason} at line ${line}${file === place.file ? '' : ` of ${file}`}`;
    });
    return [
      {
        id: 'podsecurity-violation',
        severity: 'error',
        message: `${place.object} ${refusalText(violations, level, minor)}.`,
        fix: `Mend ${places.join(', ')}; or run it in a namespace with a looser level.`,
        ...place,
        namespace: namespaceOf(object),
      },
    ];
  });
}

/** The strictest level that they all pass. */
export function levelOf(workloads: readonly Workload[], minor: number | undefined): Level {
  const fails = (level: Level): boolean => workloads.some(({ violations }) => violations(level, minor).length > 0);
  return fails('baseline') ? 'privileged' : fails('restricted') ? 'baseline' : 'restricted';
}

function needOf(workloads: readonly Workload[], minor: number | undefined): Need {
  const level = levelOf(workloads, minor);
  const stricter = LEVELS[LEVELS.indexOf(level) + 1];
  return { level, obstacles: stricter === undefined ? [] : auditWorkloads(workloads, stricter, minor) };
}

export function groupedBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** Sorted by name. A part of an object cannot show that a namespace passes, so it counts only where it fails. */
export function namespaceNeeds(workloads: readonly Workload[], minor: number | undefined): [string, Need][] {
  const telling = workloads.filter(({ isPart, violations }) => !isPart || violations('restricted', minor).length > 0);
  return [...groupedBy(telling, ({ object }) => namespaceOf(object))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, group]) => [name, needOf(group, minor)]);
}
