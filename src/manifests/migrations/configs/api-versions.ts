import type { Cursor } from '../../edit/cursor.ts';
import type { Scope } from './scope.ts';

/** The versions of a config's API, oldest first, each with the minor from which it is the one to write. */
export type Ladder = readonly { apiVersion: string; since: number }[];

export function rungFor(ladder: Ladder, minor: number): Ladder[number] | undefined {
  return ladder.findLast(({ since }) => since <= minor);
}

/** Moves `apiVersion` as far up as the cluster allows, and returns the versions that it entered on the way. */
export function climb(scope: Scope, root: Cursor, ladder: Ladder): string[] {
  const at = root.at('apiVersion');
  const kind = root.at('kind').text ?? 'the config';
  const current = ladder.find(({ apiVersion }) => apiVersion === at.text);
  if (current === undefined) return [];
  if (current.since > scope.to) {
    const usable = rungFor(ladder, scope.to)?.apiVersion;
    const fix = `Choose a target from 1.${current.since}${usable ? `, or write it as ${usable}` : ''}.`;
    scope.report('error', 'config-too-new', at, `${scope.target} cannot read ${current.apiVersion}.`, fix);
    return [];
  }
  const entered = ladder
    .slice(ladder.indexOf(current) + 1)
    .filter(({ apiVersion, since }) => scope.needs(since, at, `Moving ${kind} to ${apiVersion}`))
    .map(({ apiVersion }) => apiVersion);
  const reached = entered.at(-1);
  if (reached !== undefined) {
    scope.changed('config-api-version', at, `Moved ${kind} from ${current.apiVersion} to ${reached}.`);
    at.set(reached);
  }
  return entered;
}
