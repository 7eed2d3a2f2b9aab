import type { KubeObject } from '../../edit/manifest-file.ts';
import { Field } from '../../pod-security/field.ts';
import { applyOperation } from './json-patch.ts';
import type { LabelStep, PatchStep, Place } from './kustomization.ts';
import { applyMergePatch } from './merge-patch.ts';
import type { Resource, Route } from './routes.ts';
import { fitsLabels, fitsName, fitsType } from './selection.ts';

/** An object after the patch, operation or labels at this place. */
export interface Stage extends Place {
  value: unknown;
  /** The merge patch that made it. */
  patch?: KubeObject;
  /** kustomize stops here, since the path is not there or a `test` fails. */
  isFailed?: boolean;
}

/** What patches and labels make of one object on one route. Names, images and replacements are left out. */
export interface Build {
  stages: Stage[];
  /** `null` if a patch deletes it. */
  value: unknown;
}

const REACHED: Record<LabelStep['reach'], string[]> = {
  metadata: ['metadata/labels'],
  templates: ['metadata/labels', 'spec/template/metadata/labels'],
  selectors: ['metadata/labels', 'spec/template/metadata/labels', 'spec/selector/matchLabels'],
};

function labelled(value: unknown, { object }: Resource, { file, at, pairs, reach, fields }: LabelStep): Stage[] {
  const current = new Field(value);
  const listed = fields
    .items()
    .filter((spec) => fitsType(spec, object.kind, current.at('apiVersion').text))
    .map((spec) => ({ keys: spec.at('path').text?.split('/') ?? [], creates: spec.at('create').value === true }))
    .filter(({ keys, creates }) => creates || current.at(...keys).isSet);
  const paths = [...REACHED[reach].map((path) => path.split('/')), ...listed.map(({ keys }) => keys)];
  const patches = paths.map((keys) => keys.reduceRight((inner, key) => ({ [key]: inner }), pairs.value));
  return [{ file, at, value: patches.reduce(applyMergePatch, value) }];
}

function patched(start: unknown, resource: Resource, { at: target, patch: file }: PatchStep): Stage[] {
  const { object, names, namespaces } = resource;
  const current = new Field(start);
  const isSelected = (): boolean =>
    fitsType(target, object.kind, current.at('apiVersion').text) &&
    fitsName(target, resource) &&
    fitsLabels(target, current.at('metadata'));
  if (file === undefined || (target.isMap && !isSelected())) return [];
  const isOwn = ({ kind, name, namespace }: KubeObject): boolean =>
    kind === object.kind && names.includes(name) && (namespace === undefined || namespaces.includes(namespace));
  const stages: Stage[] = [];
  const latest = (): unknown => (stages.length === 0 ? start : stages.at(-1)?.value);
  for (const patch of file.objects.filter((one) => target.isMap || isOwn(one))) {
    const given = applyMergePatch(latest(), patch.root.value);
    // A patch does not change what the object is.
    const value = given && applyMergePatch(given, { apiVersion: current.at('apiVersion').value });
    stages.push({ file, at: patch.root, patch, value });
  }
  for (const at of target.isMap ? file.roots.flatMap((root) => root.items()) : []) {
    const value = applyOperation(latest(), new Field(at.value));
    stages.push({ file, at, value: value ?? latest(), isFailed: value === undefined });
  }
  return stages;
}

function buildOn(route: Route, resource: Resource, start: unknown): Build {
  const build: Build = { stages: [], value: start };
  for (const step of route.flatMap(({ steps }) => steps)) {
    if (build.value === null) break;
    const stages = step.type === 'patch' ? patched(build.value, resource, step) : labelled(build.value, resource, step);
    build.stages.push(...stages);
    if (stages.length > 0) build.value = stages.at(-1)?.value;
  }
  return build;
}

/** One for each of its routes, from the files as they stand now. */
export function buildsOf(resource: Resource): Build[] {
  const { root, apiVersion } = resource.object;
  // The items of a typed list may leave their version out.
  const start = applyMergePatch({ apiVersion }, root.value);
  return resource.routes.map((route) => buildOn(route, resource, start));
}
