import type { Cursor } from '../../edit/cursor.ts';
import type { ConfigContext } from './config-context.ts';

/** The versions of a config's API, oldest first. `since` is the first minor for which a version should be written. */
export type ApiVersionHistory = readonly { apiVersion: string; since: number }[];

export function findVersionForMinor(history: ApiVersionHistory, minor: number): ApiVersionHistory[number] | undefined {
  return history.findLast(({ since }) => since <= minor);
}

/** Moves `apiVersion` to the newest version that the cluster allows. Returns each version that it moved to or past. */
export function advanceApiVersion(context: ConfigContext, root: Cursor, history: ApiVersionHistory): string[] {
  const at = root.at('apiVersion');
  const kind = root.at('kind').text ?? 'the config';
  const current = history.find(({ apiVersion }) => apiVersion === at.text);
  if (current === undefined) return [];
  if (current.since > context.to) {
    const usable = findVersionForMinor(history, context.to)?.apiVersion;
    const fix = `Choose a target of 1.${current.since} or later${usable ? `, or write the config as ${usable}` : ''}.`;
    context.report('error', 'config-too-new', at, `${context.targetName} cannot read ${current.apiVersion}.`, fix);
    return [];
  }
  const passed = history
    .slice(history.indexOf(current) + 1)
    .filter(({ apiVersion, since }) => context.checkDue(since, at, `Moving ${kind} to ${apiVersion}`))
    .map(({ apiVersion }) => apiVersion);
  const reached = passed.at(-1);
  if (reached !== undefined) {
    context.reportChange('config-api-version', at, `Moved ${kind} from ${current.apiVersion} to ${reached}.`);
    at.set(reached);
  }
  return passed;
}
