import type { Cursor } from '../../edit/cursor.ts';
import type { ObjectField } from '../../pod-security/object-field.ts';

export const VERSION_KEYS = ['apiVersion', 'group', 'version'] as const;

export function splitApiVersion(apiVersion: string): Record<(typeof VERSION_KEYS)[number], string> {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return { apiVersion, group, version };
}

/** Returns the only text that a pattern matches, if it has no special characters. */
export const findLiteral = ({ text = '' }: Cursor): string | undefined => (/^[\w-]+$/.test(text) ? text : undefined);

/** A target's fields are regular expressions that must match the whole value. An empty one matches anything. */
export function matchesPattern(at: Cursor, value: string): boolean {
  const pattern = at.text;
  if (!pattern || pattern === value) return true;
  if (findLiteral(at) !== undefined) return false;
  try {
    return new RegExp(`^(?:${pattern})$`).test(value);
  } catch {
    return false;
  }
}

export function matchesType(selector: Cursor, kind: string, apiVersion: string): boolean {
  const parts = splitApiVersion(apiVersion);
  return (
    matchesPattern(selector.at('kind'), kind) &&
    VERSION_KEYS.every((key) => matchesPattern(selector.at(key), parts[key]))
  );
}

/** Changes those of the selector's keys that do not match the API version. */
export function setApiVersion(selector: Cursor, apiVersion: string): void {
  const parts = splitApiVersion(apiVersion);
  for (const key of VERSION_KEYS) if (!matchesPattern(selector.at(key), parts[key])) selector.at(key).set(parts[key]);
}

export function matchesName(
  selector: Cursor,
  { names, namespaces }: { names: string[]; namespaces: string[] },
): boolean {
  return (
    names.some((name) => matchesPattern(selector.at('name'), name)) &&
    namespaces.some((namespace) => matchesPattern(selector.at('namespace'), namespace))
  );
}

function matchesTerm(labels: ObjectField, term: string): boolean {
  const [, not, key = '', operator, values = ''] =
    /^(!?)\s*([^\s!=]+)\s*(==?|!=|in\b|notin\b)?\s*\(?([^)]*)/.exec(term.trim()) ?? [];
  const label = labels.at(key);
  if (operator === undefined) return label.isSet === (not === '');
  const isListed = label.isSet && values.split(',').some((value) => value.trim() === label.text);
  return isListed !== (operator === '!=' || operator === 'notin');
}

export function matchesLabels(selector: Cursor, metadata: ObjectField): boolean {
  const listTerms = (key: string): string[] => selector.at(key).text?.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  return (
    listTerms('labelSelector').every((term) => matchesTerm(metadata.at('labels'), term)) &&
    listTerms('annotationSelector').every((term) => matchesTerm(metadata.at('annotations'), term))
  );
}
