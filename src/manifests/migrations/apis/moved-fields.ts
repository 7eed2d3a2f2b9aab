/** How a path is written: as a JSON pointer, a kustomize field spec, the path of a var or replacement, or in jq. */
export type PathSyntax = 'pointer' | 'fieldSpec' | 'dotted' | 'jq';

/** A kind in an API version that is removed. */
export interface OldType {
  kind: string;
  apiVersion: string;
}

export interface MovedPath {
  path: string;
  /** Whether the value at the path has another form in the new version. */
  isReshaped: boolean;
}

/** In these patterns and replacements, `/` stands for the separator, and `#` for an index into `spec.versions`. */
interface FieldMoves {
  renames: [pattern: string, replacement: string][];
  /** Matches a new path whose value has another form. */
  reshaped?: string;
  /** Matches the names that only the old version has. */
  oldNames?: RegExp;
}

const INGRESS: FieldMoves = {
  renames: [
    ['spec/backend', 'spec/defaultBackend'],
    ['/serviceName', '/service/name'],
    ['/servicePort', '/service/port'],
  ],
  reshaped: '(defaultBackend|service/port)$',
  oldNames: /\bservice(Name|Port)\b/,
};

const CRD: FieldMoves = {
  renames: [
    ['conversion/webhookClientConfig', 'conversion/webhook/clientConfig'],
    ['conversion/conversionReviewVersions', 'conversion/webhook/conversionReviewVersions'],
    ['(?<=additionalPrinterColumns.*)/JSONPath', '/jsonPath'],
    ['(?<=^/?)spec/version', 'spec/versions#/name'],
    ['(?<=^/?)spec/validation', 'spec/versions#/schema'],
    ['(?<=^/?)spec/(subresources|additionalPrinterColumns)', 'spec/versions#/$1'],
  ],
  reshaped: '^/?spec/(conversion|preserveUnknownFields|versions(/[\\d-]+)?)$',
  oldNames: /\bwebhookClientConfig\b/,
};

const AUTOSCALER: FieldMoves = {
  renames: [
    ['/targetAverageUtilization', '/target/averageUtilization'],
    ['/targetAverageValue', '/target/averageValue'],
    ['object/target(?=$|/(kind|name|apiVersion))', 'object/describedObject'],
    ['object/averageValue', 'object/target/averageValue'],
    ['/targetValue', '/target/value'],
    ['/metricName', '/metric/name'],
    ['(pods|object|external)/(?:selector|metricSelector)', '$1/metric/selector'],
  ],
  reshaped: 'spec/metrics(/[\\d*-]+)?(/(resource|containerResource|pods|object|external))?$',
  oldNames: /\b(target(AverageUtilization|AverageValue|Value)|metric(Name|Selector))\b/,
};

const WEBHOOKS: FieldMoves = { renames: [], reshaped: '^/webhooks(/[\\d-]+)?$' };

const MOVES: ReadonlyMap<string, FieldMoves> = new Map([
  ['Ingress', INGRESS],
  ['CustomResourceDefinition', CRD],
  ['HorizontalPodAutoscaler', AUTOSCALER],
  ['MutatingWebhookConfiguration', WEBHOOKS],
  ['ValidatingWebhookConfiguration', WEBHOOKS],
  ['EndpointSlice', { renames: [], oldNames: /\btopology\b/ }],
  ['PriorityLevelConfiguration', { renames: [], oldNames: /\bassuredConcurrencyShares\b/ }],
]);

function findMoves({ kind, apiVersion }: OldType): FieldMoves | undefined {
  return apiVersion === 'autoscaling/v2beta2' ? undefined : MOVES.get(kind);
}

/** Whether the text has the name of a field that only the old version has. */
export function hasOldFieldName(type: OldType, text: string): boolean {
  return findMoves(type)?.oldNames?.test(text) === true;
}

/**
 * Returns where the conversion of an object puts the field, or `undefined` if there is no one such place. A CRD's shared
 * fields are copied into each of its versions, so a syntax that needs an index also needs `versionIndex`.
 */
export function movePath(
  type: OldType,
  path: string,
  syntax: PathSyntax,
  versionIndex?: number,
): MovedPath | undefined {
  const moves = findMoves(type);
  if (moves === undefined || /^[/.]?metadata\b/.test(path)) return { path, isReshaped: false };
  const separator = syntax === 'pointer' || syntax === 'fieldSpec' ? '/' : '.';
  const compile = (pattern: string): RegExp => new RegExp(pattern.replaceAll('/', `[${separator}]`), 'g');
  const position = versionIndex === undefined ? undefined : separator + versionIndex;
  const index = { pointer: position, dotted: position, fieldSpec: '', jq: '[]' }[syntax];
  let moved = path;
  for (const [pattern, replacement] of moves.renames) {
    const renamed = moved.replace(
      compile(`${pattern}\\b`),
      replacement.replaceAll('/', separator).replace('#', index ?? ''),
    );
    if (renamed !== moved && replacement.includes('#') && index === undefined) return undefined;
    moved = renamed;
  }
  // Below `openAPIV3Schema`, the keys are the names of the user's own fields.
  if (hasOldFieldName(type, moved.replace(/openAPIV3Schema.*/, ''))) return undefined;
  return { path: moved, isReshaped: moves.reshaped !== undefined && compile(moves.reshaped).test(moved) };
}
