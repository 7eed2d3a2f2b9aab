import type { Finding } from '../../../model/finding.ts';
import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import type { Violation } from '../../pod-security/check.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { findViolations } from '../../pod-security/violations.ts';
import { toWorkload, type Workload } from '../../pod-security/workload.ts';
import { type BuildStage, buildResource, type KustomizeBuild } from './build.ts';
import { type Family, findKustomizedNamespace, indexFamilies } from './families.ts';
import { listPatches } from './kustomization.ts';
import { listFamilyResources } from './routes.ts';

/** With `trustsOverlays`, a violation in the base is not reported if every build fixes it. */
function toBuiltWorkload(base: Workload, builds: readonly KustomizeBuild[], trustsOverlays: boolean): Workload {
  const podPath = base.pod.path.slice(base.object.root.path.length).map(String);
  const violations: Workload['violations'] = (level, minor) => {
    const checkBuilt = ({ value }: KustomizeBuild | BuildStage): Violation[] =>
      value === null ? [] : findViolations(new ObjectField(value).at(...podPath).value, level, minor);
    const baseViolations = findViolations(base.pod.value, level, minor);
    const locateViolation = (violation: Violation, { stages }: KustomizeBuild): Violation => {
      const isSame = ({ reason }: Violation): boolean => reason === violation.reason;
      const cause = stages.find((stage) => checkBuilt(stage).some(isSame));
      if (cause === undefined || baseViolations.some(isSame))
        return { ...violation, path: (baseViolations.find(isSame) ?? violation).path };
      // A patch may list its containers in another order, so the path is cut off at the first index.
      const index = violation.path.findIndex((key) => typeof key === 'number');
      const at = cause.at.at(...podPath, ...violation.path.slice(0, index < 0 ? undefined : index));
      return { ...violation, place: { file: cause.file.path, line: at.line } };
    };
    const built = builds.flatMap((build) => checkBuilt(build).map((violation) => locateViolation(violation, build)));
    const all = trustsOverlays ? built : [...built, ...baseViolations];
    return all.filter(({ reason }, index) => all.findIndex((other) => other.reason === reason) === index);
  };
  const builtPods = builds.flatMap(({ value }) =>
    value === null ? [] : [new ObjectField(value).at(...podPath).value],
  );
  return { ...base, builtPods, violations };
}

/** Returns the workloads as their kustomizations build them. A patch is listed by itself only if it has no base. */
export function listBuiltWorkloads(
  objects: readonly KubeObject[],
  families: readonly Family[],
  { isPatch, trustsOverlays }: { isPatch(object: KubeObject): boolean; trustsOverlays: boolean },
): Workload[] {
  const built = new Map<KubeObject, Workload>();
  const applied = new Set<KubeObject | undefined>();
  const patched = families.filter(({ kustomizations }) =>
    kustomizations.some((kustomization) => listPatches(kustomization).length > 0),
  );
  for (const resource of patched.flatMap(listFamilyResources)) {
    const base = toWorkload(resource.object);
    if (base === undefined) continue;
    const builds = buildResource(resource);
    const stages = builds.flatMap((build) => build.stages);
    for (const { patch } of stages) applied.add(patch);
    if (stages.length > 0)
      built.set(base.object, { ...toBuiltWorkload(base, builds, trustsOverlays), isPartial: false });
  }
  return objects
    .filter((object) => !applied.has(object))
    .flatMap((object) => built.get(object) ?? toWorkload(object, isPatch(object)) ?? []);
}

/** Returns the workloads that these files would deploy, each in the namespace that its kustomizations set. */
export function listDeployedWorkloads(files: readonly ManifestFile[], families: readonly Family[]): Workload[] {
  const patches = new Set(families.flatMap(({ kustomizations }) => kustomizations.flatMap(listPatches)));
  const objects = [...new Set([...files, ...patches])].flatMap((file) => file.objects);
  const all = listBuiltWorkloads(objects, families, { isPatch: ({ file }) => patches.has(file), trustsOverlays: true });
  const familyByFile = indexFamilies(families);
  return all.map((workload) => {
    const { object } = workload;
    const family = familyByFile.get(object.file);
    const namespace = family && findKustomizedNamespace(object.file, family);
    return namespace === undefined ? workload : { ...workload, object: { ...object, namespace } };
  });
}

const CHECKED_FIELD = /\b(host(Network|PID|IPC|Port|Path|Users)|securityContext)\b/;

/** Replacements are not applied here, so each one that could change the result of the audit gets a warning. */
export function reportUnauditedReplacements(families: readonly Family[]): Finding[] {
  const selectors = families.flatMap(({ kustomizations }) =>
    kustomizations.flatMap((kustomization) => kustomization.selectors),
  );
  return selectors.flatMap(({ file, paths, isWritten }) =>
    paths
      .filter(({ text = '' }) => isWritten && CHECKED_FIELD.test(text))
      .map(
        ({ text, line }): Finding => ({
          id: 'patch-partly-audited',
          severity: 'warning',
          message: `This writes ${text} when kustomize builds it, and the Pod Security check does not include that value.`,
          fix: 'Audit the complete build: kubectl kustomize DIR | kubeusher audit -',
          file: file.path,
          line,
        }),
      ),
  );
}
