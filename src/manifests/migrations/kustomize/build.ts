import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { applyOperation } from './json-patch.ts';
import type { LabelStep, PatchStep, SourceLocation } from './kustomization.ts';
import { applyMergePatch } from './merge-patch.ts';
import { type KustomizationRoute, type ListedResource, toListedResource } from './routes.ts';
import { matchesLabels, matchesName, matchesType } from './selection.ts';

/** An object's value after the patch, operation or labels at this location were applied. */
export interface BuildStage extends SourceLocation {
  value: unknown;
  /** The merge patch that produced this stage. */
  patch?: KubeObject;
  /** Whether kustomize fails here, because the path does not exist or a `test` operation fails. */
  isFailed?: boolean;
}

/**
 * The result of applying patches and labels to one object along one route. Names, images and replacements are ignored.
 */
export interface KustomizeBuild {
  stages: BuildStage[];
  /** `null` if a patch deletes the object. */
  value: unknown;
}

const LABEL_PATHS: Record<LabelStep['reach'], string[]> = {
  metadata: ['metadata/labels'],
  templates: ['metadata/labels', 'spec/template/metadata/labels'],
  selectors: ['metadata/labels', 'spec/template/metadata/labels', 'spec/selector/matchLabels'],
};

function applyLabelStep(
  value: unknown,
  { object }: ListedResource,
  { file, at, pairs, reach, fields }: LabelStep,
): BuildStage[] {
  const current = new ObjectField(value);
  const listed = fields
    .items()
    .filter((spec) => matchesType(spec, object.kind, current.at('apiVersion').text))
    .map((spec) => ({ keys: spec.at('path').text?.split('/') ?? [], creates: spec.at('create').value === true }))
    .filter(({ keys, creates }) => creates || current.at(...keys).isSet);
  const paths = [...LABEL_PATHS[reach].map((path) => path.split('/')), ...listed.map(({ keys }) => keys)];
  const patches = paths.map((keys) => keys.reduceRight((inner, key) => ({ [key]: inner }), pairs.value));
  return [{ file, at, value: patches.reduce(applyMergePatch, value) }];
}

function applyPatchStep(
  start: unknown,
  resource: ListedResource,
  { at: target, patch: file }: PatchStep,
): BuildStage[] {
  const { object, names, namespaces } = resource;
  const current = new ObjectField(start);
  const isSelected = (): boolean =>
    matchesType(target, object.kind, current.at('apiVersion').text) &&
    matchesName(target, resource) &&
    matchesLabels(target, current.at('metadata'));
  if (file === undefined || (target.isMap && !isSelected())) return [];
  const isForObject = ({ kind, name, namespace }: KubeObject): boolean =>
    kind === object.kind && names.includes(name) && (namespace === undefined || namespaces.includes(namespace));
  const stages: BuildStage[] = [];
  const getLatest = (): unknown => (stages.length === 0 ? start : stages.at(-1)?.value);
  for (const patch of file.objects.filter((candidate) => target.isMap || isForObject(candidate))) {
    const merged = applyMergePatch(getLatest(), patch.root.value);
    // A patch does not change the object's `apiVersion`.
    const value = merged && applyMergePatch(merged, { apiVersion: current.at('apiVersion').value });
    stages.push({ file, at: patch.root, patch, value });
  }
  for (const at of target.isMap ? file.roots.flatMap((root) => root.items()) : []) {
    const value = applyOperation(getLatest(), new ObjectField(at.value));
    stages.push({ file, at, value: value ?? getLatest(), isFailed: value === undefined });
  }
  return stages;
}

function buildAlongRoute(route: KustomizationRoute, resource: ListedResource, start: unknown): KustomizeBuild {
  const build: KustomizeBuild = { stages: [], value: start };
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
export function buildResource(resource: ListedResource): KustomizeBuild[] {
  const { root, apiVersion } = resource.object;
  // The items of a typed list may omit their `apiVersion`.
  const start = applyMergePatch({ apiVersion }, root.value);
  return resource.routes.map((route) => buildAlongRoute(route, toListedResource(resource.object, [route]), start));
}
