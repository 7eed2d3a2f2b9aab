import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import type { Conversion } from '../apis/conversion.ts';
import { findSchemaBlockers } from '../apis/crd-blockers.ts';
import { moveWebhook, OLD_REVIEW_VERSIONS, renameColumnPath } from '../apis/crds.ts';
import { JUNCTORS } from '../apis/schema-nodes.ts';
import { SchemaConverter } from '../apis/structural-schema.ts';
import type { Upgrade } from '../migration.ts';
import { buildResource } from './build.ts';
import { splitPointer } from './json-patch.ts';
import { listPatches } from './kustomization.ts';
import type { BaseResource } from './kustomization-context.ts';
import type { ListedResource } from './routes.ts';

/** What the conversion of a JSON patch must know about a CRD. */
export interface CrdShape {
  versionCount: number;
  /** Whether the CRD pruned unknown fields before the upgrade. */
  prunes: boolean;
}

const PRESERVES = ['spec', 'preserveUnknownFields'];

export const prunesUnknownFields = ({ root }: KubeObject): boolean => root.at(...PRESERVES).value === false;

export function findCrdShape(bases: readonly BaseResource[]): CrdShape | undefined {
  const [first, ...others] = bases.map(({ object, pruned }) => ({
    versionCount: object.root.at('spec', 'versions').items().length,
    prunes: pruned,
  }));
  const isSame = ({ versionCount, prunes }: CrdShape): boolean =>
    versionCount === first?.versionCount && prunes === first.prunes;
  return others.every(isSame) ? first : undefined;
}

/**
 * Whether each kustomization that lists the CRD patches it to prune unknown fields. In v1 the schema decides that, so
 * the base must be converted as one that prunes.
 */
export function isPrunedByPatch(resource: ListedResource): boolean {
  const routes = resource.routes.map((route) =>
    route.slice(0, route.findIndex(({ resources }) => resources.includes(resource.object.file)) + 1),
  );
  const isMentioned = routes.every((route) =>
    route.flatMap(listPatches).some(({ text }) => text.includes('preserveUnknownFields')),
  );
  return (
    isMentioned &&
    buildResource({ ...resource, routes }).every(({ value }) => new ObjectField(value).at(...PRESERVES).value === false)
  );
}

/** Finds a field in a merge patch for a CRD that v1 merges into `spec.versions`. */
export function findMergedField({ kind, root }: KubeObject): { at: Cursor; message: string } | undefined {
  const keys = kind === 'CustomResourceDefinition' ? root.at('spec').keys() : [];
  const key = keys.find((candidate) =>
    /^(versions?|validation|subresources|additionalPrinterColumns)$/.test(candidate),
  );
  if (key === undefined) return undefined;
  return {
    at: root.at('spec', key),
    message: `This patches spec.${key}, which the upgrade merges into spec.versions.`,
  };
}

/** This must run before the patch is converted, which removes a `true`. */
export function reportChangedPruning(upgrade: Upgrade, patch: KubeObject, bases: readonly BaseResource[]): void {
  const at = patch.root.at(...PRESERVES);
  if (typeof at.value !== 'boolean' || bases.every(({ pruned }) => pruned !== at.value)) return;
  const message = `In v1 the schema decides whether unknown fields are kept, so this patch no longer makes the CRD ${at.value ? 'keep' : 'prune'} them.`;
  const fix = `${at.value ? 'Add' : 'Remove'} x-kubernetes-preserve-unknown-fields ${at.value ? 'to' : 'from'} the objects in the base's schema.`;
  upgrade.report('warning', 'build-differs', patch, at, message, fix);
}

/** Gives a patch that turns the conversion webhook on the old default review versions, unless a build has its own. */
export function addReviewVersions(patch: KubeObject, bases: readonly BaseResource[]): void {
  const path = ['spec', 'conversion', 'webhook', 'conversionReviewVersions'];
  if (patch.root.at('spec', 'conversion', 'strategy').text !== 'Webhook') return;
  const hasOwn = (base: BaseResource): boolean =>
    base.object.root.at(...path).isSet ||
    buildResource(base).every(({ stages }) =>
      stages.some((stage) => stage.patch === patch && new ObjectField(stage.value).at(...path).isSet),
    );
  if (bases.length === 0 || !bases.every(hasOwn)) patch.root.at(...path).setDefault(OLD_REVIEW_VERSIONS);
}

/** Lists the schemas in a value that is written at these keys below a version's `schema`. */
function listWrittenSchemas(value: Cursor, keys: readonly string[]): Cursor[] | undefined {
  if (keys.length === 0) return [value.at('openAPIV3Schema')];
  if (keys[1] === 'properties' && keys[2] === 'metadata') return undefined;
  for (let index = 1; index < keys.length; index++) {
    const key = keys[index] as string;
    if (JUNCTORS.includes(key)) return undefined;
    if (key === 'properties' && ++index === keys.length) return value.keys().map((name) => value.at(name));
    if (!['properties', 'items', 'additionalProperties'].includes(key)) return [];
  }
  return [value];
}

/** Returns the edit that converts the value of a JSON patch's operation, whose path in v1 is `path`. */
export function planCrdValue(
  operation: Cursor,
  path: string,
  crd: CrdShape | undefined,
  warn: Conversion['warn'],
): (() => void) | undefined {
  const value = operation.at('value');
  const [top, field, , part, ...keys] = splitPointer(path);
  const keep = (): void => {};
  if (top !== 'spec') return keep;
  if (field === undefined) return undefined;
  if (field === 'preserveUnknownFields') return crd?.prunes && value.value === false ? keep : undefined;
  if (path === '/spec/conversion') return () => moveWebhook(value, false, warn);
  if (field !== 'versions') return keep;
  if (part === undefined) return value.isSet || operation.at('from').isSet ? undefined : keep;
  if (part === 'additionalPrinterColumns') return () => [value, ...value.items()].forEach(renameColumnPath);
  if (part !== 'schema') return keep;
  // Every version needs a schema.
  if (!value.isSet) return keys.length > 1 ? keep : undefined;
  const schemas = listWrittenSchemas(value, keys);
  const isRoot = keys.length < 2;
  if (crd === undefined || schemas?.every((at) => findSchemaBlockers(at, true, isRoot).length === 0) !== true)
    return undefined;
  return () => schemas.forEach((at) => void new SchemaConverter(!crd.prunes, warn).convert(at, isRoot));
}
