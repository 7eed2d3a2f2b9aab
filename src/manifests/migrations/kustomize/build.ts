import { groupBy } from '../../../util/group-by.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { applyOperation } from './json-patch.ts';
import type { Kustomization, KustomizeStep, LabelStep, PatchStep, SourceLocation } from './kustomization.ts';
import { applyMergePatch } from './merge-patch.ts';
import { type KustomizationRoute, type ListedResource, toListedResource } from './routes.ts';
import { findLiteral, matchesLabels, matchesName, matchesType } from './selection.ts';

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

/** The positions of a kustomization's steps, by the name of the object that they patch. `undefined` is for any name. */
const stepsByName = new WeakMap<Kustomization, Map<string | undefined, { index: number }[]>>();

/** Lists the steps that may apply to an object with these names, without testing each step of a large kustomization. */
function listSteps(kustomization: Kustomization, names: readonly string[]): KustomizeStep[] {
  const listNames = (step: KustomizeStep): (string | undefined)[] => {
    if (step.type === 'labels') return [undefined];
    return step.at.isMap ? [findLiteral(step.at.at('name'))] : (step.patch?.objects.map(({ name }) => name) ?? []);
  };
  const { steps } = kustomization;
  const byName =
    stepsByName.get(kustomization) ??
    groupBy(
      steps.flatMap((step, index) => listNames(step).map((name) => ({ name, index }))),
      ({ name }) => name,
    );
  stepsByName.set(kustomization, byName);
  const indexes = new Set([undefined, ...names].flatMap((name) => byName.get(name) ?? []).map(({ index }) => index));
  return [...indexes].sort((a, b) => a - b).flatMap((index) => steps[index] ?? []);
}

function buildAlongRoute(route: KustomizationRoute, resource: ListedResource, start: unknown): KustomizeBuild {
  const build: KustomizeBuild = { stages: [], value: start };
  for (const step of route.flatMap((kustomization) => listSteps(kustomization, resource.names))) {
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
