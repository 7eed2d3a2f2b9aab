import type { Cursor } from '../../edit/cursor.ts';
import type { Scope } from './scope.ts';

/** The versions of a config's API, oldest first. `since` is the first minor for which a version should be written. */
export type Ladder = readonly { apiVersion: string; since: number }[];

export function rungFor(history: Ladder, minor: number): Ladder[number] | undefined {
  return history.findLast(({ since }) => since <= minor);
}

/** Moves `apiVersion` to the newest version that the cluster allows. Returns each version that it moved to or past. */
export function climb(context: Scope, root: Cursor, history: Ladder): string[] {
  const at = root.at('apiVersion');
  const kind = root.at('kind').text ?? 'the config';
  const current = history.find(({ apiVersion }) => apiVersion === at.text);
  if (current === undefined) return [];
  if (current.since > context.to) {
    const usable = rungFor(history, context.to)?.apiVersion;
    const fix = `Choose a target of 1.${current.since} or later${usable ? `, or write the config as ${usable}` : ''}.`;
    context.report('error', 'config-too-new', at, `${context.target} cannot read ${current.apiVersion}.`, fix);
    return [];
  }
  const passed = history
    .slice(history.indexOf(current) + 1)
    .filter(({ apiVersion, since }) => context.needs(since, at, `Moving ${kind} to ${apiVersion}`))
    .map(({ apiVersion }) => apiVersion);
  const reached = passed.at(-1);
  if (reached !== undefined) {
    context.changed('config-api-version', at, `Moved ${kind} from ${current.apiVersion} to ${reached}.`);
    at.set(reached);
  }
  return passed;
}
