import type { KubeObject } from '../../edit/manifest-file.ts';
import { Field } from '../../pod-security/field.ts';
import { applyOperation } from './json-patch.ts';
import type { LabelStep, PatchStep, Place } from './kustomization.ts';
import { applyMergePatch } from './merge-patch.ts';
import type { Resource, Route } from './routes.ts';
import { fitsLabels, fitsName, fitsType } from './selection.ts';

/** An object's value after the patch, operation or labels at this location were applied. */
export interface Stage extends Place {
  value: unknown;
  /** The merge patch that produced this stage. */
  patch?: KubeObject;
  /** Whether kustomize fails here, because the path does not exist or a `test` operation fails. */
  isFailed?: boolean;
}

/**
 * The result of applying patches and labels to one object along one route. Names, images and replacements are ignored.
 */
export interface Build {
  stages: Stage[];
  /** `null` if a patch deletes the object. */
  value: unknown;
}

const LABEL_PATHS: Record<LabelStep['reach'], string[]> = {
  metadata: ['metadata/labels'],
  templates: ['metadata/labels', 'spec/template/metadata/labels'],
  selectors: ['metadata/labels', 'spec/template/metadata/labels', 'spec/selector/matchLabels'],
};

function applyLabelStep(value: unknown, { object }: Resource, { file, at, pairs, reach, fields }: LabelStep): Stage[] {
  const current = new Field(value);
  const listed = fields
    .items()
    .filter((spec) => fitsType(spec, object.kind, current.at('apiVersion').text))
    .map((spec) => ({ keys: spec.at('path').text?.split('/') ?? [], creates: spec.at('create').value === true }))
    .filter(({ keys, creates }) => creates || current.at(...keys).isSet);
  const paths = [...LABEL_PATHS[reach].map((path) => path.split('/')), ...listed.map(({ keys }) => keys)];
  const patches = paths.map((keys) => keys.reduceRight((inner, key) => ({ [key]: inner }), pairs.value));
  return [{ file, at, value: patches.reduce(applyMergePatch, value) }];
}

function applyPatchStep(start: unknown, resource: Resource, { at: target, patch: file }: PatchStep): Stage[] {
  const { object, names, namespaces } = resource;
  const current = new Field(start);
  const isSelected = (): boolean =>
    fitsType(target, object.kind, current.at('apiVersion').text) &&
    fitsName(target, resource) &&
    fitsLabels(target, current.at('metadata'));
  if (file === undefined || (target.isMap && !isSelected())) return [];
  const isForObject = ({ kind, name, namespace }: KubeObject): boolean =>
    kind === object.kind && names.includes(name) && (namespace === undefined || namespaces.includes(namespace));
  const stages: Stage[] = [];
  const getLatest = (): unknown => (stages.length === 0 ? start : stages.at(-1)?.value);
  for (const patch of file.objects.filter((candidate) => target.isMap || isForObject(candidate))) {
    const merged = applyMergePatch(getLatest(), patch.root.value);
    // A patch does not change the object's `apiVersion`.
    const value = merged && applyMergePatch(merged, { apiVersion: current.at('apiVersion').value });
    stages.push({ file, at: patch.root, patch, value });
  }
  for (const at of target.isMap ? file.roots.flatMap((root) => root.items()) : []) {
    const value = applyOperation(getLatest(), new Field(at.value));
    stages.push({ file, at, value: value ?? getLatest(), isFailed: value === undefined });
  }
  return stages;
}

function buildAlongRoute(route: Route, resource: Resource, start: unknown): Build {
  const build: Build = { stages: [], value: start };
  for (const step of route.flatMap(({ steps }) => steps)) {
    if (build.value === null) break;
    const stages =
      step.type === 'patch' ? applyPatchStep(build.value, resource, step) : applyLabelStep(build.value, resource, step);
    build.stages.push(...stages);
    if (stages.length > 0) build.value = stages.at(-1)?.value;
  }
  return build;
}

/** Returns one build for each of the resource's routes, from the current state of the files. */
export function buildsOf(resource: Resource): Build[] {
  const { root, apiVersion } = resource.object;
  // The items of a typed list may omit their `apiVersion`.
  const start = applyMergePatch({ apiVersion }, root.value);
  return resource.routes.map((route) => buildAlongRoute(route, resource, start));
}
