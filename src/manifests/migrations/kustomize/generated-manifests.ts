import { dirname, resolve, sep } from 'node:path';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Upgrade } from '../migration.ts';

/** The places that a kubebuilder project has controller-gen write to. */
const GENERATED_PATH = /\/crd\/bases\/[^/]+$|\/webhook\/manifests(\.v1beta1)?\.yaml$/;

const FIXES: Record<string, string> = {
  'apiextensions.k8s.io/v1beta1':
    'Use controller-gen 0.4 or later, and remove crdVersions=v1beta1, trivialVersions and preserveUnknownFields from CRD_OPTIONS in the Makefile.',
  'admissionregistration.k8s.io/v1beta1':
    'Use controller-gen 0.4 or later, add sideEffects and admissionReviewVersions to the +kubebuilder:webhook markers, and remove webhookVersions=v1beta1.',
};

/** Warns once for each folder whose moved objects would be written again, in the old version, by their generator. */
export function reportGeneratedManifests(upgrade: Upgrade, moved: readonly KubeObject[]): void {
  const reported = new Set<string>();
  for (const object of moved) {
    const { file, root, apiVersion } = object;
    const [fix, folder] = [FIXES[apiVersion], dirname(file.path)];
    if (fix === undefined || reported.has(folder)) continue;
    if (!GENERATED_PATH.test(resolve(file.path).replaceAll(sep, '/'))) continue;
    reported.add(folder);
    const message = `The files in this folder seem to come from controller-gen, which would write them as ${apiVersion} again.`;
    upgrade.report('warning', 'generator-outdated', object, root.at('apiVersion'), message, fix);
  }
}
